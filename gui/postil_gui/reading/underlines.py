"""The marks on entities, corrections, notes and text that is left out."""

from itertools import groupby

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen

from postil_gui.reading.in_engine import Paragraph
from postil_gui.reading.layouts import Layout
from postil_gui.theme import colour


def underline(painter: QPainter, layout: Layout) -> None:
    paragraph, theme = layout.paragraph, layout.style.theme

    def draw(
        first: int, end: int, ink: str, width: float, style: Qt.PenStyle, height: float
    ) -> None:
        painter.setPen(QPen(colour(ink), width, style))
        for box in layout.boxes(first, end):
            y = round(box.top() + box.height() * height) + 0.5 * (width % 2)
            painter.drawLine(QLineF(box.left() + 2, y, box.right() - 2, y))

    for first, end, _ in paragraph.entities:
        draw(first, end, theme.muted, 1, Qt.PenStyle.DotLine, 0.9)
    first, through = 0, 0.6 / (1 + 0.7 * len(layout.style.tiers))
    for state, run in groupby(paragraph.states):
        end = first + len(list(run))
        if state.excluded:
            draw(first, end, theme.faded, 1, Qt.PenStyle.SolidLine, through)
        if state.corrected:
            draw(first, end, theme.good, 2, Qt.PenStyle.SolidLine, 0.92)
        if state.notes:
            _flag(painter, layout.boxes(first, end), theme.hues[3])
        first = end


def _flag(painter: QPainter, boxes: list[QRectF], ink: str) -> None:
    """A corner turned down, as spreadsheets mark a comment."""
    for corner in (box.topRight() for box in boxes):
        path = QPainterPath(corner)
        path.lineTo(corner + QPointF(-8, 0))
        path.lineTo(corner + QPointF(0, 8))
        painter.fillPath(path, colour(ink))


def explanation(paragraph: Paragraph, token: int) -> str:
    kinds = [kind for first, end, kind in paragraph.entities if first <= token < end]
    lines = [f"Entity: {kind}" if kind else "Entity" for kind in kinds]
    return "\n".join([*lines, *paragraph.states[token].description()])
