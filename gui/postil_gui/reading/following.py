"""Text that shows the session's selection, and whose own selection becomes the session's."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication

from postil.progress import Progress
from postil.text.prose import read_prose
from postil_gui.reading.document import Document, Paragraph, open_document
from postil_gui.reading.selecting import SelectableText
from postil_gui.state.session import Session


class FollowingText(SelectableText):
    """While it is hidden it reads nothing, and it catches up when it is shown."""

    document_changed = Signal()
    followed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session.tasks)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._session = session
        self._by_sentence = False
        self._shown_id: tuple[object, int] | None = None
        self._step = object()
        # Whether the selection has moved since the text last showed it.
        self.is_behind = True
        self.selected.connect(self._select)
        session.selection_changed.connect(self._notice)

    def set_by_sentence(self, by_sentence: bool) -> None:
        self._by_sentence = by_sentence
        self._follow()

    def copy(self) -> None:
        document, (start, end) = self.document, self.selection
        if document is None or start == end:
            return

        def work(_: Progress) -> str:
            inner = document.bounds[(document.bounds > start) & (document.bounds < end)] - start
            prose = read_prose(document.snapshot, start, end)
            pieces = prose.pieces()
            for offset in np.intersect1d(inner, prose.sentences).tolist():
                pieces[offset - 1] = pieces[offset - 1].rstrip(" \n") + "\n"
            return "".join(pieces).rstrip(" ")

        self._session.tasks.read("copy", work, QApplication.clipboard().setText, label="Copying")

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _select(self, start: int, end: int, continuing: bool) -> None:
        document = self.document
        if document and document.snapshot is self._session.snapshot:
            # A drag or a run of keys is one step for Back, together with the click that began it.
            self._step = self._step if continuing else object()
            self._session.select(start, end, self, step=self._step)

    def _notice(self, origin: object) -> None:
        """The session itself announces the selection after an edit, which should move nothing."""
        self.is_behind |= origin not in (self, self._session)
        self._follow()

    def _follow(self) -> None:
        snapshot, selection, tasks = (
            self._session.snapshot,
            self._session.selection,
            self._session.tasks,
        )
        tasks.drop(self)
        self.empty_text = "" if snapshot else "This corpus is empty. Drop files here to add them."
        if snapshot is None or selection is None:
            self.show_document(None, {})
            self.document_changed.emit()
            return
        if not self.isVisibleTo(self.window()):
            return
        (start, end), shown, by_sentence = selection, self.document, self._by_sentence
        around = start
        if shown is not None and shown.start <= start < shown.end:
            if (shown.snapshot, shown.by_sentence) == (snapshot, by_sentence):
                self._mark(start, end, self.is_behind)
                return
            around = start if self.is_behind else self.top_position()

        def show(opened: tuple[Document, dict[int, list[Paragraph]]]) -> None:
            id = (self._session.current, int(snapshot.documents.ids[opened[0].index]))
            same, was_in_view = id == self._shown_id, self.token_box(start) is not None
            self._shown_id = id
            self.show_document(*opened, keep_place=same)
            self.document_changed.emit()
            self._mark(start, end, self.is_behind or not same or (was_in_view and end > start))

        tasks.glance(self, lambda: open_document(snapshot, start, by_sentence, around), show)

    def _mark(self, start: int, end: int, reveal: bool) -> None:
        self.is_behind = False
        self.show_selection(start, end)
        if reveal:
            self.reveal(start)
        self.followed.emit()
