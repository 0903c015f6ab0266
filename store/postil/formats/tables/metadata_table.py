"""Tables that describe documents, a row each, such as a folder's `metadata.csv`."""

import io
from itertools import islice

import polars as pl

from postil.formats.headers import is_pattern, key
from postil.formats.lines import read_lines
from postil.formats.source import Source
from postil.formats.tables.delimited import Dialect, split_line, uses_quotes
from postil.formats.tables.titles_and_totals import MAX_TITLE_LINES, note_titles

FILE_NAMES = ("metadata.csv", "metadata.tsv", "index.csv")
_NAME_COLUMNS = ("id", "document", "docid", "file", "filename", "name")
# A carrel's own paths and word counts, which are not metadata.
_CARREL_COLUMNS = ("cache", "txt", "extension", "mime", "words", "sentences")


def read_table(source: Source) -> pl.DataFrame:
    """Any small table under its headers in lower case. An empty file has no columns."""
    number, line = _header_line(source)
    if not line.strip():
        return pl.DataFrame()
    separator, header = _header(line)
    quoted = '"' in line or uses_quotes(source.head, separator, len(header))
    dialect, numbers = Dialect(separator, quoted), [str(at) for at in range(len(header))]
    pieces = read_lines([source], number, dialect.cut)
    frames = [dialect.rows(lines, numbers).frame for lines in pieces]
    table = pl.concat(frames) if frames else pl.DataFrame(schema=dict.fromkeys(numbers, pl.String))
    return pl.DataFrame({n + "_2" * is_pattern(n): table[:, header.index(n)] for n in header if n})


def _header(line: str) -> tuple[str, list[str]]:
    separator = max("\t,;", key=line.count)
    return separator, [cell.strip().lstrip("#").lower() for cell in split_line(line, separator)]


def _header_line(source: Source) -> tuple[int, str]:
    """The first line that names the documents' column, since a title may stand above it."""
    lines = [
        raw.decode(errors="replace") for raw in islice(io.BytesIO(source.head), MAX_TITLE_LINES)
    ]
    for at, line in enumerate(lines):
        if any(key(name) in _NAME_COLUMNS for name in _header(line.rstrip("\n"))[1]):
            note_titles(source, sum(bool(above.strip("\n\t,; ")) for above in lines[:at]))
            return at + 1, line.rstrip("\n")
    return 1, "".join(lines[:1]).rstrip("\n")


def _normalised(column: pl.Series) -> pl.Series:
    """Documents are grouped by these values, so ` 1999` and `1999.0` must be `1999`."""
    column = column.str.strip_chars(" ")
    is_whole = column.str.contains(r"^(\d+\.0)?$").all()
    return column.str.strip_suffix(".0") if is_whole else column


def read_metadata(source: Source) -> list[tuple[list[str], dict[str, str]]]:
    """For each row, the names that its document may go by, and its other cells."""
    table = pl.DataFrame([_normalised(column) for column in read_table(source)])
    name_columns = [name for name in table.columns if key(name) in _NAME_COLUMNS]
    if not name_columns and table.width:
        raise source.error(1, "a metadata table needs a column named file or id")
    if table.columns == ["id", "keyword"]:
        table = table.group_by("id", maintain_order=True).agg(
            keywords=pl.col("keyword").str.join(", ")
        )
    if "flesch" in table:
        table = table.drop(_CARREL_COLUMNS, strict=False)
    return [
        (
            [row[name] for name in name_columns if row[name]],
            {name: cell for name, cell in row.items() if cell and name not in name_columns},
        )
        for row in table.iter_rows(named=True)
    ]
