"""The current search, and the steps that have narrowed or sorted its hits."""

# Without this, a named tuple reads its annotations at once, which would load the lazy imports.
from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from postil.arrays import Ints
from postil.errors import PostilError
from postil.progress import Progress
from postil.search import Sort, Step, Steps, narrow, narrowing, redrawn, sort_of
from postil.storage.snapshot import Snapshot
from postil.wording import quoted
from postil_gui.state.session import OpenCorpus, Session
lazy from postil.concordance.lines import SortKey
lazy from postil.hits import Hits


class Request(NamedTuple):
    """A way to find hits: a typed search, or the examples behind a number."""

    label: str
    find: Callable[[Snapshot, Progress], Hits]
    is_link: bool = False


class Result(NamedTuple):
    """`ordered` holds the same hits as `hits`, but always in corpus order."""

    found: Hits
    ordered: Hits
    hits: Hits
    steps: Steps
    sort_keys: tuple[SortKey, ...]
    # How many have a hit. For a sample, one of the hits that it was drawn from.
    documents: int
    # What the hits can be sorted or counted by, besides the attributes.
    metadata: list[str]

    def overlapping(self, start: int, end: int) -> tuple[Ints, Ints]:
        starts, ends = self.ordered.starts, self.ordered.ends
        low, high = starts.searchsorted([starts.dtype.type(start), starts.dtype.type(end)]).tolist()
        # A hit that begins earlier may reach in.
        low = max(low - 50, 0)
        reaching = ends[low:high] > start
        return starts[low:high][reaching], ends[low:high][reaching]


class SearchState(QObject):
    # A new search has been asked for, as against one that is run again after a change.
    started = Signal()
    changed = Signal()
    refused = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._corpus: OpenCorpus | None = None
        self.request: Request | None = None
        self.steps: Steps = ()
        self.result: Result | None = None
        # The last search that was typed. Following a link to examples does not replace it.
        self.typed: tuple[Request, Result] | None = None
        session.snapshot_changed.connect(self._follow_corpus)
        session.exclusion_changed.connect(self._follow_corpus)

    @property
    def current(self) -> Result | None:
        fresh = self.result is not None and self.result.hits.snapshot is self._session.snapshot
        return self.result if fresh else None

    def typed_hits(self) -> Callable[[Snapshot, Progress], Hits] | None:
        """Gives the hits of the last typed search in corpus order, found again if need be."""
        if self.typed is None:
            return None
        request, result = self.typed
        return lambda now, progress: (
            result.ordered
            if now is result.hits.snapshot
            else narrow(request.find(now, progress), result.steps, progress)[0]
        )

    def typed_label(self) -> str:
        """The last typed search, with the steps that narrow it."""
        if self.typed is None:
            return ""
        steps = "; ".join(step.label for step in narrowing(self.typed[1].steps))
        return quoted(self.typed[0].label) + (f" ({steps})" if steps else "")

    def search(
        self, request: Request, done: Callable[[], object] | None = None, steps: Steps | None = None
    ) -> None:
        """Unless steps are given, only the present sort is kept."""

        def announce() -> None:
            self.started.emit()
            if done:
                done()

        sorts = tuple(step for step in self.steps if isinstance(step, Sort))
        self._run(request, sorts if steps is None else steps, None, announce)

    def add(self, step: Step) -> None:
        """A sort takes the place of the one before it."""
        self.set_steps((*(narrowing(self.steps) if isinstance(step, Sort) else self.steps), step))

    def set_steps(self, steps: Steps) -> None:
        if self.request:
            known = self.current.found if self.current else None
            self._run(self.request, redrawn(steps, self.steps), known)

    def clear(self) -> None:
        self._session.tasks.drop(self)
        self.request, self.steps, self.result = None, (), None
        self.typed = None
        self.changed.emit()

    def _follow_corpus(self) -> None:
        if self._session.current is not self._corpus:
            self._corpus = self._session.current
            self.clear()
        elif self.request:
            self._run(self.request, self.steps, None)

    def _run(
        self,
        request: Request,
        steps: Steps,
        known: Hits | None,
        done: Callable[[], object] | None = None,
    ) -> None:
        snapshot = self._session.snapshot
        if snapshot is None:
            return

        def work(progress: Progress) -> Result:
            found = request.find(snapshot, progress) if known is None else known
            ordered, taken = narrow(found, steps, progress)
            # Sorting comes last whenever it was asked for: the result is the same, and cheaper.
            sort = sort_of(steps)
            keys = tuple(map(SortKey.parse, sort.keys)) if sort else ()
            hits = sort.apply(ordered, progress) if sort else ordered
            starts = ordered.unsampled.starts
            bounds = snapshot.documents.token_bounds.astype(starts.dtype)
            documents = np.count_nonzero(np.diff(starts.searchsorted(bounds)))
            metadata = ["document", *(f"doc.{key}" for key in snapshot.documents.metadata_keys())]
            return Result(found, ordered, hits, taken, keys, int(documents), metadata)

        def show(result: Result) -> None:
            self.request, self.steps, self.result = request, result.steps, result
            self.typed = self.typed if request.is_link else (request, result)
            self.changed.emit()
            if done:
                done()

        def fail(error: PostilError) -> None:
            if self.current is None:
                self.clear()
            self.refused.emit(error)

        self._session.tasks.read(self, work, show, fail, "Searching")
