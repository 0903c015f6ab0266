"""What one search knows of the corpus: its conditions, its regions, and where matches must stop."""

import numpy as np

from postil.arrays import Bools, Ints, chained, changes, distinct
from postil.caches import Cache
from postil.progress import Progress
from postil.query.engine.catalogue import DOCUMENT, Catalogue
from postil.query.engine.conditions import Filter, prepare
from postil.query.engine.fields import Field, RunField, code_texts
from postil.query.engine.regions import levels_of
from postil.query.syntax import limits, tree
from postil.spans import Spans
from postil.storage.regions import SENTENCE
from postil.storage.snapshot import Snapshot

# What a call to NumPy costs, in token tests.
_CALL = 2_000


class Context:
    def __init__(self, snapshot: Snapshot, progress: Progress) -> None:
        self.snapshot = snapshot
        self.length = len(snapshot)
        self.progress = progress
        self.catalogue = Catalogue.of(snapshot)
        self._cache = Cache()
        self._steps_left = max(limits.STEPS_AT_LEAST, limits.STEPS_PER_TOKEN * self.length)

    def spend(self, steps: int) -> None:
        self.progress.check()
        self._steps_left -= steps + _CALL
        if self._steps_left < 0:
            raise limits.too_wide()

    def filter(self, condition: tree.Condition) -> Filter:
        return self._cache.get(
            condition, lambda: prepare(condition, self.catalogue.field, self.length, self.progress)
        )

    def levels(self, region: tree.Region) -> list[Spans]:
        """The regions that meet the condition, in groups within which none overlap."""
        return self._cache.get(region, lambda: self._levels(region))

    def _levels(self, region: tree.Region) -> list[Spans]:
        catalogue = self.catalogue
        regions = catalogue.regions(region.name, region.column)
        everything = Spans(regions.starts, regions.ends)
        if region.condition == tree.ANYTHING and len(regions.levels) == 1:
            return [everything]
        count = len(regions.starts)

        def metadata(name: str, column: int | None) -> Field:
            """A field in which each region stands for one token."""
            key = catalogue.region_key(region.name, name, column)
            return catalogue.cache.get(
                (regions, key),
                lambda: RunField(np.arange(count + 1), *code_texts(regions.values(key))),
            )

        passed = prepare(region.condition, metadata, count, self.progress).test(np.arange(count))
        return [everything.pick(level[passed[level]]) for level in regions.levels]

    def outermost(self, region: tree.Region) -> Spans:
        """The tokens of the regions. Those that overlap become one range."""
        levels = self.levels(region)
        return levels[0] if len(levels) == 1 else Spans.covering(*_in_order(levels))

    def edges(self, edge: tree.Edge) -> Ints:
        found = [level.starts if edge.opens else level.ends for level in self.levels(edge.region)]
        return found[0] if len(found) == 1 else distinct(*found)

    def edge_mask(self, edge: tree.Edge) -> Bools:
        plain = edge.region.condition == tree.ANYTHING
        cache = self.catalogue.cache if plain else self._cache
        return cache.get(edge, lambda: self.gap_mask(self.edges(edge)))

    def gap_mask(self, *gaps: Ints, base: Bools | None = None) -> Bools:
        mask = np.zeros(self.length + 1, bool) if base is None else base.copy()
        for some in gaps:
            mask[some] = True
        return mask

    def breaks(self, region: str) -> Bools:
        """The gaps between documents, or between sentences."""

        def make() -> Bools:
            if region == SENTENCE:
                return self.gap_mask(self.snapshot.sentence_starts.whole(), np.array([-1]))
            return self.gap_mask(self.snapshot.documents.token_bounds)

        return self.snapshot.sentence_starts.derived.get(("breaks", region), make)

    def allowed(self, within: tuple[tree.Region, ...], scope: Spans | None) -> list[Spans | None]:
        """Where matches may lie, or None for anywhere. There are several if regions overlap."""
        choices = [scope]
        for region in within:
            name = self.catalogue.region_name(region.name, region.column)
            if name not in (SENTENCE, DOCUMENT) or region.condition != tree.ANYTHING:
                levels = _widest(self.levels(region))
                choices = [s if some is None else some & s for some in choices for s in levels]
        return choices

    def barriers(self, within: tuple[tree.Region, ...], allowed: Spans | None) -> Bools:
        """The gaps that no match may cross."""
        names = [self.catalogue.region_name(region.name) for region in within]
        breaks = self.breaks(SENTENCE if SENTENCE in names else DOCUMENT)
        if allowed is None or (breaks[allowed.starts].all() and breaks[allowed.ends].all()):
            return breaks
        return self.gap_mask(allowed.starts, allowed.ends, base=breaks)

    def barriers_around(self, barriers: Bools, region: tree.Region, depth: int) -> Bools:
        """The barriers, with the edges of some regions added."""
        level = self.levels(region)[depth]
        # The array is kept in the value, so that its id cannot be reused.
        return self._cache.get(
            (id(barriers), region, depth),
            lambda: (self.gap_mask(level.starts, level.ends, base=barriers), barriers),
        )[0]


def _in_order(levels: list[Spans]) -> tuple[Ints, Ints]:
    starts, ends = chained(*(each.starts for each in levels)), chained(*(e.ends for e in levels))
    order = np.lexsort((-ends, starts))
    return starts[order], ends[order]


def _widest(levels: list[Spans]) -> list[Spans]:
    """The regions that lie inside no other, again in groups within which none overlap."""
    if len(levels) == 1:
        return levels
    starts, ends = _in_order(levels)
    kept = changes(np.maximum.accumulate(ends))
    starts, ends = starts[kept], ends[kept]
    return [Spans(starts[level], ends[level]) for level in levels_of(starts, ends)]
