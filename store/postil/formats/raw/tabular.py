"""Telling a table that no reader took, such as a broken one, from prose."""

import re
from collections import Counter

from postil.formats import headers

_QUOTED_CELL = re.compile(r'(?<![^,;])"[^"]*"(?![^,;])')
_MOST = 0.8


def is_tabular(lines: list[str]) -> bool:
    """`lines` are the first of a file, less the empty ones."""
    if sum("\t" in line.strip() for line in lines) > _MOST * len(lines):
        return True
    if lines and _is_spaced_header(lines[0].split(None, 6)[:6]):
        return True
    return len(lines) > 2 and (_is_aligned(lines) or any(_is_delimited(lines, m) for m in ",;"))


def _is_spaced_header(cells: list[str]) -> bool:
    return {"word", headers.SID, headers.TID} <= set(headers.meanings(tuple(cells))) and bool(
        {"sid", "tid", "sentenceid", "tokenid"} & set(map(headers.key, cells))
    )


def _is_delimited(lines: list[str], mark: str) -> bool:
    """Prose has a space after its commas, and not the same number of them in each line."""
    bare = [_QUOTED_CELL.sub("", line) if '"' in line else line for line in lines]
    if any(f"{mark} " in line for line in bare):
        return False
    marks, count = Counter(line.rstrip().count(mark) for line in bare).most_common(1)[0]
    # Verse may end each line in a comma, and that divides nothing.
    divided = sum(mark in line.rstrip()[:-1] for line in bare)
    return marks > 0 and min(count, divided) > _MOST * len(lines)


def _is_aligned(lines: list[str]) -> bool:
    """Single words in columns that are lined up with spaces."""
    widths = Counter(len(line.split()) for line in lines if "  " in line.strip())
    return max(widths.values(), default=0) > max(_MOST * len(lines), 4)
