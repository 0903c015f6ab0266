"""Tokens shown in their context, as a column of a table."""

from typing import Any

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QTextCharFormat, QTextLayout

from postil_gui.concordance.in_engine import Address, Words
from postil_gui.concordance.line_cells import LineCells
from postil_gui.theme import colour
from postil_gui.widgets.in_engine import Heading
from postil_gui.widgets.table_parts import Cells


class ContextCells(LineCells):
    def _layout(self, cell: Words) -> tuple[QTextLayout, list[int]]:
        """Ink alone would not show up a full stop, so the token has a ground, spaces included."""
        layout, starts = super()._layout(cell)
        if cell.parts:
            ground = QTextLayout.FormatRange()
            first = min(cell.parts)
            ground.start = starts[first] - "".join(cell.pieces[:first]).endswith(" ")
            ground.length = starts[min(max(cell.parts) + 1, len(cell.pieces))] - ground.start
            marked = QTextCharFormat()
            marked.setBackground(colour(self.theme.match))
            ground.format = marked
            layout.setFormats([ground, *layout.formats()])
        return layout, starts

    def paint_cell(self, painter: QPainter, rect: QRect, heading: Heading, cell: Any) -> None:
        painting = LineCells if isinstance(cell, Address | Words) else Cells
        painting.paint_cell(self, painter, rect, heading, cell)

    def ink(self, heading: Heading, cell: Any) -> str:
        return {"suggestion": self.theme.good, "reason": self.theme.muted}.get(
            heading.name, self.theme.text
        )
