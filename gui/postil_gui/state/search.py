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
from postil.storage.snapshot import Snapshot
from postil_gui.state.session import OpenCorpus, Session
lazy from postil.hits import Hits
lazy from postil.query.concordance import SortKey


class Request(NamedTuple):
    """A way to find hits: a typed search, or the examples behind a number."""

    label: str
    find: Callable[[Snapshot, Progress], Hits]
    is_link: bool = False


class Step(NamedTuple):
    label: str
    apply: Callable[[Hits, Progress], Hits]
    sort_keys: tuple[str, ...] = ()


class Result(NamedTuple):
    """`ordered` holds the same hits as `hits`, but always in corpus order."""

    found: Hits
    ordered: Hits
    hits: Hits
    sort_keys: tuple[SortKey, ...]
    documents: int
    # What the hits can be sorted or counted by, besides the attributes.
    metadata: list[str]

    @property
    def per_million(self) -> float:
        searched = len(self.hits.snapshot if self.hits.scope is None else self.hits.scope)
        return len(self.hits) * 1e6 / max(searched, 1)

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
        self.steps: tuple[Step, ...] = ()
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
            result.ordered if now is result.hits.snapshot else request.find(now, progress)
        )

    def search(self, request: Request, done: Callable[[], object] | None = None) -> None:
        def announce() -> None:
            self.started.emit()
            if done:
                done()

        self._run(request, tuple(step for step in self.steps if step.sort_keys), None, announce)

    def add(self, step: Step) -> None:
        """A sort takes the place of the one before it."""
        kept = (old for old in self.steps if not (old.sort_keys and step.sort_keys))
        self.set_steps((*kept, step))

    def set_steps(self, steps: tuple[Step, ...]) -> None:
        if self.request:
            self._run(self.request, steps, self.current.found if self.current else None)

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
        steps: tuple[Step, ...],
        known: Hits | None,
        done: Callable[[], object] | None = None,
    ) -> None:
        snapshot = self._session.snapshot
        if snapshot is None:
            return

        def work(progress: Progress) -> Result:
            found = ordered = request.find(snapshot, progress) if known is None else known
            # Sorting comes last whenever it was asked for: the result is the same, and cheaper.
            for step in steps:
                if not step.sort_keys:
                    ordered = step.apply(ordered, progress)
            sort = next((step for step in steps if step.sort_keys), None)
            keys = tuple(map(SortKey.parse, sort.sort_keys)) if sort else ()
            hits = sort.apply(ordered, progress) if sort else ordered
            bounds = snapshot.documents.token_bounds.astype(ordered.starts.dtype)
            documents = np.count_nonzero(np.diff(ordered.starts.searchsorted(bounds)))
            metadata = ["document", *(f"doc.{key}" for key in snapshot.documents.metadata_keys())]
            return Result(found, ordered, hits, keys, int(documents), metadata)

        def show(result: Result) -> None:
            self.request, self.steps, self.result = request, steps, result
            self.typed = self.typed if request.is_link else (request, result)
            self.changed.emit()
            if done:
                done()

        def fail(error: PostilError) -> None:
            if self.current is None:
                self.clear()
            self.refused.emit(error)

        self._session.tasks.read(self, work, show, fail, "Searching")
