"""What accepting several findings at once would do, shown before it is done."""

from functools import partial

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from postil.arrays import Ints
from postil.wording import counted
from postil_gui.concordance.context_cells import ContextCells
from postil_gui.engine.tasks import Tasks
from postil_gui.review.in_engine import Listing
from postil_gui.widgets.basics import label, row, stack
from postil_gui.widgets.in_engine import Heading
from postil_gui.widgets.virtual_table import VirtualTable

_HEADINGS = [
    Heading("place", "document"),
    Heading("context", "token"),
    Heading("present", "now"),
    Heading("suggestion", "suggestion"),
]


class AcceptPreview(QDialog):
    def __init__(self, parent: QWidget, tasks: Tasks, listing: Listing, rows: Ints) -> None:
        super().__init__(parent)
        self.setWindowTitle("Accept many suggestions")

        self.table = VirtualTable(tasks, "The suggestions to accept")
        self.table.set_cells(ContextCells(self.table.rows, self.table))
        self.table.rows.show_rows(_HEADINGS, len(rows), partial(listing.rows, rows))
        for column, width in enumerate((140, 430, 80)):
            self.table.setColumnWidth(column, width)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        accept = buttons.addButton(
            f"Accept {counted(len(rows), 'suggestion')}", QDialogButtonBox.ButtonRole.AcceptRole
        )
        accept.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        hint = label("To leave a line as it is, cancel and dismiss it first.", "muted")
        stack(
            self, self.table, row(hint, None, buttons, margins=(0, 0, 0, 0)), margin=14, spacing=10
        )
        self.resize(900, 480)
        accept.setFocus()
