"""The result of a search, and everything that can be done with it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from postil.analysis import collocations
from postil.analysis.counted import Counted, Options
from postil.analysis.distribution import distribution
from postil.arrays import Ints
from postil.errors import QueryError
from postil.progress import Progress
from postil.query import concordance, counting, tree
from postil.query.catalogue import Catalogue
from postil.query.concordance import SortKey
from postil.query.executor import Matches, execute
from postil.query.fields import Field, RunField
from postil.query.grammar import looks_like_cql, parse
from postil.query.plain import parse_plain
from postil.query.spans import Spans
from postil.query.tables import address_table
from postil.review.states import without_excluded
from postil.storage.snapshot import Snapshot
lazy from postil.review.editor import check_values
lazy from postil.transfer.exporter import export_table

_LINES_AT_ONCE = 100_000


def search(
    snapshot: Snapshot,
    query: str | tree.Query,
    strategy: str = "longest",
    scope: Spans | None = None,
    all_forms: bool = False,
    progress: Progress | None = None,
    include_excluded: bool = False,
) -> Hits:
    scope = scope if include_excluded else without_excluded(snapshot, scope)
    if isinstance(query, str):
        query = parse(query) if looks_like_cql(query) else parse_plain(snapshot, query, all_forms)
    return Hits(snapshot, execute(snapshot, query, strategy, scope, progress), scope)


class Hits:
    """Spans of positions. Hits never change: each step gives new ones."""

    def __init__(self, snapshot: Snapshot, matches: Matches, scope: Spans | None = None) -> None:
        self.snapshot = snapshot
        self.matches = matches
        self.scope = scope

    def __len__(self) -> int:
        return len(self.matches.starts)

    def __repr__(self) -> str:
        return f"<Hits: {len(self):,}>"

    def __getitem__(self, which: int | slice | Ints) -> Hits:
        if isinstance(which, slice):
            rows = np.arange(*which.indices(len(self)))
        elif (rows := np.atleast_1d(which)).dtype == bool or not len(rows):
            rows = np.arange(len(self))[rows]
        return Hits(self.snapshot, self.matches.pick(rows), self.scope)

    @property
    def starts(self) -> Ints:
        return self.matches.starts

    @property
    def ends(self) -> Ints:
        return self.matches.ends

    @property
    def targets(self) -> Ints | None:
        """The position of each hit's `@` token, or -1; None if the query marks no token."""
        return self.matches.targets

    def edited_positions(self) -> Ints:
        """What a correction applies to: their `@` tokens, or else all their tokens."""
        if self.targets is not None:
            return self.targets[self.targets >= 0]
        return self.spans().positions()

    def spans(self) -> Spans:
        """The tokens that the hits cover."""
        order = np.argsort(self.starts, kind="stable")
        return Spans.covering(self.starts[order], self.ends[order])

    def collocates(
        self,
        attribute: str = "word",
        left: int = 5,
        right: int = 5,
        min_count: int = 1,
        **options: Any,
    ) -> pl.DataFrame:
        """The words near the hits, by logDice, in the scope that was searched.

        Further options are `tags`, `ignore_case`, `punctuation` and `stop_words`.
        """
        counted = Counted(self.snapshot, self.scope, Options(attribute, **options))
        return collocations.collocates(counted, self.matches, left, right, min_count).table

    def distribution(self, key: str = "document") -> pl.DataFrame:
        """The hits over a metadata field, as counts and as rates."""
        return distribution(Counted(self.snapshot, self.scope, Options()), self.matches, key).table

    def changes(self, values: Mapping[str, str]) -> pl.DataFrame:
        """What a correction would change: document, sid, tid, word, attribute, old, new."""
        catalogue, positions, tables = Catalogue.of(self.snapshot), self.edited_positions(), []
        for name, value in values.items():
            check_values(catalogue.field_name(name), pl.Series([value]))
            old = catalogue.field(name).texts(positions)
            at = positions[(old != value).to_numpy()]
            tables.append(
                address_table(self.snapshot, at).with_columns(
                    word=catalogue.field("word").texts(at),
                    attribute=pl.lit(catalogue.field_name(name)),
                    old=old.filter(old != value),
                    new=pl.lit(value),
                )
            )
        return pl.concat(tables)

    def sort(self, *keys: str, attribute: str = "word", ignore_case: bool = True) -> Hits:
        """Keys are `L1`, `R2`, `hit`, `R1:pos`, `document` or a metadata name."""
        parsed = [SortKey.parse(key, attribute) for key in keys]
        return self[concordance.sort_order(self.snapshot, self.matches, parsed, ignore_case)]

    def sample(self, size: int, seed: int = 0) -> Hits:
        """A random choice, in the present order. The same seed gives the same one."""
        if size < 0 or seed < 0:
            raise QueryError("a sample's size and seed cannot be negative")
        chosen = np.random.default_rng(seed).choice(len(self), min(size, len(self)), replace=False)
        # Chosen among the hits in corpus order, so that sorting them first changes nothing.
        return self[np.sort(np.argsort(self.starts, kind="stable")[chosen])]

    def near(
        self,
        query: str,
        left: int = 5,
        right: int = 5,
        present: bool = True,
        progress: Progress | None = None,
    ) -> Hits:
        """The hits that have a word, phrase or query in their context, or those that do not."""
        if not (0 <= left <= 10_000 and 0 <= right <= 10_000):
            raise QueryError("a context reaches from 0 to 10,000 tokens")
        others = search(self.snapshot, query, progress=progress, include_excluded=True).matches
        found = concordance.near(self.snapshot, self.matches, others, left, right)
        return self[np.flatnonzero(found == present)]

    def frequencies(self, attribute: str = "word", ignore_case: bool = False) -> pl.DataFrame:
        """Count the hits by an attribute, by `document` or by metadata; most frequent first."""
        ids, values = self._groups(attribute, ignore_case)
        counts = counting.count_ids(ids, len(values))
        return counting.count_table(values, attribute, counts)

    def having(self, attribute: str, value: str, ignore_case: bool = False) -> Hits:
        """The hits that one row of `frequencies` counted."""
        ids, values = self._groups(attribute, ignore_case)
        return self[np.flatnonzero((values == value).to_numpy().take(ids))]

    def _groups(self, attribute: str, ignore_case: bool) -> tuple[Ints, pl.Series]:
        catalogue = Catalogue.of(self.snapshot)
        field: Field = catalogue.field(attribute)
        per_token = not isinstance(field, RunField)
        field = catalogue.lower_case(attribute) if ignore_case else field
        return concordance.groups(field, self.matches, per_token)

    def lines(
        self, context: int = 8, attribute: str = "word", sentences: bool = False
    ) -> pl.DataFrame:
        """The concordance: document, sid, tid, start, end, left, hit, right."""
        field = Catalogue.of(self.snapshot).field(attribute)
        starts, ends = self.starts.astype(np.int64), self.ends.astype(np.int64)
        lows, highs = concordance.limits_of(self.snapshot, self.matches, sentences)
        if not sentences:
            context = min(max(context, 0), len(self.snapshot))
            lows, highs = np.maximum(starts - context, lows), np.minimum(ends + context, highs)
        return address_table(self.snapshot, starts).with_columns(
            start=starts,
            end=ends,
            left=concordance.spell(field, lows, starts),
            hit=concordance.spell(field, starts, ends),
            right=concordance.spell(field, ends, highs),
        )

    def line_batches(
        self, context: int = 8, sentences: bool = False, progress: Progress | None = None
    ) -> Iterator[pl.DataFrame]:
        """`lines`, a piece at a time."""
        for first in range(0, max(len(self), 1), _LINES_AT_ONCE):
            if progress:
                progress.report(first, len(self))
            yield self[first : first + _LINES_AT_ONCE].lines(context, sentences=sentences)

    def export(
        self,
        path: str | Path,
        context: int = 8,
        sentences: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """Write the concordance as `.csv` or `.xlsx`."""
        batches = self.line_batches(context, sentences, progress)
        export_table(self.snapshot, batches, len(self), Path(path))
