"""Bar charts and the network of collocates. A click on a bar or a word is announced."""

import html
import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from postil.wording import shortened
from postil_gui.theme import colour, colours, scaled
from postil_gui.widgets.basics import stack, visible

MAX_BARS = 20
_NEIGHBOURS = 8


class Chart(QWidget):
    bar_clicked = Signal(int)
    word_clicked = Signal(str)

    def __init__(self) -> None:
        self._draw: Callable[[], object] = lambda: None
        super().__init__()
        self._hit: Callable[[QPointF], object] = lambda point: None
        self.places: dict[str, tuple[float, float]] = {}
        self._links: dict[tuple[str, str], float] = {}

    @cached_property
    def plot(self) -> Any:
        """Made late: together with the rest of the pane it would stall the window."""
        plot = pg.PlotWidget(enableMenu=False)
        plot.setAccessibleName("Chart of the table's first rows")
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.getPlotItem().setContentsMargins(4, 8, 14, 4)
        plot.scene().sigMouseClicked.connect(self._clicked)
        stack(self, plot)
        return plot

    def show_bars(
        self, names: Sequence[str], values: Sequence[float], kind: str, measure: str
    ) -> None:
        def draw() -> None:
            item, theme = self._reset(measure, kind), colours(self)
            places = list(range(len(values)))
            item.addItem(
                pg.BarGraphItem(
                    x0=0,
                    y=places,
                    height=0.7,
                    width=list(values),
                    brush=theme.accent,
                    pen=pg.mkPen(None),
                )
            )
            item.getAxis("left").setTicks(
                [
                    [
                        (at, shortened(visible(name), 30) or "(none)")
                        for at, name in enumerate(names)
                    ],
                    [],
                ]
            )
            item.invertY(True)
            item.setRange(
                xRange=(min([0, *values]), max([0, *values]) or 1),
                yRange=(-0.6, max(len(values), 5) - 0.4),
                padding=0.02,
            )

        self._hit = lambda point: (
            self.bar_clicked.emit(round(point.y())) if 0 <= round(point.y()) < len(values) else None
        )
        self._draw = draw
        draw()

    def show_histogram(
        self, places: Sequence[int], values: Sequence[int], kind: str, measure: str
    ) -> None:
        def draw() -> None:
            item = self._reset(kind, measure)
            item.addItem(
                pg.BarGraphItem(
                    x=list(places),
                    height=list(values),
                    width=0.9,
                    brush=colours(self).accent,
                    pen=pg.mkPen(None),
                )
            )
            item.autoRange()

        self._hit = lambda point: (
            self.bar_clicked.emit(places.index(round(point.x())))
            if round(point.x()) in places
            else None
        )
        self._draw = draw
        draw()

    def show_network(self, word: str, neighbours: Sequence[tuple[str, float]], fresh: bool) -> None:
        """Each neighbour comes with its logDice. Unless `fresh`, they are added around `word`."""
        if fresh:
            self.places, self._links = {word: (0.0, 0.0)}, {}
        x, y = self.places[word]
        neighbours = [each for each in neighbours if each[0] != word][: _NEIGHBOURS if fresh else 5]
        new = [name for name, _ in neighbours if name not in self.places]
        for number, name in enumerate(new):
            turn = (
                2 * math.pi * number / len(new)
                if fresh
                else math.atan2(y, x) + 0.6 * (number - (len(new) - 1) / 2)
            )
            reach = 1 if fresh else 0.75 + 0.25 * (number % 2)
            self.places[name] = (x + reach * math.cos(turn), y + reach * math.sin(turn))
        self._links |= {(word, name): strength for name, strength in neighbours}
        self._hit, self._draw = self._nearest_word, self._draw_network
        self._draw()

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
            self.plot.scene().render(painter, QRectF(below), QRectF(area))

        return (area | below).size(), paint

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._draw()

    def _reset(self, across: str, up: str) -> Any:
        item, theme = self.plot.getPlotItem(), colours(self)
        item.clear()
        item.invertY(False)
        self.plot.setBackground(theme.base)
        for side, text in (("bottom", across), ("left", up)):
            axis = item.getAxis(side)
            axis.setPen(theme.line)
            axis.setTextPen(theme.text)
            axis.setTicks(None)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(hideOverlappingLabels=False)
            axis.setLabel(html.escape(text), color=theme.muted)
            item.showAxis(side, bool(text))
        return item

    def _draw_network(self) -> None:
        item, theme = self._reset("", ""), colours(self)
        for (first, second), strength in self._links.items():
            xs, ys = zip(self.places[first], self.places[second], strict=True)
            item.addItem(
                pg.PlotCurveItem(
                    list(xs),
                    list(ys),
                    pen=pg.mkPen(theme.muted, width=max(strength - 7, 1) / 2),
                    antialias=True,
                )
            )
        centres = {first for first, _ in self._links}
        for name, place in self.places.items():
            ground = theme.selection if name in centres else theme.window
            text = pg.TextItem(color=theme.text, anchor=(0.5, 0.5), fill=ground, border=theme.line)
            text.setPlainText(shortened(visible(name), 18))
            text.setPos(*place)
            item.addItem(text)
        xs, ys = zip(*self.places.values(), strict=True)
        item.setRange(
            xRange=(min(xs) - 0.45, max(xs) + 0.45), yRange=(min(ys) - 0.2, max(ys) + 0.2)
        )

    def _nearest_word(self, point: QPointF) -> None:
        name = min(
            self.places, key=lambda each: math.dist(self.places[each], (point.x(), point.y()))
        )
        if math.dist(self.places[name], (point.x(), point.y())) < 0.35:
            self.word_clicked.emit(name)

    def _clicked(self, event: Any) -> None:
        self._hit(self.plot.getPlotItem().vb.mapSceneToView(event.scenePos()))
