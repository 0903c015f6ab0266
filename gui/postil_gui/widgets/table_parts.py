"""The header and the cells of Postil's tables."""

from typing import Any

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QTableView

from postil_gui.theme import Colours, colour, colours, scaled
from postil_gui.widgets.basics import own_viewport
from postil_gui.widgets.in_engine import Heading, visible
from postil_gui.widgets.paged_model import PagedModel

PADDING = 8
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignAbsolute | Qt.AlignmentFlag.AlignVCenter


class Header(QHeaderView):
    """Paints without asking what is selected: the stock header asks that of every row."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        own_viewport(self)
        self.sorted: tuple[str, bool] | None = None
        self.setSectionsClickable(True)
        self.setStretchLastSection(True)
        self.setMinimumSectionSize(40)

    @property
    def headings(self) -> list[Heading]:
        model = self.model()
        return model.headings if isinstance(model, PagedModel) else []

    def show_sorted(self, sorted: tuple[str, bool] | None) -> None:
        """The name of the sorted column, and whether it descends."""
        self.sorted = sorted
        self.viewport().update()

    def title_height(self) -> int:
        return self.fontMetrics().height() + 8

    def sizeHint(self) -> QSize:
        return QSize(0, self.title_height())

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        theme, heading = colours(self), self.headings[section]
        painter.fillRect(rect, colour(theme.window))
        painter.setPen(colour(theme.line))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        painter.drawLine(rect.right(), rect.top() + 6, rect.right(), self.title_height() - 6)
        title, active = heading.title, self.sorted is not None and self.sorted[0] == heading.name
        if self.sorted and active:
            title += " ↓" if self.sorted[1] else " ↑"
        painter.setPen(colour(theme.accent if active else theme.muted))
        painter.setFont(scaled(self.font(), 0.95, bold=True))
        box = QRect(rect.left(), 0, rect.width(), self.title_height())
        side = RIGHT if heading.numeric != self.isRightToLeft() else LEFT
        is_centred = heading.name in ("hit", "context")
        draw_text(painter, box, title, Qt.AlignmentFlag.AlignCenter if is_centred else side)


def draw_text(painter: QPainter, rect: QRect, text: str, alignment: Qt.AlignmentFlag) -> None:
    box = rect.adjusted(PADDING, 0, -PADDING, 0)
    if len(text) > box.width() // 16:
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
    painter.drawText(box, alignment, text)


class Cells:
    """Paints straight from the model's pages. Qt's own way costs several calls a cell."""

    def __init__(self, model: PagedModel, view: QTableView) -> None:
        self.model = model
        self.view = view
        self.theme: Colours = colours(view)

    def paint(self, painter: QPainter, selected: list[range]) -> None:
        view, model = self.view, self.model
        self.theme = colours(view)
        # Each cell's own letters decide which way it reads.
        painter.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)
        area, height = view.viewport().rect(), view.verticalHeader().defaultSectionSize()
        columns = [
            (at, left, width)
            for at in range(len(model.headings))
            if (width := view.columnWidth(at))
            and -width < (left := view.columnViewportPosition(at)) < area.width()
        ]
        band = QRect()
        for _, left, width in columns:
            band |= QRect(left, 0, width, height)
        first = max(view.rowAt(0), 0)
        rows = range(first, min(first + area.height() // height + 2, model.rowCount()))
        tops = range(view.rowViewportPosition(first), area.height(), height)
        for row, top in zip(rows, tops, strict=False):
            is_selected = any(model.offset + row in part for part in selected)
            if is_selected or row % 2:
                ground = self.theme.selection if is_selected else self.theme.stripe
                painter.fillRect(band.translated(0, top), colour(ground))
            if (cells := model.cells(row)) is not None:
                for at, left, width in columns:
                    rect = QRect(left, top, width, height)
                    self.paint_cell(painter, rect, model.headings[at], cells[at])
        if view.hasFocus() and view.currentIndex().isValid():
            painter.setPen(colour(self.theme.accent))
            painter.drawRect(view.visualRect(view.currentIndex()).adjusted(0, 0, -1, -1))

    def paint_cell(self, painter: QPainter, rect: QRect, heading: Heading, cell: Any) -> None:
        painter.setPen(colour(self.ink(heading, cell)))
        draw_text(painter, rect, visible(str(cell)), RIGHT if heading.numeric else LEFT)

    def ink(self, heading: Heading, cell: Any) -> str:
        return self.theme.text
