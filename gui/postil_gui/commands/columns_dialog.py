"""A preview of a file whose columns had to be guessed, in which the user names them."""

from collections.abc import Callable
from itertools import islice

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from postil.errors import PostilError
from postil.formats.headers import Guess, given_names
from postil_gui.widgets.basics import label, named, stack
from postil_gui.widgets.in_engine import visible

_NAMES = (
    "word",
    "lemma",
    "pos",
    "xpos",
    "feats",
    "head",
    "deprel",
    "ner",
    "document",
    "sid",
    "tid",
)
_SKIP = "(leave out)"
_ROWS = 12


class ColumnsDialog(QDialog):
    def __init__(
        self, parent: QWidget, guess: Guess, answered: Callable[[tuple[str, ...]], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("What are these columns?")
        self._answered = answered
        rows = guess.rows[:_ROWS]
        table = named(QTableWidget(len(rows) + 1, len(guess.columns)), "The file's first rows")
        table.horizontalHeader().hide()
        table.verticalHeader().hide()
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setTabKeyNavigation(False)
        table.horizontalHeader().setDefaultSectionSize(122)
        table.horizontalHeader().setStretchLastSection(True)
        self.names: list[QComboBox] = []
        for column, name in enumerate(guess.columns):
            box = named(QComboBox(editable=True), f"Name of column {column + 1}")
            box.addItems([*_NAMES, _SKIP])
            box.setCurrentText(name)
            table.setCellWidget(0, column, box)
            self.names.append(box)
        for number, cells in enumerate(rows, 1):
            for column, cell in enumerate(islice(cells, len(guess.columns))):
                table.setItem(number, column, QTableWidgetItem(visible(cell)))
        self.problem = label(style="error")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        text = (
            f"{guess.file} does not say what its columns are. This is a guess: choose or type "
            "another name where it is wrong. Files like it will be read the same way."
        )
        stack(self, label(text, wrap=True), table, self.problem, buttons, margin=14, spacing=8)
        self.resize(min(max(122 * len(guess.columns) + 50, 520), 1100), 520)

    def accept(self) -> None:
        names = tuple(box.currentText().strip().replace(_SKIP, "-") or "-" for box in self.names)
        try:
            given_names(names)
        except PostilError as error:
            self.problem.setText(str(error))
            return
        super().accept()
        self._answered(names)
