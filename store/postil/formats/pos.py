"""Writing the Distant Reader's `.pos` table: tab-separated, never quoted."""

from pathlib import Path

from postil.formats.writer import Export, Holds, Writer, refuse_line_breaks


def write(export: Export, path: Path) -> None:
    header = ["id", "sid", "tid", "token", *export.attributes[1:]]
    with path.open("wb") as out:
        out.write("\t".join(header).encode() + b"\n")
        for table in export.tables():
            refuse_line_breaks(table, "a .pos table")
            table.write_csv(out, include_header=False, separator="\t", quote_style="never")


WRITER = Writer("Token table", (".pos", ".tsv"), write, Holds.ATTRIBUTES | Holds.NUMBERS)
