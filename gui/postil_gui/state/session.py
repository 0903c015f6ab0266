"""The open corpora, and the one place in them that every pane shows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from postil.corpus import Corpus
from postil.errors import BusyError, PostilError
from postil.progress import Progress
from postil.query.syntax.filters import ColumnFilter
from postil.storage.snapshot import Snapshot
from postil_gui.state.place import Place, Scope, Selection
from postil_gui.tasks import Tasks

_HISTORY = 200
_WATCH_MS = 1500


@dataclass(eq=False)
class OpenCorpus:
    corpus: Corpus
    snapshot: Snapshot
    read_only: bool
    place: Place
    # What was last said to be wrong with the file, so that it is not said again and again.
    fault: str = ""

    @property
    def name(self) -> str:
        return self.corpus.path.stem

    def close(self) -> None:
        """Freeing gigabytes in one go would hold Python's lock, so the arrays go one by one."""
        self.corpus.close()
        for column in self.snapshot.columns.values():
            column.derived.clear()


class Session(QObject):
    """Panes change the place through this, and redraw from its signals."""

    corpora_changed = Signal()
    # Another corpus has become the current one, or the current one has changed.
    snapshot_changed = Signal()
    scope_changed = Signal()
    filters_changed = Signal()
    exclusion_changed = Signal()
    subcorpora_changed = Signal()
    # Carries the pane that made the selection, which need not move to show it.
    selection_changed = Signal(object)

    def __init__(self, tasks: Tasks, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.tasks = tasks
        self.corpora: list[OpenCorpus] = []
        self.current: OpenCorpus | None = None
        self._back: list[tuple[OpenCorpus, Place]] = []
        self._forward: list[tuple[OpenCorpus, Place]] = []
        self._last_step: object = None
        self.include_excluded = False
        tasks.stale.connect(self.refresh)
        # Another program may change a corpus while it is open here.
        watch = QTimer(self, interval=_WATCH_MS)
        watch.timeout.connect(lambda: None if tasks.running else self.refresh(quietly=True))
        watch.start()

    @property
    def snapshot(self) -> Snapshot | None:
        return self.current.snapshot if self.current else None

    @property
    def place(self) -> Place:
        return self.current.place if self.current else Place()

    @property
    def selection(self) -> tuple[int, int] | None:
        """The selected positions. If none are, an empty range at the place to show."""
        snapshot, selection = self.snapshot, self.place.selection
        if not snapshot:
            return None
        return (selection and selection.span(snapshot)) or (0, 0)

    @property
    def can_go_back(self) -> bool:
        return bool(self._back)

    @property
    def can_go_forward(self) -> bool:
        return bool(self._forward)

    def add(self, opened: OpenCorpus, show: bool = True) -> None:
        self.corpora.append(opened)
        self.corpora_changed.emit()
        if show or self.current is None:
            self.go(opened.place, corpus=opened)

    def close(self, opened: OpenCorpus) -> None:
        self.corpora.remove(opened)
        self._back = [step for step in self._back if step[0] is not opened]
        self._forward = [step for step in self._forward if step[0] is not opened]
        self.corpora_changed.emit()
        if opened is self.current:
            following = self.corpora[-1] if self.corpora else None
            self._show(following, following.place if following else Place(), None)
        self.tasks.retire(opened.close)

    def go(
        self,
        place: Place,
        origin: object = None,
        corpus: OpenCorpus | None = None,
        step: object = None,
    ) -> None:
        """Moves that follow each other with the same `step`, such as typing, are one for Back."""
        if self.current and (corpus or self.current, place) != (self.current, self.place):
            if step is None or step != self._last_step:
                self._back = [*self._back[-_HISTORY:], (self.current, self.place)]
            self._forward.clear()
        self._last_step = step
        self._show(corpus or self.current, place, origin)

    def back(self) -> None:
        self._travel(self._back, self._forward)

    def forward(self) -> None:
        self._travel(self._forward, self._back)

    def select(self, start: int, end: int, origin: object = None, step: object = None) -> None:
        """Select tokens. If they lie outside the tree's selection, that moves to take them in."""
        snapshot = self.snapshot
        if not snapshot:
            return
        place = replace(self.place, selection=Selection.at(snapshot, start, end))
        assert place.selection is not None
        if place.scope.documents and place.selection.document not in place.scope.documents:
            place = replace(place, scope=Scope.of_document(snapshot, snapshot.documents.of(start)))
        self.go(place, origin, step=step)
        if place.scope.sentences:
            self._follow_with_sentence(snapshot, place.scope, start)

    def set_include_excluded(self, include: bool) -> None:
        if include != self.include_excluded:
            self.include_excluded = include
            self.exclusion_changed.emit()

    def set_scope(self, scope: Scope) -> None:
        self.go(replace(self.place, scope=scope))

    def set_filters(self, filters: tuple[ColumnFilter, ...], step: object = None) -> None:
        self.go(replace(self.place, filters=tuple(each for each in filters if each)), step=step)

    def write[T](
        self,
        work: Callable[[Corpus, Progress], T],
        done: Callable[[T], object] | None = None,
        label: str = "Saving",
        corpus: OpenCorpus | None = None,
        failed: Callable[[PostilError], object] | None = None,
    ) -> None:
        """Change a corpus. The panes show the change before `done` is called."""
        opened = corpus or self.current
        if opened is None:
            return

        def run(progress: Progress) -> tuple[T, Snapshot]:
            return work(opened.corpus, progress), opened.corpus.file.snapshot()

        def finish(outcome: tuple[T, Snapshot]) -> None:
            self._adopt(opened, outcome[1])
            if done:
                done(outcome[0])

        self.tasks.write(run, finish, failed, label)

    def refresh(self, quietly: bool = False) -> None:
        def check(opened: OpenCorpus) -> None:
            self.tasks.read(
                ("refresh", opened),
                lambda _: opened.corpus.file.snapshot(),
                lambda snapshot: self._adopt(opened, snapshot),
                lambda error: tell(opened, error),
            )

        def tell(opened: OpenCorpus, error: PostilError) -> None:
            is_news = opened.fault != str(error) and not isinstance(error, BusyError)
            opened.fault = str(error)
            if opened in self.corpora and (is_news or not quietly):
                self.tasks.failed.emit(error)

        for opened in self.corpora:
            check(opened)

    def _adopt(self, opened: OpenCorpus, snapshot: Snapshot) -> None:
        shown = opened.snapshot
        is_news = snapshot.revision != shown.revision and snapshot.taken > shown.taken
        if not is_news or opened not in self.corpora:
            return
        opened.snapshot = snapshot
        moves = opened.corpus.file.moves.between(shown.revision, snapshot.revision)
        if moves and (selection := opened.place.selection):
            opened.place = replace(opened.place, selection=selection.moved(shown, snapshot, moves))
        opened.place = _still_there(opened.place, snapshot)
        self.corpora_changed.emit()
        if opened is self.current:
            self._announce(True, True, True, self)

    def _follow_with_sentence(self, snapshot: Snapshot, scope: Scope, position: int) -> None:
        def find(_: Progress) -> Scope:
            if scope.spans(snapshot).holds(np.array([position]))[0]:
                return scope
            return Scope.of_sentence(snapshot, snapshot.sentence_of(position))

        def follow(found: Scope) -> None:
            if self.snapshot is snapshot and self.place.scope == scope != found:
                self._show(self.current, replace(self.place, scope=found), self)

        self.tasks.read("follow", find, follow)

    def _travel(
        self, source: list[tuple[OpenCorpus, Place]], sink: list[tuple[OpenCorpus, Place]]
    ) -> None:
        if source and self.current:
            sink.append((self.current, self.place))
            opened, place = source.pop()
            self._last_step = None
            self._show(opened, _still_there(place, opened.snapshot), None)

    def _show(self, opened: OpenCorpus | None, place: Place, origin: object) -> None:
        switched, before = opened is not self.current, self.place
        self.current = opened
        if opened:
            opened.place = place
        scope, filters = place.scope != before.scope, place.filters != before.filters
        moved = place.selection != before.selection or not (scope or filters)
        self._announce(switched, switched or scope, switched or filters, origin, switched or moved)

    def _announce(
        self, snapshot: bool, scope: bool, filters: bool, origin: object, selection: bool = True
    ) -> None:
        if snapshot:
            self.snapshot_changed.emit()
        if scope:
            self.scope_changed.emit()
        if filters:
            self.filters_changed.emit()
        if selection:
            self.selection_changed.emit(origin)


def _still_there(place: Place, snapshot: Snapshot) -> Place:
    """Without a scope whose documents have gone, and with a renamed document's new name."""
    scope, ids = place.scope, snapshot.documents.ids
    wanted = [*scope.documents, *(id for id, _ in scope.sentences)]
    if not np.isin(wanted, ids).all():
        return replace(place, scope=Scope())
    if len(wanted) == 1 and scope.documents:
        return replace(place, scope=Scope.of_document(snapshot, int(ids.searchsorted(wanted[0]))))
    return place
