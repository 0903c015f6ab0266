"""An index from each value of an attribute to its positions."""

import numpy as np

from postil.arrays import POSITION, Ints, bounds_of, changes, expand, take_ranges
from postil.index.ordering import counting_order
from postil.progress import Progress

# From this many tokens, only the low 16 bits of each position are stored. Look-ups are a little
# slower, and take half the memory.
_COMPACT_FROM = 30_000_000


class Postings:
    def __init__(self, column: Ints, counts: Ints) -> None:
        self._bounds = bounds_of(counts)
        self._positions = counting_order(column.__getitem__, counts, Progress())
        self._highs = None
        if len(column) >= _COMPACT_FROM:
            halves = self._positions.astype("<i4", copy=False).view("<u2")
            self._highs = _HighBits(halves[1::2], self._bounds)
            self._positions = halves[0::2].copy()

    def find(self, ids: Ints) -> Ints:
        found = take_ranges(self._positions, self._bounds[ids], self._bounds[ids + 1])
        if self._highs is not None:
            highs = self._highs.of(ids)
            found = np.bitwise_or(highs, found, out=highs)
        if len(ids) > 1:
            found.sort()
        return found


class _HighBits:
    """The upper 16 bits of the positions, kept once for each run of equal ones."""

    def __init__(self, highs: Ints, bounds: Ints) -> None:
        opens = changes(highs)
        opens[bounds[bounds < len(highs)]] = True
        firsts = opens.nonzero()[0]
        self._highs = highs[firsts]
        # A run has from 1 to 2**16 positions, so its length less one fits in 16 bits.
        lengths = np.diff(firsts.astype(POSITION), append=POSITION(len(highs)))
        self._following = lengths.astype(np.uint16) - 1
        self._first_runs = firsts.searchsorted(bounds)

    def of(self, ids: Ints) -> Ints:
        runs = expand(self._first_runs[ids], self._first_runs[ids + 1])
        lengths = np.add(self._following.take(runs), 1, dtype=np.int64)
        return np.left_shift(self._highs.take(runs), 16, dtype=POSITION).repeat(lengths)
