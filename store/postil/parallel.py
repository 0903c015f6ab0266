"""Running work on several cores, which threads can do inside NumPy, Polars and zstd."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

MAX_THREADS = 4
_RESULTS_HELD = 16


def stream[T, R](work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """`work` applied to every item, in order. The first failure stops the rest."""
    threads = min(len(items), os.cpu_count() or 1, MAX_THREADS)
    if threads < 2:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, items, buffersize=_RESULTS_HELD)


def each[T, R](work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    return list(stream(work, items))


def slices(length: int, size: int) -> list[slice]:
    """Pieces for `each`. Small ones also stay in the processor's cache, and reuse memory."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def ahead[T](items: Iterable[T]) -> Iterator[T]:
    """The same items, each made in the background while the one before it is in use."""
    remaining = iter(items)
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(lambda: next(remaining, None))
        while (item := coming.result()) is not None:
            coming = pool.submit(lambda: next(remaining, None))
            yield item
