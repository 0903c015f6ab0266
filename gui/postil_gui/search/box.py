"""The search box, with completion."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCompleter, QHeaderView, QLineEdit, QTreeView

from postil.progress import Progress
from postil_gui.state.session import Session
from postil_gui.theme import icon
from postil_gui.widgets.basics import visible
from postil_gui.widgets.text_runs import utf16_length

if TYPE_CHECKING:
    from postil.query.completion import Completion


class SearchBox(QLineEdit):
    submitted = Signal()
    focused = Signal()
    history_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(clearButtonEnabled=True, maxLength=100_000)
        self.setAccessibleName("Search")
        self._session = session
        self._offered: list[Completion] = []
        self.setPlaceholderText(
            'Search for a word, a phrase, colo*r, or [pos="ADJ"] [lemma="word"]'
        )
        self.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self._model = QStandardItemModel(0, 2, self)
        self.offers = QTreeView(headerHidden=True, rootIsDecorated=False, uniformRowHeights=True)
        self._completer = QCompleter(self._model, self, maxVisibleItems=10)
        self._completer.setPopup(self.offers)
        self._completer.setWidget(self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.offers.setAccessibleName("Completions")
        self.offers.header().setStretchLastSection(False)
        self.offers.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._completer.activated[QModelIndex].connect(self._accept)  # type: ignore[index]
        self.textEdited.connect(self._complete)

    def point_at(self, column: int) -> None:
        """Select the word at a column of the text."""
        text = self.text()
        word = text[column - 1 :].partition(" ")[0].partition("=")[0] or " "
        self.setFocus()
        self.setCursorPosition(utf16_length(text[: column - 1]))
        self.cursorForward(True, utf16_length(word))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, offering = event.key(), self.offers.isVisible()
        chosen = self.offers.selectionModel().selectedIndexes() if offering else []
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.dismiss_offers()
            if chosen:
                self._accept(chosen[0])
            else:
                self.submitted.emit()
        elif key == Qt.Key.Key_Down and not offering:
            self.history_wanted.emit()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab takes a completion, while there are any."""
        if not (forward and self.offers.isVisible()):
            return super().focusNextPrevChild(forward)
        chosen = self.offers.selectionModel().selectedIndexes()
        self._accept(chosen[0] if chosen else self._model.index(0, 0))
        return True

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focused.emit()

    def dismiss_offers(self) -> None:
        self._session.tasks.drop(self)
        self.offers.hide()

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

        def work(_: Progress) -> list[Completion]:
            from postil.query.completion import complete

            return complete(snapshot, typed)

        self._session.tasks.read(self, work, self._offer)

    def _offer(self, completions: list[Completion]) -> None:
        self._offered = completions
        self._model.setRowCount(0)
        for each in completions:
            count = QStandardItem("" if each.count is None else f"{each.count:,}")
            count.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            count.setForeground(self.palette().placeholderText())
            self._model.appendRow([QStandardItem(visible(each.label)), count])
        if not completions or not self.hasFocus():
            self.offers.hide()
            return
        place = self.rect()
        place.setLeft(max(min(self.cursorRect().left() - 20, self.width() - 300), 0))
        place.setWidth(300)
        self._completer.complete(place)
        # Nothing is chosen until the user chooses, so that Enter searches for what was typed.
        self.offers.selectionModel().clear()

    def _accept(self, index: QModelIndex) -> None:
        completion, typed = self._offered[index.row()], self._typed()
        rest = self.text()[len(typed) :]
        if completion.text.endswith('"') and completion.count is not None:
            rest = rest.removeprefix('"')
        start = typed[: len(typed) - completion.replaces] + completion.text
        self.dismiss_offers()
        self.setText(start + rest)
        self.setCursorPosition(utf16_length(start))
        if completion.text.endswith('="'):
            self._complete()
