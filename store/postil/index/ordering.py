"""Sorting by several keys, each an array of small whole numbers."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from postil import parallel
from postil.arrays import POSITION, Ints, bounds_of, changes, expand, gather, stable_order
from postil.progress import Progress

_PIECE = 1 << 19


def sort_in_place(numbers: Ints) -> None:
    """A large array is partitioned at its median, so that two cores can each sort a half."""
    if len(numbers) < _PIECE:
        numbers.sort()
    else:
        numbers.partition(half := len(numbers) // 2)
        parallel.each(np.ndarray.sort, [numbers[:half], numbers[half:]])


def order_by(keys: Sequence[Ints], length: int) -> Ints:
    """The stable order, with the first key the most significant.

    As many keys as fit are packed with the row's number into 64 bits and sorted as plain numbers,
    which is several times faster than an argsort.
    """
    row_bits = max(length - 1, 1).bit_length()
    waiting = [(key, int(key.max(initial=0)).bit_length()) for key in keys]
    order: Ints | None = None
    packed = np.empty(length, np.uint64)

    def pack(shifted: list[tuple[Ints, int]], piece: slice) -> None:
        part = packed[piece]
        part[:] = 0
        for key, shift in shifted:
            part |= np.left_shift(key[piece], shift, dtype=np.uint64, casting="unsafe")

    while waiting:
        shifted, used = [], 0
        while waiting and row_bits + used + waiting[-1][1] <= 64:
            key, bits = waiting.pop()
            shifted.append((key, row_bits + used))
            used += bits
        parallel.each(partial(pack, shifted), parallel.slices(length, _PIECE // 4))
        ranked: Ints = packed if order is None else gather(packed, order)
        ranked |= np.arange(length, dtype=np.uint32)
        sort_in_place(ranked)
        rows = ranked.astype(POSITION)
        rows &= (1 << row_bits) - 1
        order = rows if order is None else gather(order, rows)
    return np.arange(length) if order is None else order


def counting_order(keys: Callable[[slice], Ints], counts: Ints, progress: Progress) -> Ints:
    """The stable order of one key, given how often each of its values occurs.

    Keys are fetched and sorted a piece at a time, so it needs little more memory than the result.
    """
    order = np.empty(counts.sum(), POSITION)
    filled = bounds_of(counts)[:-1]

    def sort(span: slice) -> tuple[Ints, Ints, Ints]:
        progress.report(span.start, len(order))
        piece = keys(span)
        local = stable_order(piece)
        ranked = piece.take(local)
        firsts = changes(ranked).nonzero()[0]
        return local + span.start, ranked.take(firsts), np.diff(firsts, append=len(piece))

    for rows, values, found in parallel.stream(sort, parallel.slices(len(order), _PIECE)):
        order[expand(filled[values], filled[values] + found)] = rows
        filled[values] += found
    return order
