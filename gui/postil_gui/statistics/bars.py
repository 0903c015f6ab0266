"""Bars that lie beside their names, and bars that stand over numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from postil.wording import shortened
from postil_gui.theme import Colours, colour
from postil_gui.widgets.in_engine import visible
from postil_gui.widgets.table_parts import RIGHT

_CENTRE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
_GAP = 6
_LEAST_ROWS = 5


def ticks(low: float, high: float, most: float, whole: bool) -> list[float]:
    """Round numbers within a range, about `most` of them at most."""
    rough = max((high - low) / max(most, 1), 1 if whole else 1e-9)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    return [step * n for n in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]


def _spelled(number: float) -> str:
    return f"{number:,.10g}"


@dataclass
class _Plot:
    """`across` and `up` title the axes. `_targets` is where each bar was last open to a click."""

    values: Sequence[float]
    across: str
    up: str
    _targets: list[QRectF] = field(default_factory=list, init=False)

    def at(self, point: QPointF) -> int | None:
        return next((row for row, box in enumerate(self._targets) if box.contains(point)), None)

    def _frame(self, painter: QPainter, area: QRectF, theme: Colours, labels: float) -> QRectF:
        """Draws the titles, and gives what is left beside labels of some width."""
        line = painter.fontMetrics().height()
        plot = area.adjusted(line + 2 * _GAP + labels, 10, -20, -2 * line - 2 * _GAP)
        painter.setPen(colour(theme.muted))
        below = QRectF(plot.left(), area.bottom() - line - 4, plot.width(), line)
        painter.drawText(below, _CENTRE, self.across)
        painter.save()
        painter.translate(area.left() + 2, plot.bottom())
        painter.rotate(-90)
        painter.drawText(QRectF(0, 0, plot.height(), line), _CENTRE, self.up)
        painter.restore()
        return plot

    def _mark_across(
        self,
        painter: QPainter,
        plot: QRectF,
        theme: Colours,
        span: tuple[float, float],
        whole: bool,
    ) -> None:
        metrics, (low, high) = QFontMetricsF(painter.font()), span
        widest = metrics.horizontalAdvance(_spelled(round(max(-low, high)))) + 24
        for tick in ticks(low, high, plot.width() / max(widest, 50), whole):
            x = round(plot.left() + plot.width() * (tick - low) / (high - low))
            painter.setPen(colour(theme.line))
            painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom() + 3))
            painter.setPen(colour(theme.text))
            box = QRectF(x, plot.bottom() + 4, 0, metrics.height())
            painter.drawText(box, _CENTRE, _spelled(tick))

    def _mark_up(self, painter: QPainter, plot: QRectF, theme: Colours, most: float) -> None:
        for tick in ticks(0, most, plot.height() / (3 * painter.fontMetrics().height()), True):
            y = round(plot.bottom() - plot.height() * tick / most)
            painter.setPen(colour(theme.line))
            painter.drawLine(QPointF(plot.left() - 3, y), QPointF(plot.right(), y))
            painter.setPen(colour(theme.text))
            painter.drawText(
                QRectF(plot.left() - _GAP - 200, y - 20, 200, 40), RIGHT, _spelled(tick)
            )


@dataclass
class Bars(_Plot):
    names: Sequence[str]

    def least_height(self, line: int) -> int:
        """With room for every name."""
        return line * (len(self.names) + 2) + 10 + 2 * _GAP

    def paint(self, painter: QPainter, area: QRectF, theme: Colours) -> None:
        metrics = QFontMetricsF(painter.font())
        cut, longest = Qt.TextElideMode.ElideRight, area.width() * 0.45
        names = [metrics.elidedText(visible(n) or "(none)", cut, longest) for n in self.names]
        room = max(map(metrics.horizontalAdvance, names), default=0) + 1
        plot = self._frame(painter, area, theme, room)
        low, high = min([0, *self.values]), max([0, *self.values])
        high += high == low
        whole = all(isinstance(value, int) for value in self.values)
        self._mark_across(painter, plot, theme, (low, high), whole)
        count = len(names)
        height, scale = plot.height() / max(count, _LEAST_ROWS), plot.width() / (high - low)
        zero, self._targets = plot.left() - low * scale, []
        painter.setPen(colour(theme.text))
        for row in range(count):
            top = plot.top() + row * height
            label = QRectF(plot.left() - _GAP - room, top, room, height)
            painter.drawText(label, RIGHT, names[row])
            bar = QRectF(zero, top + 0.15 * height, self.values[row] * scale, 0.7 * height)
            painter.fillRect(bar.normalized(), colour(theme.accent))
            self._targets.append(QRectF(area.left(), top, area.width(), height))


@dataclass
class Histogram(_Plot):
    places: Sequence[int]

    def paint(self, painter: QPainter, area: QRectF, theme: Colours) -> None:
        metrics, most = QFontMetricsF(painter.font()), max([1, *self.values])
        room = metrics.horizontalAdvance(_spelled(most)) + 1
        plot = self._frame(painter, area, theme, room)
        low, high = min(self.places, default=0) - 0.5, max(self.places, default=0) + 0.5
        self._mark_across(painter, plot, theme, (low, high), True)
        self._mark_up(painter, plot, theme, most)
        width, self._targets = plot.width() / (high - low), []
        for place, value in zip(self.places, self.values, strict=True):
            left, height = plot.left() + (place - low - 0.5) * width, plot.height() * value / most
            bar = QRectF(left + 0.05 * width, plot.bottom() - height, max(0.9 * width, 1), height)
            painter.fillRect(bar, colour(theme.accent))
            self._targets.append(QRectF(left, plot.top(), width, plot.height()))


@dataclass
class Series(_Plot):
    """A standing bar for every value of an ordered field. As many are named as have room."""

    names: Sequence[str]
    _plot: QRectF = field(default_factory=QRectF, init=False)

    def at(self, point: QPointF) -> int | None:
        if not self._plot.contains(point):
            return None
        share = (point.x() - self._plot.left()) / self._plot.width()
        return min(int(share * len(self.values)), len(self.values) - 1)

    def paint(self, painter: QPainter, area: QRectF, theme: Colours) -> None:
        metrics, values = QFontMetricsF(painter.font()), np.array(self.values)
        most = max(float(values.max()), 1)
        room = metrics.horizontalAdvance(_spelled(round(most))) + 1
        self._plot = plot = self._frame(painter, area, theme, room)
        self._mark_up(painter, plot, theme, most)
        width = max(plot.width(), 1) / len(values)
        # Bars that share a pixel would hide behind the tallest, so only that one is painted.
        together = math.ceil(1 / width)
        firsts = np.arange(0, len(values), together)
        for row, value in zip(firsts.tolist(), np.maximum.reduceat(values, firsts), strict=True):
            height = plot.height() * float(value) / most
            left, wide = plot.left() + (row + 0.05) * width, max(0.9 * width * together, 1)
            painter.fillRect(
                QRectF(left, plot.bottom() - height, wide, height), colour(theme.accent)
            )
        free = area.left()
        painter.setPen(colour(theme.text))
        for row in firsts.tolist():
            name = shortened(visible(self.names[row]), 14) or "(none)"
            x, half = plot.left() + (row + 0.5) * width, metrics.horizontalAdvance(name) / 2
            if free <= x - half and x + half <= area.right():
                painter.drawLine(QPointF(x, plot.bottom()), QPointF(x, plot.bottom() + 3))
                painter.drawText(QRectF(x, plot.bottom() + 4, 0, metrics.height()), _CENTRE, name)
                free = x + half + 3 * _GAP
