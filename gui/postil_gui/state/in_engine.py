"""Finding the rows and the hits that several panes show."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from postil.arrays import Ints, distinct, expand
from postil.progress import Progress
from postil.query.rows import Sorting, TokenRows, select_rows
from postil.query.scopes import Excerpt
from postil.spans import Spans
from postil_gui.engine.corpus import Revision
from postil_gui.engine.messages import Held
from postil_gui.state.place import Place, Span
lazy from postil.hits import Hits
lazy from postil.query.scopes import resolve
lazy from postil.search import Search, Steps, narrow, sort_of
lazy from postil.view import View

# Given a whole corpus, it gives hits in corpus order.
type Finder = Callable[[View, Progress], Hits]
# Part of a corpus: as the store names it, or as the hits that cover it.
type Where = str | Excerpt | Spans | Finder | None
# A hit that starts this many hits before a range may still reach into it.
_LOOK_BACK = 50


def narrowed(whole: View, where: Where, progress: Progress) -> View:
    if callable(where):
        return whole.with_scope(where(whole, progress).spans())
    return whole.with_scope(resolve(whole.snapshot, where))


def find_typed(search: Search, where: Where, whole: View, progress: Progress) -> Hits:
    return search.find(narrowed(whole, where, progress), progress)


def find_again(
    find: Finder, steps: Steps, known: Result | None, whole: View, progress: Progress
) -> Hits:
    """The hits after their steps, from `known` if that is still good for this view."""
    if known is not None and known.ordered.view.is_like(whole):
        return known.ordered
    return narrow(find(whole, progress), steps, progress)[0]


def sentence_outside(
    revision: Revision, scope: Excerpt, position: int, _: Progress
) -> tuple[int, int] | None:
    """The index and number of a token's sentence, unless the scope holds the token."""
    view = revision.view(scope)
    if view.spans.holds(np.array([position]))[0]:
        return None
    sentence = view.snapshot.sentence_of(position)
    return sentence, view.snapshot.sids.at(sentence)


def _numbers(ranges: list[range]) -> Ints:
    return expand(*np.array([[part.start, part.stop] for part in ranges]).T)


class Matches(Held):
    """Stretches in corpus order, which the text marks and steps through."""

    def __init__(self, revision: Revision, starts: Ints, ends: Ints | None = None) -> None:
        """With no `ends`, each is one token."""
        self.revision, self.match_count = revision, len(starts)
        self._starts, self._ends = starts, ends

    def overlapping(self, span: tuple[int, int], _: Progress) -> list[tuple[int, int]]:
        first, last = map(self._before, span)
        found = map(self._span, range(max(first - _LOOK_BACK, 0), last))
        return [(start, end) for start, end in found if end > span[0]]

    def beside(self, selection: tuple[int, int], direction: int, _: Progress) -> Span:
        """The next or the previous one, going round at the ends."""
        start, end = selection
        at = self._before(start + (direction > 0 and end > start)) - (direction < 0)
        return Span(self.revision.number, *self._span(at % self.match_count))

    def number_at(self, position: int, _: Progress) -> int | None:
        at = self._before(position)
        return at + 1 if at < self.match_count and self._starts[at] == position else None

    def _before(self, position: int) -> int:
        return int(self._starts.searchsorted(self._starts.dtype.type(position)))

    def _span(self, at: int) -> tuple[int, int]:
        start = int(self._starts[at])
        return start, start + 1 if self._ends is None else int(self._ends[at])


class Location(NamedTuple):
    """A position's row, if it has one; and how many of the filter's matches come before it."""

    position: int
    row: int | None
    matches_before: int


class Rows(Matches):
    """The rows of the grid. Its matches are those of the filters."""

    def __init__(
        self,
        revision: Revision,
        place: Place,
        sorting: Sorting | None,
        selected: int,
        progress: Progress,
    ) -> None:
        self._rows = rows = select_rows(
            revision.view(place.scope), place.filters, sorting, progress
        )
        super().__init__(revision, np.zeros(0, int) if rows.matches is None else rows.matches)
        self.total, self.in_scope = len(rows), len(rows.scope)
        self.is_filtered, self.is_sorted = rows.matches is not None, rows.ordered is not None
        self.selected = self.locate(selected, progress)

    @property
    def tokens(self) -> TokenRows:
        return self._rows

    def span_at(self, row: int, _: Progress) -> Span:
        position = int(self._rows.positions(np.array([row]))[0])
        return Span(self.revision.number, position, position + 1)

    def locate(self, position: int, _: Progress) -> Location:
        return Location(position, self._rows.row_of(position), self._before(position))

    def positions(self, ranges: list[range], _: Progress) -> Ints:
        return distinct(self._rows.positions(_numbers(ranges)))


class Result(Matches):
    """A search's hits, as found and after its steps."""

    def __init__(
        self,
        revision: Revision,
        include_excluded: bool,
        find: Finder,
        steps: Steps,
        known: Result | None,
        progress: Progress,
    ) -> None:
        whole = revision.view(None, include_excluded)
        self._found: Hits = (
            known._found if known and known.ordered.view.is_like(whole) else find(whole, progress)
        )
        ordered, self.steps = narrow(self._found, steps, progress)
        super().__init__(revision, ordered.starts, ordered.ends)
        # Sorting comes last whenever it was asked for: the result is the same, and cheaper.
        sort = sort_of(steps)
        self._ordered, self._hits = ordered, sort.apply(ordered, progress) if sort else ordered
        self.total, self.found = len(ordered), len(self._found)
        self.sampled_from = None if ordered.population is None else len(ordered.population)
        self.per_million = ordered.per_million
        self.searched = None if ordered.view.limits is None else len(ordered.view)
        documents, starts = whole.snapshot.documents, ordered.unsampled.starts
        bounds = documents.token_bounds.astype(starts.dtype)
        self.documents = int(np.count_nonzero(np.diff(starts.searchsorted(bounds))))
        # What the hits can be sorted or counted by.
        self.fields = revision.attributes + revision.derived_names(progress)
        self.metadata = ["document", *(f"doc.{key}" for key in documents.metadata_keys())]

    @property
    def hits(self) -> Hits:
        return self._hits

    @property
    def ordered(self) -> Hits:
        """The same hits, always in corpus order."""
        return self._ordered

    def span_at(self, row: int, _: Progress | None = None) -> Span:
        """What choosing a line selects: its `@` token, or else its hit."""
        starts, ends, targets = self._hits.matches
        if targets is not None and (target := int(targets[row])) >= 0:
            return Span(self.revision.number, target, target + 1)
        return Span(self.revision.number, int(starts[row]), int(ends[row]))

    def positions(self, ranges: list[range] | None, _: Progress) -> Ints:
        """The tokens that a correction of some lines, or of all, is meant for."""
        hits = self._ordered if ranges is None else self._hits[_numbers(ranges)]
        return distinct(hits.edited_positions())
