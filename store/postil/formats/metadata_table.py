"""Tables that describe documents, a row each, such as a folder's `metadata.csv`."""

from postil.formats.delimited import Dialect, split_line, uses_quotes
from postil.formats.headers import key
from postil.formats.lines import read_lines
from postil.formats.source import Source

FILE_NAMES = ("metadata.csv", "metadata.tsv", "index.csv")
_JOINS = ("id", "document", "docid", "file", "filename", "name")


def read_metadata(source: Source) -> list[tuple[list[str], dict[str, str]]]:
    """For each row, the names that its document may go by, and its other cells."""
    line = source.head.partition(b"\n")[0].decode(errors="replace")
    if not line.strip():
        return []
    separator = max("\t,;", key=line.count)
    header = [cell.strip() for cell in split_line(line, separator)]
    joins = [at for at, name in enumerate(header) if key(name) in _JOINS]
    if not joins:
        raise source.error(1, "a metadata table needs a column named file or id")
    dialect = Dialect(separator, '"' in line or uses_quotes(source.head, separator, len(header)))
    described = []
    for lines in read_lines([source], 1, dialect.cut):
        for row in dialect.rows(lines, [str(at) for at in range(len(header))]).frame.iter_rows():
            cells = enumerate(zip(header, row, strict=True))
            values = {name.lower(): cell for at, (name, cell) in cells if at not in joins and cell}
            values.pop("", None)
            described.append(([row[at] for at in joins if row[at]], values))
    return described
