"""Getting the hidden panes, and the corpus's indexes, ready before they are first wanted."""

import gc
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from PySide6.QtCore import QObject, QTimer

from postil.progress import Progress
from postil_gui.state.session import Session
from postil_gui.widgets.deferred import Deferred

# A larger corpus is warmed only once the user turns to searching: browsing should stay light.
_ALWAYS = 20_000_000
_DELAY_MS = 300
# One correction is mostly followed by another, which would undo the work.
_DELAY_AFTER_EDIT_MS = 2000
_BETWEEN_STEPS_MS = 15
# Loading these on the UI thread, at the first click, would stall it.
_WITHOUT_QT = (
    "postil.hits",
    "postil.editing.reviewer",
    "postil.checks.findings",
    "postil.analysis.ngrams",
    "postil.analysis.overview",
    "postil.analysis.profile",
    "postil.exporting.output",
)
# Never in a worker: PySide can crash if a Qt class is made while Qt is painting.
_WITH_QT = (
    "concordance.table",
    "concordance.steps",
    "concordance.pane",
    "review.queue",
    "review.pane",
    "review.correction",
    "statistics.charts",
    "statistics.pages",
    "statistics.pane",
)


class Warming(QObject):
    def __init__(self, session: Session, panes: list[Deferred[Any]]) -> None:
        super().__init__(session)
        self._session = session
        self._unbuilt: list[Callable[[], object]] = [
            *(partial(import_module, f"postil_gui.{name}") for name in _WITH_QT),
            *(step for pane in panes for step in pane.steps()),
        ]
        self._warmed: tuple[int, int] | None = None
        self._has_imported = False
        # Whether a corpus is loaded before the user turns to searching.
        self.is_automatic = True
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._prepare)
        self._building = QTimer(self, singleShot=True, interval=_BETWEEN_STEPS_MS)
        self._building.timeout.connect(self._build_next)
        session.snapshot_changed.connect(self._wait)

    def warm(self) -> None:
        opened = self._session.current
        if opened is not None and self._warmed != (id(opened), opened.snapshot.revision):
            self._warmed = (id(opened), opened.snapshot.revision)
            self._session.tasks.read(self, opened.corpus.warm, failed=lambda _: None)

    def _wait(self) -> None:
        is_edit = self._warmed is not None and self._warmed[0] == id(self._session.current)
        self._soon.start(_DELAY_AFTER_EDIT_MS if is_edit else _DELAY_MS)

    def _prepare(self) -> None:
        if self._has_imported:
            if self.is_automatic and len(self._session.snapshot or ()) <= _ALWAYS:
                self.warm()
        else:
            self._session.tasks.read("modules", _import_modules, self._settle)

    def _settle(self, _: None) -> None:
        """The modules are there for good, and a search of them for garbage would be a stall."""
        gc.freeze()
        self._has_imported = True
        self._prepare()
        self._building.start()

    def _build_next(self) -> None:
        if self._unbuilt and not self._session.tasks.closed:
            self._unbuilt.pop(0)()
            self._building.start()


def _import_modules(progress: Progress) -> None:
    for module in _WITHOUT_QT:
        progress.check()
        import_module(module)
