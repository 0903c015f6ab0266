"""Tables that describe documents, a row each, such as a folder's `metadata.csv`."""

import polars as pl

from postil.formats.delimited import Dialect, split_line, uses_quotes
from postil.formats.headers import key
from postil.formats.lines import read_lines
from postil.formats.source import Source

FILE_NAMES = ("metadata.csv", "metadata.tsv", "index.csv")
_JOINS = ("id", "document", "docid", "file", "filename", "name")
# A carrel's own paths and word counts, which say nothing of the document.
_BOOKKEEPING = ("cache", "txt", "extension", "mime", "words", "sentences")


def read_table(source: Source) -> pl.DataFrame:
    """Any small table under its headers in lower case. An empty file has no columns."""
    line = source.head.partition(b"\n")[0].decode(errors="replace")
    if not line.strip():
        return pl.DataFrame()
    separator = max("\t,;", key=line.count)
    header = [cell.strip().lstrip("#").lower() for cell in split_line(line, separator)]
    quoted = '"' in line or uses_quotes(source.head, separator, len(header))
    dialect, numbers = Dialect(separator, quoted), [str(at) for at in range(len(header))]
    frames = [dialect.rows(lines, numbers).frame for lines in read_lines([source], 1, dialect.cut)]
    table = pl.concat(frames) if frames else pl.DataFrame(schema=dict.fromkeys(numbers, pl.String))
    return pl.DataFrame({name: table[:, header.index(name)] for name in header if name})


def read_metadata(source: Source) -> list[tuple[list[str], dict[str, str]]]:
    """For each row, the names that its document may go by, and its other cells."""
    table = read_table(source)
    joins = [name for name in table.columns if key(name) in _JOINS]
    if not joins and table.width:
        raise source.error(1, "a metadata table needs a column named file or id")
    if table.columns == ["id", "keyword"]:
        table = table.group_by("id", maintain_order=True).agg(
            keywords=pl.col("keyword").str.join(", ")
        )
    if "flesch" in table:
        table = table.drop(_BOOKKEEPING, strict=False)
    return [
        (
            [row[name] for name in joins if row[name]],
            {name: cell for name, cell in row.items() if cell and name not in joins},
        )
        for row in table.iter_rows(named=True)
    ]
