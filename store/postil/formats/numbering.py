"""Numbers for the sentences and tokens of sources that have none."""

import numpy as np

from postil.arrays import Ints, chained


class Counter:
    """Counts from 1, starts again at each given offset, and carries on across batches."""

    def __init__(self) -> None:
        self._last = 0

    def count(self, length: int, restarts: Ints) -> Ints:
        origins = chained(-self._last, restarts)
        runs = np.diff(restarts, prepend=0, append=length)
        numbers: Ints = np.arange(1, length + 1) - np.repeat(origins, runs)
        if length:
            self._last = int(numbers[-1])
        return numbers.astype(np.uint32)
