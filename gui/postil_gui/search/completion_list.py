"""The list of completions that drops from the search box."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCompleter, QHeaderView, QLineEdit, QTreeView

from postil_gui.widgets.basics import named
from postil_gui.widgets.in_engine import visible
lazy from postil.query.completion import Completion

_WIDTH = 300


class CompletionList(QCompleter):
    taken = Signal(object)

    def __init__(self, box: QLineEdit) -> None:
        super().__init__(box)
        self._box = box
        self._offered: list[Completion] = []
        self._model = QStandardItemModel(0, 2, self)
        self.list = named(QTreeView(headerHidden=True, rootIsDecorated=False), "Completions")
        self.setModel(self._model)
        self.setPopup(self.list)
        self.setWidget(box)
        self.setMaxVisibleItems(10)
        self.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.activated[QModelIndex].connect(self._take)  # type: ignore[index]

    def offer(self, completions: list[Completion]) -> None:
        self._offered = completions
        self._model.setRowCount(0)
        for each in completions:
            count = QStandardItem("" if each.count is None else f"{each.count:,}")
            count.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            count.setForeground(self._box.palette().placeholderText())
            self._model.appendRow([QStandardItem(visible(each.label)), count])
        if not completions:
            self.list.hide()
            return
        place = self._box.rect()
        place.setLeft(max(min(self._box.cursorRect().left() - 20, place.width() - _WIDTH), 0))
        place.setWidth(_WIDTH)
        self.complete(place)
        # Nothing is chosen until the user chooses, so that Enter searches for what was typed.
        self.list.selectionModel().clear()

    def take(self, or_first: bool) -> bool:
        """Take the chosen completion. Returns whether there was one to take."""
        chosen = self.list.selectionModel().selectedIndexes()
        if not self.list.isVisible() or not (chosen or or_first):
            return False
        self._take(chosen[0] if chosen else self._model.index(0, 0))
        return True

    def _take(self, index: QModelIndex) -> None:
        self.list.hide()
        self.taken.emit(self._offered[index.row()])
