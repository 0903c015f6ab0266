"""Finding a table's header among its first rows, in any language, and where its body starts."""

import re
from collections.abc import Sequence

from postil.formats import headers
from postil.formats.records.cells import FIGURE, NAME_HEADINGS, is_text_heading, words_in
from postil.formats.tables.titles_and_totals import MAX_TITLE_LINES

type Cells = Sequence[str]

_SURVEY_HEADING = re.compile(r'\{"ImportId"|Open-Ended Response$')


def find_header(rows: Sequence[Cells]) -> tuple[int | None, int]:
    """The index of the header, if there is one, and of the body's first row.

    The rows are of one width, and none is empty.
    """
    # A column of row names has no heading.
    filled = [1 + sum(map(bool, row[1:])) for row in rows]
    most = max(filled)
    top = filled[:MAX_TITLE_LINES]
    for enough in (most, 0.7 * most, min(most, 2)):
        at = next((at for at, count in enumerate(top) if count >= enough), 0)
        is_below_data = at and any(
            (count > 2 and any(map(FIGURE.fullmatch, row[:1]))) or _names_columns(row)
            for row, count in zip(rows[:at], top, strict=False)
            if count > 1
        )
        if not is_below_data and _is_header(rows[at], rows[at + 1 :]):
            return at, at + 1 + _further_headers(rows[at], rows[at + 1 :])
    if most == 1 and len(rows) > 2 and any(map(is_text_heading, rows[1])):
        return 1, 2
    return None, at if all(row[0] and not any(row[1:]) for row in rows[:at]) else 0


def _names_columns(row: Cells) -> bool:
    return any(is_text_heading(cell) or headers.key(cell) in NAME_HEADINGS for cell in row)


def _is_header(row: Cells, body: Sequence[Cells]) -> bool:
    if not (body := [other for other in body if other != row]):
        return _names_columns(row) or headers.is_header(row)
    columns = ([cell for cell in column if cell] for column in zip(*body, strict=True))
    votes = sum(_vote(cell, column) for cell, column in zip(row, columns, strict=True) if cell)
    return votes > 0


def _vote(first: str, rest: list[str]) -> float:
    """Above 0 if a column's first cell is unlike the rest, and below if it is one of them."""
    if first in rest and (2 * rest.count(first) > len(rest) or not _names_columns([first])):
        return -2
    if _names_columns([first]) or headers.is_known(headers.key(first)):
        return 3
    if not rest:
        return 0
    if _are_figures(rest):
        return -3 if FIGURE.fullmatch(first) else 2
    if re.search(r"\d", first) and _shape(first) in map(_shape, rest):
        return -2
    if first.endswith(("?", ":", "？", "؟")):
        return 0.5
    if max(map(words_in, rest)) >= 3:
        return -1 if words_in(first) > 3 or first.endswith((".", "!", "。")) else 1
    # Values that repeat are categories, and this is none of them.
    return 0.75 if 2 * len(set(rest)) <= len(rest) else 0


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell[:50])


def _are_figures(cells: Sequence[str]) -> bool:
    return sum(bool(FIGURE.fullmatch(cell)) for cell in cells) > 0.8 * len(cells)


def _further_headers(header: Cells, rows: Sequence[Cells]) -> int:
    """How many rows follow the header with each question's wording, as survey tools write them."""
    for at in reversed(range(min(len(rows), 2))):
        if any(map(_SURVEY_HEADING.match, rows[at])):
            return at + 1
    if len(rows) < 2 or any(map(FIGURE.fullmatch, rows[0])):
        return 0
    repeated = misplaced = 0
    for heading, (cell, *rest) in zip(header, zip(*rows, strict=True), strict=True):
        repeated += bool(cell) and headers.key(cell) == headers.key(heading)
        misplaced += len(cell) > 4 and _are_figures([each for each in rest if each])
    return int(repeated + misplaced > 1)
