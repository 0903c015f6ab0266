"""A word among its collocates, which grows outwards as theirs are added."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen

from postil.wording import shortened
from postil_gui.theme import Colours, colour
from postil_gui.widgets.in_engine import visible

FIRST_NEIGHBOURS, _FURTHER_NEIGHBOURS = 8, 5


class Network:
    def __init__(self, word: str, neighbours: Sequence[str], strengths: Sequence[float]) -> None:
        self.places = {word: (0.0, 0.0)}
        self._links: dict[tuple[str, str], float] = {}
        self._boxes: dict[str, QRectF] = {}
        self.add(word, list(zip(neighbours, strengths, strict=True)))

    def add(self, word: str, neighbours: Sequence[tuple[str, float]]) -> None:
        """Each neighbour comes with its logDice."""
        (x, y), is_first = self.places[word], len(self.places) == 1
        most = FIRST_NEIGHBOURS if is_first else _FURTHER_NEIGHBOURS
        neighbours = [each for each in neighbours if each[0] != word][:most]
        new = [name for name, _ in neighbours if name not in self.places]
        for number, name in enumerate(new):
            turn = (
                2 * math.pi * number / len(new)
                if is_first
                else math.atan2(y, x) + 0.6 * (number - (len(new) - 1) / 2)
            )
            reach = 1 if is_first else 0.75 + 0.25 * (number % 2)
            self.places[name] = (x + reach * math.cos(turn), y + reach * math.sin(turn))
        self._links |= {(word, name): strength for name, strength in neighbours}

    def at(self, point: QPointF) -> str | None:
        return next(
            (name for name, box in reversed(self._boxes.items()) if box.contains(point)), None
        )

    def paint(self, painter: QPainter, area: QRectF, theme: Colours) -> None:
        labels = {name: shortened(visible(name), 18) for name in self.places}
        self._place(labels, QFontMetricsF(painter.font()), area)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for (first, second), strength in self._links.items():
            painter.setPen(QPen(colour(theme.muted), max(strength - 7, 1) / 2))
            painter.drawLine(self._boxes[first].center(), self._boxes[second].center())
        centres = {first for first, _ in self._links}
        for name, box in self._boxes.items():
            painter.setPen(colour(theme.line))
            painter.setBrush(colour(theme.selection if name in centres else theme.window))
            painter.drawRoundedRect(box, 4, 4)
            painter.setPen(colour(theme.text))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, labels[name])

    def _place(self, labels: dict[str, str], metrics: QFontMetricsF, area: QRectF) -> None:
        xs, ys = zip(*self.places.values(), strict=True)
        left, top = min(xs) - 0.45, min(ys) - 0.2
        across, down = area.width() / (max(xs) + 0.45 - left), area.height() / (max(ys) + 0.2 - top)
        self._boxes = {}
        for name, (x, y) in self.places.items():
            box = QRectF(0, 0, metrics.horizontalAdvance(labels[name]) + 10, metrics.height() + 6)
            box.moveCenter(area.topLeft() + QPointF((x - left) * across, (y - top) * down))
            box.moveLeft(max(min(box.left(), area.right() - box.width() - 2), area.left() + 2))
            while any(map(box.intersects, self._boxes.values())):
                box.translate(0, 4 if y < 0 else -4)
            self._boxes[name] = box
