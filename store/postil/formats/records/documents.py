"""Making a document of each row."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from postil.formats.headers import DOCUMENT, TEXT
from postil.formats.raw_text import RawText, Stretch
from postil.formats.records.cells import FIGURE, metadata_key
from postil.formats.records.roles import LEFT_OUT, Layout, note_layout
from postil.formats.records.segments import NUMBER, Segment, side
from postil.formats.source import Source
from postil.formats.tables.titles_and_totals import TOTALS, note_titles
from postil.wording import counted

# The region for each cell, where a row has several of text.
CELL = "cell"
_WHOLE = re.compile(r"-?\d+\.0")


class Row(NamedTuple):
    """`stretches` lie in its first cell of text."""

    line: int | None
    cells: Sequence[str]
    stretches: Sequence[Stretch] = ()


class _Filled(NamedTuple):
    """A row that has a text. `texts` are by their column."""

    number: int
    name: str
    texts: dict[int, str]
    metadata: dict[str, str]
    stretches: Sequence[Stretch]


def documents_of(
    rows: Iterable[Row], layout: Layout, source: Source, stem: str
) -> Iterator[RawText]:
    """From all of a table's filled rows. One with no id is named by `stem` and its number."""
    filled = _filled_rows(rows, layout, source)
    if layout.sides:
        yield from _translations(filled, layout, source, stem)
        return
    for number, name, texts, metadata, stretches in filled:
        if layout.roles.count(TEXT) > 1:
            stretches = [*stretches, *_cell_stretches(texts, layout)]
        yield RawText(
            name or f"{stem}-{number}", "\n\n".join(texts.values()), source, metadata, stretches
        )


def _translations(
    rows: Iterable[_Filled], layout: Layout, source: Source, stem: str
) -> Iterator[RawText]:
    """A document for each language, or for each language and name if the rows have names."""
    groups: dict[str, list[_Filled]] = {}
    for row in rows:
        groups.setdefault(row.name or stem, []).append(row)
        if row.stretches:
            source.note("Spans were left out, because they do not say which language they lie in.")
    for name, group in groups.items():
        checksum = 0
        sides: dict[int, list[Segment]] = {at: [] for at in layout.sides}
        for row in group:
            fields = {f"row_{k}" if k == NUMBER else k: v for k, v in row.metadata.items()}
            for at, text in row.texts.items():
                sides[at].append((row.number, text, fields))
                checksum = zlib.crc32(text.encode(), checksum)
        for at, tag in layout.sides.items():
            suffix = tag or metadata_key(layout.sample.heading(at), at + 1, ())
            alignment = f"{name}-{checksum:08x}"
            if sides[at]:
                yield side(f"{name}.{suffix}", source, tag, alignment, len(group), sides[at])


def _filled_rows(rows: Iterable[Row], layout: Layout, source: Source) -> Iterator[_Filled]:
    sample = layout.sample
    note_titles(source, sample.titles, "header" if sample.has_header else "table")
    note_layout(layout, source)
    # pandas writes 1990 as 1990.0 in a column that has an empty cell.
    columns = ((at, sample.column(at)) for at in range(len(sample.header)))
    whole = {at for at, column in columns if column and all(map(_WHOLE.fullmatch, column))}
    empty: list[int | None] = []
    header = [*sample.header] if sample.has_header else None
    body = (row for row in islice(rows, sample.start, None) if [*row.cells] != header)
    for number, (line, cells, stretches) in enumerate(body, 1):
        name, texts, metadata = "", {}, {}
        for at, (role, cell) in enumerate(zip(layout.roles, cells, strict=False)):
            if not (value := cell.strip()) or role == LEFT_OUT:
                continue
            if at in whole and _WHOLE.fullmatch(value):
                value = value.removesuffix(".0")
            if role == TEXT:
                texts[at] = cell
            elif role == DOCUMENT:
                name = f"{name}-{value}" if name else value
            else:
                metadata[role] = value
        if any("\0" in cell for cell in cells):
            raise source.error(line, "it holds a NUL character, so the text is damaged")
        if sample.rows and _is_total(cells, sample.rows[0]):
            source.note("a row of totals was left out.", filter(None, [line]))
            continue
        if not texts:
            empty.append(line)
            continue
        yield _Filled(number, name, texts, metadata, stretches)
    if empty:
        source.note(f"Left out {counted(len(empty), 'row')} with no text.", filter(None, empty))


def _is_total(cells: Sequence[str], first_row: Sequence[str]) -> bool:
    """A label and figures. It could be a short answer, unless it lacks cells that others have."""
    if len(cells[0]) > 20 or not re.match(TOTALS, cells[0]):
        return False
    figures = [cell for cell in cells[1:] if cell]
    return all(map(FIGURE.fullmatch, figures)) and 0 < len(figures) < sum(map(bool, first_row[1:]))


def _cell_stretches(texts: dict[int, str], layout: Layout) -> Iterator[Stretch]:
    start = 0
    for at, text in texts.items():
        yield Stretch(CELL, start, start + len(text), {"column": layout.sample.heading(at)})
        start += len(text) + 2
