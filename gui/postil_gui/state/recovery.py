"""Going on after the engine has died: saying so, and opening the corpora in a new one."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from postil.errors import PostilError
from postil_gui.engine.corpus import HeldCorpus, Update, open_corpus
from postil_gui.engine.messages import EngineStopped
from postil_gui.state.session import OpenCorpus, Session

# If it dies so often with no calm moment between, merely showing the corpora is the cause.
_MOST_DEATHS = 5
_STOPPED = "The part of Postil that reads and counts stopped, perhaps for lack of memory"
_NOTHING_LOST = "Every change that was confirmed is stored."


class Recovery(QObject):
    told = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._deaths = session, 0
        self._unfinished: dict[str, None] = {}
        # Panes ask for their work again from timers of their own, which run before this one.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._end_if_calm)
        session.tasks.interrupted.connect(self._recover)
        session.tasks.changed.connect(lambda: self._soon.start() if self._deaths else None)

    def _recover(self, unfinished: list[str]) -> None:
        session = self._session
        self._deaths += 1
        self._unfinished |= dict.fromkeys(label[0].lower() + label[1:] for label in unfinished)
        for opened in session.corpora:
            opened.is_held = False
        if self._deaths >= _MOST_DEATHS:
            for opened in list(session.corpora):
                session.close(opened)
            self.told.emit(
                f"{_STOPPED}, again and again, so the corpus was closed. {_NOTHING_LOST}"
            )
            return
        during = " and ".join(self._unfinished)
        during = during and f" It was in the middle of {during}."
        self.told.emit(f"{_STOPPED}, and was started again. {_NOTHING_LOST}{during}")
        self._soon.start()
        for opened in session.corpora:
            work = partial(open_corpus, opened.file.path, False)
            session.tasks.write(work, partial(self._take, opened), partial(self._fail, opened))

    def _take(self, opened: OpenCorpus, found: tuple[HeldCorpus, Update]) -> None:
        opened.file, opened.is_held = found[0], True
        self._session.adopt(opened, found[1])

    def _fail(self, opened: OpenCorpus, error: PostilError) -> None:
        if opened in self._session.corpora and not isinstance(error, EngineStopped):
            self._session.close(opened)
            self._session.tasks.report(error)

    def _end_if_calm(self) -> None:
        if not self._session.tasks.running:
            self._deaths, self._unfinished = 0, {}
            self._session.tasks.suspended.clear()
