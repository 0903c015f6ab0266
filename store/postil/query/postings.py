"""An index from each value of an attribute to its positions."""

import numpy as np

from postil.arrays import POSITION, Ints, bounds_of, changes, expand, repeat
from postil.query.ordering import counting_order

_COPIED_ONE_BY_ONE = 200


class Postings:
    """A position keeps only its low 16 bits. The high ones are kept once for each run of them."""

    def __init__(self, column: Ints, counts: Ints) -> None:
        self._bounds = bounds_of(counts)
        halves = counting_order(column.__getitem__, counts).astype("<i4", copy=False).view("<u2")
        self._lows, highs = halves[0::2].copy(), halves[1::2]
        opens = changes(highs)
        opens[self._bounds[:-1][counts > 0]] = True
        firsts, self._highs = opens.nonzero()[0], highs[opens]
        del halves, highs, opens
        # A run has from 1 to 2**16 positions, so 16 bits hold how many follow its first.
        self._following = (np.diff(firsts, append=len(column)) - 1).astype(np.uint16)
        self._first_runs = firsts.searchsorted(self._bounds)

    def find(self, ids: Ints) -> Ints:
        runs = expand(self._first_runs[ids], self._first_runs[ids + 1])
        lengths = np.add(self._following.take(runs), 1, dtype=np.int64)
        found = repeat(np.left_shift(self._highs.take(runs), 16, dtype=POSITION), lengths)
        starts, ends = self._bounds[ids], self._bounds[ids + 1]
        if len(ids) > _COPIED_ONE_BY_ONE:
            found |= self._lows.take(expand(starts, ends))
        else:
            at = 0
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
                found[at : at + end - start] |= self._lows[start:end]
                at += end - start
        if len(ids) > 1:
            found.sort()
        return found
