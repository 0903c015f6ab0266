"""The start of a file as it would be imported, in which the user gives the columns their roles."""

from collections.abc import Sequence
from itertools import islice

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QPlainTextEdit,
    QStackedWidget,
    QTableWidget,
    QTableWidgetItem,
)

from postil.formats.headers import DOCUMENT, TEXT
from postil.importing.plan import FilePlan
from postil_gui.widgets.basics import named
from postil_gui.widgets.in_engine import visible

_TOKEN_ROLES = "word lemma pos xpos feats head deprel ner document sid tid".split()
_SKIP = "(leave out)"


class ImportPreview(QStackedWidget):
    roles_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes: list[QComboBox] = []
        self.text = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "The file's start")
        self.table = table = named(QTableWidget(), "The file's first rows")
        table.verticalHeader().hide()
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setTabKeyNavigation(False)
        table.setWordWrap(False)
        table.horizontalHeader().setStretchLastSection(True)
        self.addWidget(self.text)
        self.addWidget(table)

    def roles(self) -> tuple[str, ...]:
        return tuple(box.currentText().strip().replace(_SKIP, "-") or "-" for box in self.boxes)

    def show_plan(self, plan: FilePlan, roles: tuple[str, ...] | None) -> None:
        """`roles` are those that the user has given already."""
        self.boxes, guess = [], plan.columns
        self.text.setPlainText(plan.preview.text)
        self.setCurrentWidget(self.table if guess or plan.preview.attributes else self.text)
        if guess is None:
            self._fill(len(plan.preview.attributes), plan.preview.attributes, plan.preview.rows)
            return
        self._fill(len(guess.columns), guess.header, [[], *guess.rows])
        for column, role in enumerate(roles or guess.columns):
            offered = _TOKEN_ROLES
            if TEXT in guess.columns:
                offered = [TEXT, DOCUMENT, *guess.header[column : column + 1]]
            box = named(QComboBox(editable=True), f"Role of column {column + 1}")
            box.addItems([*dict.fromkeys(offered), _SKIP])
            box.setCurrentText(_SKIP if role == "-" else role)
            box.currentTextChanged.connect(self.roles_changed)
            self.table.setCellWidget(0, column, box)
            self.table.setColumnWidth(column, 340 if role == TEXT else 122)
            self.boxes.append(box)

    def _fill(self, width: int, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        table = self.table
        table.setRowCount(0)
        table.setColumnCount(width)
        table.setRowCount(len(rows))
        table.setHorizontalHeaderLabels([visible(each) for each in header])
        table.horizontalHeader().setVisible(bool(header))
        for number, cells in enumerate(rows):
            for column, cell in enumerate(islice(cells, width)):
                table.setItem(number, column, QTableWidgetItem(visible(cell)))
