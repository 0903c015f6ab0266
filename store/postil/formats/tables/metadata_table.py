"""Tables that describe documents, a row each, such as a folder's `metadata.csv`."""

import io
from collections.abc import Sequence
from itertools import islice

import polars as pl

from postil.formats.headers import is_pattern, key
from postil.formats.lines import read_lines
from postil.formats.office_files import is_package
from postil.formats.source import Source
from postil.formats.tables.delimited import Dialect, split_line, uses_quotes
from postil.formats.tables.titles_and_totals import MAX_TITLE_LINES, note_titles
from postil.formats.tables.xlsx.sheets import WORKBOOK, as_shown, load_sheets
from postil.wording import quoted

FILE_NAMES = ("metadata.csv", "metadata.tsv", "metadata.xlsx", "index.csv", "index.xlsx")
_NAME_COLUMNS = ("id", "document", "docid", "file", "filename", "name")
_NO_NAMES = "a metadata table needs a column named file or id"
# A carrel's own paths and word counts, which are not metadata.
_CARREL_COLUMNS = ("cache", "txt", "extension", "mime", "words", "sentences")


def read_table(source: Source) -> pl.DataFrame:
    """Any small table under its headers in lower case. An empty file has no columns."""
    if is_package(source, WORKBOOK):
        return _read_sheets(source)
    number, line = _header_line(source)
    if not line.strip():
        return pl.DataFrame()
    separator, header = _header(line)
    is_quoted = '"' in line or uses_quotes(source.head, separator, len(header))
    dialect, numbers = Dialect(separator, is_quoted), [str(at) for at in range(len(header))]
    pieces = read_lines([source], number, dialect.cut)
    frames = [dialect.rows(lines, numbers).frame for lines in pieces]
    table = pl.concat(frames) if frames else pl.DataFrame(schema=dict.fromkeys(numbers, pl.String))
    return _headed(table, header)


def _read_sheets(source: Source) -> pl.DataFrame:
    """The rows of every sheet that names documents."""
    tables, others = [], []
    for name, cells in load_sheets(source).items():
        frame = as_shown(cells)
        top = frame.head(MAX_TITLE_LINES).rows()
        at = next((at for at, row in enumerate(top) if _names_documents(row)), None)
        if at is not None:
            note_titles(source, sum(map(any, top[:at])))
            tables.append(_headed(frame[at + 1 :], _headings(top[at])))
        elif len(frame):
            others.append(name)
    if others and not tables:
        raise source.error(1, _NO_NAMES)
    for name in others:
        source.note(f"The sheet {quoted(name)} has no column file or id, and was left out.")
    return pl.concat(tables, how="diagonal") if tables else pl.DataFrame()


def _names_documents(headings: Sequence[str]) -> bool:
    return any(key(heading) in _NAME_COLUMNS for heading in headings)


def _headings(cells: Sequence[str]) -> list[str]:
    return [cell.strip().lstrip("#").lower() for cell in cells]


def _headed(table: pl.DataFrame, header: list[str]) -> pl.DataFrame:
    return pl.DataFrame({n + "_2" * is_pattern(n): table[:, header.index(n)] for n in header if n})


def _header(line: str) -> tuple[str, list[str]]:
    separator = max("\t,;", key=line.count)
    return separator, _headings(split_line(line, separator))


def _header_line(source: Source) -> tuple[int, str]:
    """The first line that names the documents' column, since a title may stand above it."""
    lines = [
        raw.decode(errors="replace") for raw in islice(io.BytesIO(source.head), MAX_TITLE_LINES)
    ]
    for at, line in enumerate(lines):
        if _names_documents(_header(line.rstrip("\n"))[1]):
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
        raise source.error(1, _NO_NAMES)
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
