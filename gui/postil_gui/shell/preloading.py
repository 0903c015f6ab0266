"""Getting the hidden panes, and the corpus's indexes, ready before they are first wanted."""

import gc
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from PySide6.QtCore import QObject, QTimer

from postil_gui.engine.corpus import Change
from postil_gui.shell import in_engine
from postil_gui.state.session import Session
from postil_gui.widgets.deferred import Deferred

# A larger corpus is loaded only once the user turns to searching: browsing should stay light.
_ALWAYS = 20_000_000
# The first page is painted first. And one correction is mostly followed by another, after which
# the index would have to be made again.
_DELAY_MS, _DELAY_AFTER_EDIT_MS = 300, 2000
# Loaded one at a time, since all of a pane's at once would make a frame late.
_MODULES = (
    "concordance.table",
    "concordance.step_forms",
    "concordance.pane",
    "review.queue",
    "review.pane",
    "commands.correction_forms",
    "statistics.in_engine",
    "statistics.charts",
    "statistics.pages",
    "statistics.pane",
)


class Preloading(QObject):
    def __init__(self, session: Session, panes: list[Deferred[Any]]) -> None:
        super().__init__(session)
        self._session = session
        load = partial(in_engine.load_modules, in_engine.FOR_LATER)
        self._steps: list[Callable[[], object]] = [
            partial(session.tasks.read, "modules", load),
            *(partial(import_module, f"postil_gui.{name}") for name in _MODULES),
            *(step for pane in panes for step in pane.steps()),
            # All this is there for good, and a search of it for garbage would be a stall.
            gc.freeze,
        ]
        self._is_warm = False
        self._is_automatic = True
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._prepare)
        session.changed.connect(self._wait)
        # If memory ran out, loading the corpus unasked would only end the next engine too.
        session.tasks.interrupted.connect(lambda: setattr(self, "_is_automatic", False))

    def warm(self) -> None:
        revision = self._session.revision
        if revision is not None and not self._is_warm:
            self._is_warm = True
            self._session.tasks.read(self, partial(in_engine.warm, revision), failed=lambda _: None)

    def _wait(self, change: Change) -> None:
        if change.tokens:
            self._is_warm = False
            self._soon.start(_DELAY_MS if change.documents else _DELAY_AFTER_EDIT_MS)

    def _prepare(self) -> None:
        if self._is_automatic and len(self._session.revision or ()) <= _ALWAYS:
            self.warm()
        self._take_step()

    def _take_step(self) -> None:
        if self._steps and not self._session.tasks.closed:
            self._steps.pop(0)()
            QTimer.singleShot(1, self, self._take_step)
