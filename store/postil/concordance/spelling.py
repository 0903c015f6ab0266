"""A few concordance lines as they read: with contractions whole, and spaces only where they are."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from postil.arrays import Ints, bounds_of, expand
from postil.storage.snapshot import Snapshot
from postil.text.prose import read_ranges

# Whether a straight quote opens or closes shows from its sentence's start, if that is this near.
_LOOK_BACK = 120


class Line(NamedTuple):
    """A piece for each token: how it is written, with the space after it."""

    left: list[str]
    hit: list[str]
    right: list[str]


def read_lines(
    snapshot: Snapshot,
    lows: Ints,
    starts: Ints,
    ends: Ints,
    highs: Ints,
    longest: int,
    shown: Callable[[str], str],
) -> list[Line]:
    """A hit of more than `longest` tokens is cut short, and ends in an ellipsis."""
    is_long = ends - starts > longest
    lines = _read(snapshot, lows, np.where(is_long, starts + longest, highs))
    tails = iter(_read(snapshot, ends[is_long], highs[is_long]))
    found = []
    for tokens, first, last, cut in zip(lines, starts - lows, ends - lows, is_long, strict=True):
        for edge in (first, last):
            _take_apart(tokens, edge)
        tokens += [("…", "…", True), *next(tails)] if cut else []
        pieces = [shown(form) + " " * spaced for _, form, spaced in tokens]
        last = first + longest + 1 if cut else last
        found.append(Line(pieces[:first], pieces[first:last], pieces[last:]))
    return found


# A token's word, how it is written, and whether a space follows it.
type _Token = tuple[str, str, bool]


def _read(snapshot: Snapshot, starts: Ints, ends: Ints) -> list[list[_Token]]:
    if not len(starts):
        return []
    opening = snapshot.sentence_starts.take(snapshot.sentences_at(np.minimum(starts, ends - 1)))
    firsts = np.maximum(opening, starts - _LOOK_BACK)
    prose, bounds = read_ranges(snapshot, firsts, ends), bounds_of(ends - firsts)[1:]
    words = snapshot.texts("word", expand(firsts, ends))
    tokens = list(zip(words, prose.words(), (prose.gaps > 0).tolist(), strict=True))
    return [tokens[end - length : end] for end, length in zip(bounds, ends - starts, strict=True)]


def _take_apart(tokens: list[_Token], edge: int) -> None:
    """A contraction that a hit's edge falls in is shown as its words, so that the hit shows."""
    if edge >= len(tokens) or tokens[edge][1]:
        return
    first = next((at for at in range(edge, -1, -1) if tokens[at][1]), 0)
    end = next((at for at in range(edge, len(tokens)) if tokens[at][1]), len(tokens))
    words = [word for word, _, _ in tokens[first:end]]
    spaces = ["".join(words) != tokens[first][1]] * (len(words) - 1) + [tokens[end - 1][2]]
    tokens[first:end] = zip(words, words, spaces, strict=True)
