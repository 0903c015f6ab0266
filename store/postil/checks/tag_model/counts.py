"""Tables of how often each tag goes with each key."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from postil.arrays import Floats, Ints, changes, expand, run_indexes

type Counts = NDArray[Any]
# Keys, tags, and how much to add for each pair.
type Entries = tuple[Ints, Ints, Counts | int]


class DenseCounts:
    def __init__(self, pieces: Iterable[Entries], size: int, width: int, kind: type) -> None:
        self._width = width
        self._counts: Counts = np.zeros(size * width, kind)
        for keys, tags, amounts in pieces:
            np.add.at(self._counts, pack(keys, tags, width), np.asarray(amounts, kind))

    def rows(self, keys: Ints) -> Counts:
        return self._counts.reshape(-1, self._width).take(keys, axis=0)

    def at(self, keys: Ints, tags: Ints) -> Counts:
        return self._counts.take(pack(keys, tags, self._width))

    def entries(self) -> tuple[Ints, Ints, Counts]:
        cells = np.flatnonzero(self._counts != 0)
        return cells // self._width, cells % self._width, self._counts[cells]


class SparseCounts:
    """The same answers from only the cells in use, for large tag sets and vocabularies."""

    def __init__(self, pieces: Iterable[Entries], width: int, kind: type) -> None:
        self._width = width
        cells: list[Ints] = []
        counts: list[Counts] = []
        for keys, tags, amounts in pieces:
            packed = pack(keys, tags, width)
            if isinstance(amounts, int):
                packed, repeats = np.unique(packed, return_counts=True)
                amounts = repeats * amounts
            cells.append(packed)
            counts.append(amounts.astype(kind))
        joined = np.concatenate(cells)
        order = joined.argsort(kind="stable")
        firsts = np.flatnonzero(changes(joined[order]))
        self._cells = joined[order[firsts]]
        self._counts: Counts = np.add.reduceat(np.concatenate(counts)[order], firsts, dtype=kind)

    def rows(self, keys: Ints) -> Counts:
        lowest = keys.astype(np.int64) * self._width
        starts, ends = self._cells.searchsorted([lowest, lowest + self._width])
        found = expand(starts, ends)
        rows = np.zeros((len(keys), self._width), self._counts.dtype)
        owners = run_indexes(ends - starts)
        rows[owners, self._cells[found] % self._width] = self._counts[found]
        return rows

    def at(self, keys: Ints, tags: Ints) -> Counts:
        """Only for pairs that were counted."""
        cells = pack(keys, tags, self._width)
        # Sorted look-ups stay in the processor's cache, which saves more time than the sort takes.
        order = cells.argsort()
        found = np.empty(len(cells), self._counts.dtype)
        found[order] = self._counts.take(self._cells.searchsorted(cells.take(order)))
        return found

    def entries(self) -> tuple[Ints, Ints, Counts]:
        return self._cells // self._width, self._cells % self._width, self._counts


type CountTable = DenseCounts | SparseCounts


def pack(major: Ints, minor: Ints, width: int) -> Ints:
    packed = np.multiply(major, width, dtype=np.int64)
    packed += minor
    return packed


def without_own(rows: Counts, own: Ints) -> Floats:
    """Leave-one-out counts: without the token's own tag, and without untagged tokens."""
    others = rows.astype(np.float32)
    others[np.arange(len(own)), own] -= 1
    return tagged(others)


def tagged(rows: Counts) -> Floats:
    rows = rows.astype(np.float32, copy=False)
    rows[:, 0] = 0
    return rows


def row_sums(rows: Floats) -> Floats:
    # Several times quicker than `sum` when the rows are short.
    sums: Floats = np.einsum("ij->i", rows)
    return sums[:, None]


def shares(rows: Floats) -> Floats:
    return rows / row_sums(rows)


def smooth(counts: Floats, fallback: Floats, weight: float | Floats) -> Floats:
    """Shares of the counts, as if `weight` more tokens had been seen, tagged like `fallback`."""
    return shares(counts + weight * fallback)


def witten_bell(counts: Floats, fallback: Floats, weight: float) -> Floats:
    """Smoothing in which a key seen with many tags is likelier to take yet another."""
    return smooth(counts, fallback, weight * np.maximum(row_sums(np.sign(counts)), 1))
