"""The chart beside a table. A click on a bar or a word is announced."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from postil_gui.statistics.bars import Bars, Histogram, Series
from postil_gui.statistics.network import Network
from postil_gui.theme import colour, colours, scaled

type Figure = Bars | Histogram | Series | Network


class Chart(QWidget):
    bar_clicked = Signal(int)
    word_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self.setAccessibleName("Chart of the table's first rows")
        self.setMinimumWidth(160)
        self.figure: Figure | None = None
        self.note = ""

    def show_figure(self, figure: Figure | None, note: str = "") -> None:
        """`note` says which rows the figure has, where it has not all."""
        self.figure, self.note = figure, note
        line = self.fontMetrics().height()
        bars = figure.least_height(line) if isinstance(figure, Bars) else 0
        self.setMinimumHeight(bars + self._note_height())
        self.update()

    def picture(self, title: str, caption: str) -> tuple[QSize, Callable[[QPainter], None]]:
        """The chart under a heading, since a saved picture has no window to explain it."""
        area, theme, line = self.rect(), colours(self), self.fontMetrics().height()
        wrapped = Qt.TextFlag.TextWordWrap
        text = self.fontMetrics().boundingRect(
            area.adjusted(12, line * 2, -12, 0), wrapped, caption
        )
        below = area.translated(0, text.bottom() + 6)

        def paint(painter: QPainter) -> None:
            painter.fillRect(area | below, colour(theme.base))
            painter.setPen(colour(theme.muted))
            painter.setFont(self.font())
            painter.drawText(text.adjusted(0, 0, 4, 0), wrapped, caption)
            painter.setPen(colour(theme.text))
            painter.setFont(scaled(self.font(), 1.2, bold=True))
            painter.drawText(12, round(line * 1.5), title)
            painter.setFont(self.font())
            self._paint_figure(painter, QRectF(below))
            # That has moved the places at which it takes clicks.
            self.update()

        return (area | below).size(), paint

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour(colours(self).base))
            self._paint_figure(painter, QRectF(self.rect()))

    def _note_height(self) -> int:
        return self.fontMetrics().height() + 4 if self.note else 0

    def _paint_figure(self, painter: QPainter, area: QRectF) -> None:
        painter.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)
        if self.note:
            painter.setPen(colour(colours(self).muted))
            painter.drawText(area.adjusted(12, 4, 0, 0), Qt.AlignmentFlag.AlignTop, self.note)
        if self.figure:
            self.figure.paint(painter, area.adjusted(0, self._note_height(), 0, 0), colours(self))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        is_over = self.figure is not None and self.figure.at(event.position()) is not None
        self.setCursor(Qt.CursorShape.PointingHandCursor if is_over else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.figure and event.button() == Qt.MouseButton.LeftButton:
            match self.figure.at(event.position()):
                case int(row):
                    self.bar_clicked.emit(row)
                case str(word):
                    self.word_clicked.emit(word)
