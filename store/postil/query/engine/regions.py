"""Regions as queries need them: in groups that do not overlap, with their fields at each token."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from postil.arrays import Ints, distinct, run_at
from postil.query.engine.fields import RunField, code_texts
from postil.spans import Spans
from postil.storage.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class RegionIndex:
    """The documents, or the regions of one name, in order of start and the longer first."""

    starts: Ints
    ends: Ints
    keys: Callable[[], list[str]]
    values: Callable[[str], pl.Series]

    @cached_property
    def levels(self) -> list[Ints]:
        return levels_of(self.starts, self.ends)

    def field(self, key: str, length: int) -> RunField:
        """At each token, the value of the region around it that starts last."""
        ids, values = code_texts(self.values(key))
        bounds = distinct(np.array([0, length]), self.starts, self.ends)
        innermost = np.full(len(bounds) - 1, -1)
        for level in self.levels:
            inside = Spans(self.starts[level], self.ends[level]).holds(bounds[:-1])
            around = level[run_at(self.starts[level], bounds[:-1][inside])]
            innermost[inside] = np.maximum(innermost[inside], around)
        return RunField(bounds, np.concatenate([ids, np.zeros(1, ids.dtype)])[innermost], values)


def documents(snapshot: Snapshot) -> RegionIndex:
    found = snapshot.documents

    def keys() -> list[str]:
        return list(dict.fromkeys([*found.metadata_keys(), "id", "name"]))

    def values(key: str) -> pl.Series:
        return pl.Series(found.metadata.get(key, found.names), dtype=pl.String)

    return RegionIndex(found.token_bounds[:-1], found.token_bounds[1:], keys, values)


def levels_of(starts: Ints, ends: Ints) -> list[Ints]:
    """The indexes of some sorted ranges, in groups within which none overlap."""

    def are_apart(level: Ints) -> bool:
        return bool((starts[level[1:]] >= ends[level[:-1]]).all())

    if (starts[1:] >= ends[:-1]).all():
        return [np.arange(len(starts))]
    depths = np.arange(len(starts)) - np.sort(ends).searchsorted(starts, side="right")
    levels: list[Ints] = [np.flatnonzero(depths == depth) for depth in distinct(depths)]
    if all(map(are_apart, levels)):
        return levels
    # Depth separates only ranges that nest. Otherwise each joins the group that was free first.
    reached: list[tuple[int, int]] = []
    for at, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        is_free = reached and reached[0][0] <= start
        depths[at] = depth = heapq.heappop(reached)[1] if is_free else len(reached)
        heapq.heappush(reached, (end, depth))
    return [np.flatnonzero(depths == depth) for depth in distinct(depths)]
