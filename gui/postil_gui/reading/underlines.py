"""The lines drawn under entities, corrections and notes, and through text that is left out."""

from itertools import groupby

from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPainter, QPen

from postil_gui.reading.document import Paragraph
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
    first = 0
    for state, run in groupby(paragraph.states):
        end = first + len(list(run))
        if state.excluded:
            draw(first, end, theme.line, 1, Qt.PenStyle.SolidLine, 0.55)
        if state.corrected:
            draw(first, end, theme.good, 2, Qt.PenStyle.SolidLine, 0.92)
        if state.notes:
            draw(first, end, theme.hues[3], 2, Qt.PenStyle.DotLine, 0.04)
        first = end


def explanation(paragraph: Paragraph, token: int) -> str:
    kinds = [kind for first, end, kind in paragraph.entities if first <= token < end]
    lines = [f"Entity: {kind}" if kind else "Entity" for kind in kinds]
    return "\n".join([*lines, *paragraph.states[token].description()])
