"""Finding the shattered passages of a text, without the help of a word list."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from postil.arrays import Ints, chained
from postil.progress import Progress

# The score of a line of each length, from 0. A high total over a window means shattered text.
_SCORES = np.array([-2, 20, 12, 2, 1, *[-25] * 12, -10_000], np.int16)
_WINDOW, _ENOUGH = 12, 130
# Titles and bold type break into longer pieces, for up to about this many lines.
_REACH = 60
# In Thai and in East Asian scripts, lines of one or two characters are ordinary words.
_LETTER = re.compile(r"[^\W\d_\u0e00-\u0eff\u2e80-\ud7ff\uf900-\uffef\U00020000-\U0003ffff]")
# A paragraph of this many lines is long enough to be judged alone.
_LONG_PARAGRAPH = 60
_PARAGRAPH = re.compile(r".+(?:\n.+)*+")
_SHORT_LINES_BEFORE = re.compile(r"\n\n((?:.{1,10}\n){1,3})\Z")
_SHORT_LINES_AFTER = re.compile(r"(?:\n.{1,10}){1,3}(?=\n\n|\n?\Z)")


def shattered_passages(text: str, progress: Progress) -> list[tuple[int, int]]:
    """The offsets of runs of whole lines, each without its last line end."""
    # Even if no line had more than one letter, these would be too few.
    if text.count("\n") < _WINDOW - 1:
        return []
    # One byte a character, whatever the script.
    codes = np.frombuffer(text.encode("latin-1", "replace"), np.uint8)
    starts = np.concatenate([[0], np.flatnonzero(codes == 10) + 1, [len(text) + 1]])
    scores = _SCORES[np.minimum(np.diff(starts) - 1, len(_SCORES) - 1)]
    passages: list[tuple[int, int]] = []
    for first, last in _runs(scores):
        progress.check()
        for start, end in _between_lists(text, int(starts[first]), int(starts[last]) - 1):
            if _spells_words(text[start:end].split()):
                start, end = _widened(text, start, end)
                if passages and start <= passages[-1][1]:
                    start = passages.pop()[0]
                passages.append((start, end))
    return passages


def _between_lists(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The parts of a run, without any long paragraph that is a list in its own right."""
    for match in _PARAGRAPH.finditer(text, start, end):
        pieces = match[0].split()
        if len(pieces) >= _LONG_PARAGRAPH and not _spells_words(pieces):
            yield start, start + len(text[start : match.start()].rstrip("\n"))
            start = match.end()
            while start < end and text[start] == "\n":
                start += 1
    yield start, end


def _runs(scores: Ints) -> list[tuple[int, int]]:
    """Ranges of lines that are short enough for long enough."""
    totals = chained(0, np.cumsum(scores, dtype=np.int64))
    windows = np.flatnonzero(totals[_WINDOW:] - totals[:-_WINDOW] >= _ENOUGH)
    if not len(windows):
        return []
    apart = np.flatnonzero(np.diff(windows) > 1)
    firsts, lasts = windows[chained(0, apart + 1)], windows[chained(apart, -1)] + _WINDOW
    runs: list[tuple[int, int]] = []
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        # Each edge moves, outwards or inwards, to where the run has the highest total.
        low, high = max(first - _REACH, 0), last - _WINDOW // 2
        first = low + int(totals[low : first + _WINDOW // 2].argmin())
        last = high + int(totals[high : last + _REACH].argmax())
        if runs and _can_join(scores[runs[-1][1] : first]):
            earlier = runs.pop()
            first, last = min(first, earlier[0]), max(last, earlier[1])
        runs.append((first, last))
    return runs


def _can_join(gap: Ints) -> bool:
    """Whether the lines between two runs are fragments too, or only blank lines."""
    blank = gap == _SCORES[0]
    return bool(blank.all() or (len(gap) <= _REACH and not blank.any() and _SCORES[-1] not in gap))


def _widened(text: str, start: int, end: int) -> tuple[int, int]:
    """Include the longer fragments at either end of a paragraph, if a word may run into them."""
    before = "\n\n" * (start < 35) + text[max(start - 35, 0) : start]
    if text[start].islower() and (first := _SHORT_LINES_BEFORE.search(before)):
        start -= len(first[1])
    last = _SHORT_LINES_AFTER.match(text, end)
    if last and text[end - 1].isalpha() and last[0][1].islower():
        end = last.end()
    return start, end


def _spells_words(pieces: list[str]) -> bool:
    """Lists of numbers, short words, grades or the alphabet have short lines too."""
    lone: Counter[str] = Counter()
    for piece, count in Counter(pieces).items():
        if _LETTER.fullmatch(piece):
            lone[piece.lower()] += count
    # A language has a few words of one letter. Only in fragments does any letter stand alone.
    unusual = lone.total() - sum(count for _, count in lone.most_common(3))
    if len(lone) < 8 or unusual < 0.1 * len(pieces):
        return False
    lettered = [piece.lower() for piece in pieces if _LETTER.match(piece)]
    if sum(one <= other for one, other in pairwise(lettered)) > 0.85 * (len(lettered) - 1):
        return False
    letters = Counter(filter(str.isalpha, "".join(lettered)))
    total = letters.total()
    if total < 200:
        return True
    # Writing uses many letters, and some far more than others.
    coincidence = sum(count * (count - 1) for count in letters.values()) / (total * (total - 1))
    return len(letters) >= 12 and coincidence * len(letters) > 1.15
