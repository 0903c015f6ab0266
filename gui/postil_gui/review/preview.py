"""What accepting several findings at once would do, shown before it is done."""

from functools import partial

from PySide6.QtWidgets import QWidget

from postil.arrays import Ints
from postil.wording import counted
from postil_gui.concordance.context_cells import ContextCells
from postil_gui.engine.tasks import Tasks
from postil_gui.review.in_engine import HEADINGS, Listing
from postil_gui.widgets.basics import label, line
from postil_gui.widgets.dialogs import Form
from postil_gui.widgets.virtual_table import VirtualTable


class AcceptPreview(Form):
    def __init__(self, parent: QWidget, tasks: Tasks, listing: Listing, rows: Ints) -> None:
        verb = f"Accept {counted(len(rows), 'suggestion')}"
        super().__init__(parent, "Accept many suggestions", verb)
        self.table = VirtualTable(tasks, "The suggestions to accept")
        self.table.set_cells(ContextCells(self.table.rows, self.table))
        self.table.rows.show_rows(HEADINGS[:-1], len(rows), partial(listing.rows, rows))
        self.table.set_widths(140, 430, 80)
        hint = label("To leave a line as it is, cancel and dismiss it first.", "muted")
        self.lay_out(self.table, line(hint, None, self.buttons))
        self.resize(900, 480)
        self.go_on.setFocus()
