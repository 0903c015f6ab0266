"""An index from each value of an attribute to its positions."""

import numpy as np

from postil.arrays import Ints, bounds_of, expand
from postil.query.ordering import counting_order


class Postings:
    def __init__(self, column: Ints, counts: Ints) -> None:
        self._bounds = bounds_of(counts)
        self._positions = counting_order(column, counts)

    def find(self, ids: Ints) -> Ints:
        starts, ends = self._bounds[ids], self._bounds[ids + 1]
        if len(ids) > 200:
            found = self._positions.take(expand(starts, ends))
        else:
            runs = zip(starts.tolist(), ends.tolist(), strict=True)
            found = np.concatenate([self._positions[:0], *(self._positions[a:b] for a, b in runs)])
        if len(ids) > 1:
            found.sort()
        return found
