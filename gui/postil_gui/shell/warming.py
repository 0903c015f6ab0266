"""Getting a corpus ready for searches in the background, before the first one is made."""

import gc
from importlib import import_module

from PySide6.QtCore import QObject, QTimer

from postil.progress import Progress
from postil_gui.state.session import Session

# A larger corpus is warmed only once the user turns to searching: browsing should stay light.
_ALWAYS = 20_000_000
_DELAY_MS = 300
# Loading these on the UI thread, at the first click, would stall it.
_SOON_WANTED = (
    "postil.hits",
    "postil.review.reviewer",
    "postil_gui.concordance.pane",
    "postil_gui.review.pane",
    "postil_gui.statistics.pane",
)


class Warming(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._warmed: object = None
        self._has_imported = False
        self._soon = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._soon.timeout.connect(self._warm_if_small)
        session.snapshot_changed.connect(self._soon.start)

    def warm(self) -> None:
        opened = self._session.current
        if opened is None or self._warmed == (id(opened), opened.snapshot.revision):
            return
        self._warmed = (id(opened), opened.snapshot.revision)

        def work(progress: Progress) -> None:
            opened.corpus.warm(progress)
            for module in _SOON_WANTED:
                progress.check()
                import_module(module)

        self._session.tasks.read(self, work, self._settle, lambda _: None)

    def _settle(self, _: None) -> None:
        """The modules are there for good, and a search of them for garbage would be a stall."""
        if not self._has_imported:
            self._has_imported = True
            gc.freeze()

    def _warm_if_small(self) -> None:
        if len(self._session.snapshot or ()) <= _ALWAYS:
            self.warm()
