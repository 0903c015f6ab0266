"""Counting the values of a field over some tokens."""

import numpy as np
import polars as pl

from postil.arrays import Ints, bincount
from postil.index.ordering import order_by
from postil.index.vocabulary import Vocabulary
from postil.query.engine.fields import Field
from postil.query.languages import stated_language
from postil.spans import Spans
from postil.view import View

# Ties are put in order in this many rows. Further down, it would cost more than the counting.
ORDERED_ROWS = 5000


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


def with_ties_in_order(table: pl.DataFrame, score: str, view: View) -> pl.DataFrame:
    """Rows of equal score go in the order of their first column, if documents name a language."""
    if not len(table) or not (language := stated_language(view)):
        return table
    runs = table[score].head(ORDERED_ROWS + 1).rle_id().to_numpy()
    count = len(table) if len(table) <= ORDERED_ROWS else int(runs.searchsorted(runs[-1]))
    ranks = Vocabulary(table.to_series().head(count)).ranks(language)
    return pl.concat([table[order_by([runs[:count], ranks], count)], table[count:]])


def count_table(values: pl.Series, name: str, counts: Ints) -> pl.DataFrame:
    ids = commonest_first(counts)
    name = "count_" if name == "count" else name
    return pl.DataFrame({name: values.gather(ids), "count": counts.take(ids)})
