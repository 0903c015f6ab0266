"""Recognising a table that no reader accepted, so that it is not imported as prose."""

import re
from collections import Counter

from postil.formats import headers

_QUOTED_CELL = re.compile(r'(?<![^,;])"[^"]*"(?![^,;])')
_MOST = 0.8


def fault_of_table(lines: list[str]) -> str | None:
    """What is wrong with it, if it is a table. `lines` are a file's first non-empty ones."""
    if sum("\t" in line.strip() for line in lines) > _MOST * len(lines):
        return _ragged(lines, "\t") or _unnamed(lines[0], "\t")
    if lines and _is_spaced_header(lines[0].split(None, 6)[:6]):
        if "\xa0" in lines[0][:200]:
            return "no-break spaces divide its cells, where plain spaces or tabs must"
        return "its cells are divided by spaces, and do not line up with its header"
    if len(lines) <= 2:
        return None
    bare = [_QUOTED_CELL.sub("", line) if '"' in line else line for line in lines]
    for mark in ",;":
        if _is_delimited(bare, mark):
            return _ragged(bare, mark) or _unnamed(lines[0], mark)
    return "its columns are lined up with spaces, not tabs" if _is_aligned(lines) else None


def _unnamed(first_line: str, mark: str) -> str:
    if "word" in headers.meanings(tuple(first_line.split(mark))):
        return "beside the words, its header names nothing known, such as lemma, pos or sid"
    return "no header names a column of words"


def _ragged(lines: list[str], mark: str) -> str | None:
    widths = [line.count(mark) + 1 for line in lines]
    least, most = min(widths), max(widths)
    return f"its rows have from {least} to {most} cells" if least < most else None


def _is_spaced_header(cells: list[str]) -> bool:
    numbering = {"sid", "tid", "sentenceid", "tokenid"} & set(map(headers.key, cells))
    return bool(numbering) and {"word", headers.SID, headers.TID} <= set(
        headers.meanings(tuple(cells))
    )


def _is_delimited(lines: list[str], mark: str) -> bool:
    """Prose has a space after its commas, or at least phrases between them, of uneven number."""
    # Verse may end each line in a comma, which separates no cells.
    divided = [line for line in lines if mark in line.rstrip()[:-1]]
    spaced = sum(f"{mark} " in line for line in divided)
    if len(divided) - spaced <= _MOST * len(lines):
        return False
    # Chinese and Japanese have no spaces anywhere, but they have their own full stop.
    if 2 * sum(line.rstrip().endswith(("。", "！", "？", "」", "”")) for line in lines) > len(
        lines
    ):
        return False
    if max(Counter(line.count(mark) for line in divided).values()) > _MOST * len(lines):
        return True
    cells = mark.join(divided).split(mark)
    is_unspaced = any("。" in line for line in lines)
    return not is_unspaced and sum(len(cell.split()) < 3 for cell in cells) > _MOST * len(cells)


def _is_aligned(lines: list[str]) -> bool:
    """Single words in columns that are lined up with spaces."""
    widths = Counter(len(line.split()) for line in lines if "  " in line.strip())
    return max(widths.values(), default=0) > max(_MOST * len(lines), 4)
