"""Ids by the 64-bit hashes of their values, looked up a whole array at a time.

Polars' categories do this job too, but more slowly.
"""

import secrets

import numpy as np
import polars as pl

from postil.arrays import Ints

ABSENT = np.iinfo(np.uint32).max
_SLOTS_A_VALUE = 3


class HashIndex:
    """Open addressing. The hashes are randomly seeded, so no file can be made to collide."""

    def __init__(self, values: pl.Series) -> None:
        self._seed = secrets.randbits(63)
        self._count = 0
        self._hashes: Ints = np.zeros(1 << 10, np.uint64)
        self._ids: Ints = np.full(1 << 10, ABSENT, np.uint32)
        self.append(self.hashes(values))

    def hashes(self, texts: pl.Series) -> Ints:
        return texts.hash(self._seed).to_numpy()

    def find(self, hashes: Ints) -> Ints:
        """`ABSENT` for those that have not been appended."""
        slots = hashes.view(np.int64) & (len(self._ids) - 1)
        ids = self._ids.take(slots)
        looking = np.flatnonzero(self._hashes.take(slots) != hashes)
        while len(looking := looking.compress(ids.take(looking) != ABSENT)):
            slots[looking] = next_slots = (slots.take(looking) + 1) & (len(self._ids) - 1)
            ids[looking] = self._ids.take(next_slots)
            looking = looking.compress(self._hashes.take(next_slots) != hashes.take(looking))
        return ids

    def append(self, hashes: Ints) -> None:
        """Give the next ids to new and distinct hashes."""
        first, self._count = self._count, self._count + len(hashes)
        if self._count * _SLOTS_A_VALUE > len(self._ids):
            used = self._ids != ABSENT
            known = self._hashes[used], self._ids[used]
            size = 1 << (self._count * _SLOTS_A_VALUE).bit_length()
            self._hashes, self._ids = np.zeros(size, np.uint64), np.full(size, ABSENT, np.uint32)
            self._place(*known)
        self._place(hashes, np.arange(first, self._count, dtype=np.uint32))

    def _place(self, hashes: Ints, ids: Ints) -> None:
        slots = hashes.view(np.int64) & (len(self._ids) - 1)
        while len(ids):
            free = self._ids.take(slots) == ABSENT
            self._ids[slots[free]] = ids[free]
            # Of several that wanted one slot, one has got it. The others try the next.
            placed = self._ids.take(slots) == ids
            self._hashes[slots[placed]] = hashes[placed]
            hashes, ids, slots = hashes[~placed], ids[~placed], slots[~placed]
            slots = (slots + 1) & (len(self._ids) - 1)
