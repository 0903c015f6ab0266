"""The rows of a token grid: a scope, narrowed by filters and perhaps sorted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from postil.arrays import POSITION, Bools, Ints
from postil.progress import Progress
from postil.query.filters import ColumnFilter
from postil.query.ordering import counting_order
from postil.query.spans import Spans
from postil.storage.snapshot import Snapshot

if TYPE_CHECKING:
    import polars as pl

    from postil.query.fields import Field

_PIECE = 1 << 20


@dataclass(frozen=True)
class Sorting:
    column: str
    descending: bool = False


@dataclass(frozen=True, eq=False)
class TokenRows:
    """`matches` are the filtered positions in corpus order, and `ordered` the rows if sorted.

    With neither, the rows are the scope's own, and cost no memory.
    """

    scope: Spans
    matches: Ints | None = None
    ordered: Ints | None = None

    def __len__(self) -> int:
        return len(self.scope if self.matches is None else self.matches)

    def positions(self, rows: Ints) -> Ints:
        for source in (self.ordered, self.matches):
            if source is not None:
                return source[rows]
        return self.scope.take(rows)

    def has(self, positions: Ints) -> Bools:
        if self.matches is None:
            return self.scope.holds(positions)
        if not len(self.matches):
            return np.zeros(len(positions), bool)
        rows = self.matches.searchsorted(positions.astype(POSITION))
        return np.equal(self.matches.take(rows, mode="clip"), positions)

    def row_of(self, position: int) -> int | None:
        one = np.array([position], POSITION)
        if not self.has(one)[0]:
            return None
        if self.ordered is not None:
            return int((self.ordered == position).argmax())
        if self.matches is not None:
            return int(self.matches.searchsorted(one)[0])
        return int(self.scope.before(one)[0])


def select_rows(
    snapshot: Snapshot,
    scope: Spans,
    filters: Sequence[ColumnFilter],
    sorting: Sorting | None,
    progress: Progress,
) -> TokenRows:
    if not filters and sorting is None:
        return TokenRows(scope)
    from postil.query import tree
    from postil.query.catalogue import Catalogue
    from postil.query.executor import execute

    matches = ordered = None
    if filters:
        query = tree.Query(tree.Token(tree.And(tuple(each.condition() for each in filters))))
        narrowed = scope if len(scope) < len(snapshot) else None
        matches = execute(snapshot, query, scope=narrowed, progress=progress).starts
    if sorting:
        field = Catalogue.of(snapshot).field(sorting.column)
        positions = scope.positions() if matches is None else matches
        ordered = _sorted(field, positions, sorting.descending, progress)
    return TokenRows(scope, matches, ordered)


def value_counts(
    snapshot: Snapshot,
    scope: Spans,
    filters: Sequence[ColumnFilter],
    column: str,
    progress: Progress,
) -> pl.DataFrame:
    """The values that a column has in the filtered rows, commonest first."""
    from postil.query import counting
    from postil.query.catalogue import Catalogue

    field = Catalogue.of(snapshot).field(column)
    matches = select_rows(snapshot, scope, filters, None, progress).matches
    if matches is None:
        counts = counting.count_in(field, scope)
    else:
        counts = counting.tally(field.take(matches), len(field.vocabulary))
    return counting.count_table(field.vocabulary.values, "value", counts)


def _sorted(field: Field, positions: Ints, descending: bool, progress: Progress) -> Ints:
    ranks = field.vocabulary.ranks()
    ranks = ranks.max(initial=0) - ranks if descending else ranks
    keys = np.empty(len(positions), np.uint32)
    counts = np.zeros(len(ranks) + 1, np.int64)
    pieces = [slice(start, start + _PIECE) for start in range(0, len(positions), _PIECE)]
    for piece in pieces:
        progress.check()
        keys[piece] = ranks.take(field.take(positions[piece]))
        counts += np.bincount(keys[piece], minlength=len(counts))
    order = counting_order(keys, counts, progress)
    for piece in pieces:
        order[piece] = positions.take(order[piece])
    return order
