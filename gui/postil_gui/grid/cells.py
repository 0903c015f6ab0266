"""The token grid's columns, and how its cells look."""

from typing import Any

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from postil_gui.grid.in_engine import Marked
from postil_gui.theme import colour
from postil_gui.widgets.in_engine import Heading
from postil_gui.widgets.table_parts import Cells

ADDRESS = [
    Heading("document", "document"),
    Heading("sid", "sentence", True, "The sentence's number in its document", "sid"),
    Heading("tid", "token", True, "The token's number in its sentence", "tid"),
]


def headings(names: list[str]) -> list[Heading]:
    return [*ADDRESS, *(Heading(name, name) for name in names)]


class TokenCells(Cells):
    def paint_cell(self, painter: QPainter, rect: QRect, heading: Heading, cell: Any) -> None:
        super().paint_cell(painter, rect, heading, cell)
        if isinstance(cell, Marked) and not cell.excluded:
            ink = self.theme.good if cell.corrected else self.theme.hues[3]
            painter.fillRect(rect.left() + 1, rect.top() + 4, 3, rect.height() - 8, colour(ink))

    def ink(self, heading: Heading, cell: Any) -> str:
        if isinstance(cell, Marked) and cell.excluded:
            return self.theme.faded
        if heading.name in ("pos", "xpos"):
            return self.theme.tag(str(cell))
        return self.theme.muted if heading in ADDRESS else self.theme.text
