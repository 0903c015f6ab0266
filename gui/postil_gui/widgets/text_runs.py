"""Colouring parts of a Qt text layout, and giving them their direction."""

from collections.abc import Iterable
from functools import cache

from PySide6.QtGui import QFont, QTextCharFormat, QTextLayout

from postil.text.spacing import is_right_to_left
from postil_gui.theme import colour


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def directed(word: str, right_to_left: bool) -> str:
    """A token to draw by itself in a line: its brackets then face the way that the line runs."""
    return f"\u2067{word}\u2069" if is_right_to_left(word, usually=right_to_left) else word


def coloured(
    runs: Iterable[tuple[int, int, str]], bold: bool = False
) -> list[QTextLayout.FormatRange]:
    """Each run is a start and a length in UTF-16 units, and a colour."""
    ranges = []
    for start, length, ink in runs:
        part = QTextLayout.FormatRange()
        part.start, part.length, part.format = start, length, _format(ink, bold)
        ranges.append(part)
    return ranges


@cache
def _format(ink: str, bold: bool) -> QTextCharFormat:
    made = QTextCharFormat()
    made.setForeground(colour(ink))
    if bold:
        made.setFontWeight(QFont.Weight.DemiBold)
    return made
