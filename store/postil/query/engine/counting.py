"""Counting the values of a field over some tokens."""

import numpy as np
import polars as pl

from postil.arrays import Ints, bincount
from postil.index.ordering import order_by
from postil.query.engine.fields import Field
from postil.spans import Spans


def count_at(field: Field, positions: Ints) -> Ints:
    return bincount(
        lambda piece: field.take(positions[piece]), len(positions), len(field.vocabulary)
    )


def count_in(field: Field, scope: Spans | None) -> Ints:
    if scope is None or len(scope) == field.length:
        return field.counts()
    if len(scope) > field.length // 2:
        return field.counts() - count_in(field, scope.complement(field.length))

    def ids(rows: slice) -> Ints:
        first, last = scope.take(np.array([rows.start, rows.stop - 1])).tolist()
        piece = scope & Spans.of([(first, last + 1)])
        if len(piece.starts) > 500 or len(piece) < 5000:
            return field.take(piece.positions())
        return np.concatenate([field.between(*span) for span in piece.pairs()])

    return bincount(ids, len(scope), len(field.vocabulary))


def commonest_first(counts: Ints) -> Ints:
    """The ids that occur at all. Ties keep the order in which the corpus first had them."""
    ids = np.flatnonzero(counts)
    found = counts.take(ids)
    return ids.take(order_by([found.max(initial=0) - found], len(ids)))


def count_table(values: pl.Series, name: str, counts: Ints) -> pl.DataFrame:
    ids = commonest_first(counts)
    name = "count_" if name == "count" else name
    return pl.DataFrame({name: values.gather(ids), "count": counts.take(ids)})
