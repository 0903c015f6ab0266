"""Counting the values of a field over some tokens."""

import numpy as np
import polars as pl

from postil import parallel
from postil.arrays import Ints
from postil.query.fields import Field
from postil.query.ordering import order_by
from postil.query.spans import Spans

_PIECE = 1 << 20


def tally(ids: Ints, size: int) -> Ints:
    """How often each id occurs."""

    # Each piece's counts are as long as the vocabulary, so the pieces are kept few.
    step = max(_PIECE, len(ids) // 8)

    def count(start: int) -> Ints:
        return np.bincount(ids[start : start + step], minlength=size)

    return sum(parallel.each(count, range(0, len(ids), step)), np.zeros(size, np.int64))


def count_in(field: Field, scope: Spans | None) -> Ints:
    if scope is None or len(scope) == field.length:
        return field.counts()
    if len(scope) > field.length // 2:
        return field.counts() - count_in(field, scope.complement(field.length))
    size = len(field.vocabulary)

    def count(start: int) -> Ints:
        piece = scope & Spans.of([(start, start + _PIECE)])
        if len(piece.starts) > 500 or len(piece) < 5000:
            return np.bincount(field.take(piece.positions()), minlength=size)
        ids = np.concatenate([field.between(*span) for span in piece.pairs()])
        return np.bincount(ids, minlength=size)

    return sum(parallel.each(count, range(0, field.length, _PIECE)), np.zeros(size, np.int64))


def commonest_first(counts: Ints) -> Ints:
    """The ids that occur at all. Ties keep the order in which the corpus first had them."""
    ids = np.flatnonzero(counts)
    found = counts.take(ids)
    return ids.take(order_by([found.max(initial=0) - found], len(ids)))


def count_table(values: pl.Series, name: str, counts: Ints) -> pl.DataFrame:
    ids = commonest_first(counts)
    name = "count_" if name == "count" else name
    return pl.DataFrame({name: values.gather(ids), "count": counts.take(ids)})
