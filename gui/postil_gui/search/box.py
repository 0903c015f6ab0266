"""The search box, with completion."""

from functools import cached_property

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from postil.progress import Progress
from postil.storage.layers import EXCLUDED
from postil.view import flagged
from postil_gui.state.session import Session
from postil_gui.theme import icon
from postil_gui.widgets.text_runs import utf16_length
lazy from postil.query.completion import Completion, complete
lazy from postil_gui.search.offers import Offers


class SearchBox(QLineEdit):
    submitted = Signal()
    focused = Signal()
    history_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(clearButtonEnabled=True, maxLength=100_000)
        self.setAccessibleName("Search")
        self._session = session
        self.setPlaceholderText(
            'Search for a word, a phrase, colo*r, or [pos="ADJ"] [lemma="word"]'
        )
        self.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.textEdited.connect(self._complete)

    def point_at(self, column: int) -> None:
        """Select the word at a column of the text."""
        text = self.text()
        word = text[column - 1 :].partition(" ")[0].partition("=")[0] or " "
        self.setFocus()
        self.setCursorPosition(utf16_length(text[: column - 1]))
        self.cursorForward(True, utf16_length(word))

    @cached_property
    def offers(self) -> Offers:
        offers = Offers(self)
        offers.taken.connect(self._accept)
        return offers

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not self.offers.take(or_first=False):
                self.dismiss_offers()
                self.submitted.emit()
        elif event.key() == Qt.Key.Key_Down and not self.offers.list.isVisible():
            self.history_wanted.emit()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab takes a completion, while there are any."""
        return (forward and self.offers.take(or_first=True)) or super().focusNextPrevChild(forward)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focused.emit()

    def dismiss_offers(self) -> None:
        self._session.tasks.drop(self)
        self.offers.list.hide()

    def _typed(self) -> str:
        return (
            self.text()
            .encode("utf-16-le")[: 2 * self.cursorPosition()]
            .decode("utf-16-le", "ignore")
        )

    def _complete(self) -> None:
        snapshot, typed = self._session.snapshot, self._typed()
        if snapshot is None or len(typed) > 2000:
            return

        include = self._session.include_excluded

        def work(_: Progress) -> list[Completion]:
            return complete(snapshot, typed, None if include else flagged(snapshot, EXCLUDED))

        self._session.tasks.read(
            self, work, lambda found: self.offers.offer(found if self.hasFocus() else [])
        )

    def _accept(self, completion: Completion) -> None:
        typed = self._typed()
        rest = self.text()[len(typed) :]
        if completion.text.endswith('"') and completion.count is not None:
            rest = rest.removeprefix('"')
        start = typed[: len(typed) - completion.replaces] + completion.text
        self.dismiss_offers()
        self.setText(start + rest)
        self.setCursorPosition(utf16_length(start))
        if completion.text.endswith('="'):
            self._complete()
