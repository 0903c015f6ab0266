"""Setting one paragraph in type: as prose, or with lemma and tag under each word."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QTextLayout, QTextOption

from postil.editing.states import TokenState
from postil_gui.reading.in_engine import Paragraph
from postil_gui.theme import Colours, colour
from postil_gui.widgets.in_engine import visible
from postil_gui.widgets.text_runs import coloured, directed, utf16_length

_LEADING = 1.55
_TOUCHING = 3
# Thai, Lao, Burmese and Khmer break lines between words, which Qt cannot find on every system.
_BREAKS_BETWEEN_WORDS = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")

# The fields of a paragraph to set under each word. With none, it is set as prose.
Tiers = tuple[str, ...]
TAGS: Tiers = ("tags",)
LEMMAS_AND_TAGS: Tiers = ("lemmas", "tags")


class Style(NamedTuple):
    font: QFont
    small: QFont
    theme: Colours
    colour_by_tag: bool
    width: float
    tiers: Tiers

    def ink(self, tag: str, state: TokenState) -> str:
        if state.excluded:
            return self.theme.faded
        return self.theme.tag(tag) if self.colour_by_tag else self.theme.text


class Layout(ABC):
    """Coordinates are from the paragraph's corner, and tokens count from its start."""

    height: float
    line_height: float

    def __init__(self, paragraph: Paragraph, style: Style) -> None:
        self.paragraph = paragraph
        self.style = style

    @abstractmethod
    def paint(self, painter: QPainter) -> None: ...

    @abstractmethod
    def boxes(self, first: int, end: int) -> list[QRectF]:
        """What covers a range of tokens."""

    @abstractmethod
    def token_at(self, point: QPointF) -> int: ...


class ProseLayout(Layout):
    def __init__(self, paragraph: Paragraph, style: Style) -> None:
        super().__init__(paragraph, style)
        forms = [form.replace("\n", " ").replace("\u2028", " ")[:1000] for form in paragraph.forms]
        # Qt counts UTF-16 units, in which a letter outside the BMP takes two.
        lengths = [utf16_length(form) for form in forms]
        gaps = [_gap(form, gap) for form, gap in zip(forms, paragraph.gaps, strict=True)]
        steps = (length + len(gap) for length, gap in zip(lengths, gaps, strict=True))
        self._starts = list(accumulate(steps, initial=0))[:-1]
        self._ends = [start + length for start, length in zip(self._starts, lengths, strict=True)]
        text = "".join(form + gap for form, gap in zip(forms, gaps, strict=True))
        text = text.removesuffix("\u2028")
        self._text = QTextLayout(text, style.font)
        self._text.setCacheEnabled(True)
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        direction = Qt.LayoutDirection
        option.setTextDirection(
            direction.RightToLeft if paragraph.right_to_left else direction.LeftToRight
        )
        if paragraph.right_to_left:
            option.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignAbsolute)
        self._text.setTextOption(option)
        inks = [style.ink(*each) for each in zip(paragraph.tags, paragraph.states, strict=True)]
        runs = zip(self._starts, lengths, inks, strict=True)
        self._text.setFormats(coloured(run for run in runs if run[2] != style.theme.text))
        metrics = QFontMetricsF(style.font)
        self.line_height = round(style.font.pointSizeF() * 4 / 3 * _LEADING)
        baseline = (self.line_height + metrics.ascent() - metrics.descent()) / 2
        self.height = 0
        self._text.beginLayout()
        while (line := self._text.createLine()).isValid():
            line.setLineWidth(style.width)
            line.setPosition(QPointF(0, self.height + baseline - line.ascent()))
            self.height += self.line_height
        self._text.endLayout()

    def paint(self, painter: QPainter) -> None:
        painter.setPen(colour(self.style.theme.text))
        self._text.draw(painter, QPointF(0, 0))

    def boxes(self, first: int, end: int) -> list[QRectF]:
        # A token inside a contraction has no letters of its own.
        while first and not self.paragraph.forms[first] and self.paragraph.words[first]:
            first -= 1
        start, stop = self._starts[first], self._ends[end - 1]
        boxes = []
        first_line = (
            max(self._text.lineForTextPosition(start).lineNumber(), 0) if stop > start else 0
        )
        for number in range(first_line, self._text.lineCount() if stop > start else 0):
            line = self._text.lineAt(number)
            low, high = (
                max(start, line.textStart()),
                min(stop, line.textStart() + line.textLength()),
            )
            if low >= high:
                break
            # Glyph runs follow the text through changes of direction, which cursor places do not.
            top, height = number * self.line_height + 1, self.line_height - 2
            covered = (run.boundingRect() for run in line.glyphRuns(low, high - low))
            boxes += [QRectF(a - 1.5, top, b - a + 3, height) for a, b in _joined(covered)]
        return boxes

    def token_at(self, point: QPointF) -> int:
        number = max(min(int(point.y() // self.line_height), self._text.lineCount() - 1), 0)
        line = self._text.lineAt(number)
        offset = line.xToCursor(point.x(), line.CursorPosition.CursorOnCharacter)
        offset = min(offset, line.textStart() + line.textLength() - 1)
        token = max(bisect_right(self._starts, offset) - 1, 0)
        while token and not self.paragraph.forms[token]:
            token -= 1
        return token


class InterlinearLayout(Layout):
    def __init__(self, paragraph: Paragraph, style: Style) -> None:
        super().__init__(paragraph, style)
        large, small = QFontMetricsF(style.font), QFontMetricsF(style.small)
        self._rows = [
            [directed(visible(text)[:60], paragraph.right_to_left) for text in row]
            for row in (paragraph.words, *(getattr(paragraph, name) for name in style.tiers))
        ]
        self._heights = [large.height(), *[small.height()] * len(style.tiers)]
        self.line_height = round(sum(self._heights) + small.height() * 0.7)
        gap = small.height() * 0.55
        self._cells: list[QRectF] = []
        x = y = 0.0
        for word, *below in zip(*self._rows, strict=True):
            under = max(map(small.horizontalAdvance, below))
            width = min(max(large.horizontalAdvance(word), under) + gap, style.width)
            if x and x + width > style.width:
                x, y = 0, y + self.line_height
            left = style.width - x - width if paragraph.right_to_left else x
            self._cells.append(QRectF(left, y, width, sum(self._heights) + 2))
            x += width
        self.height = y + self.line_height

    def paint(self, painter: QPainter) -> None:
        theme, visible_part = self.style.theme, painter.clipBoundingRect()
        shown = [at for at, cell in enumerate(self._cells) if cell.intersects(visible_part)]
        inks = {tag: colour(theme.tag(tag)) for tag in set(self.paragraph.tags)}
        top = 0.0
        for tier, (texts, height) in enumerate(zip(self._rows, self._heights, strict=True)):
            painter.setFont(self.style.small if tier else self.style.font)
            by_tag = self.style.tiers[tier - 1] == "tags" if tier else self.style.colour_by_tag
            for at in shown:
                ink = (
                    inks[self.paragraph.tags[at]]
                    if by_tag
                    else colour(theme.muted if tier else theme.text)
                )
                painter.setPen(colour(theme.faded) if self.paragraph.states[at].excluded else ink)
                cell = self._cells[at]
                box = QRectF(cell.left(), cell.top() + top, cell.width(), height)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, texts[at])
            top += height

    def boxes(self, first: int, end: int) -> list[QRectF]:
        lines: dict[float, QRectF] = {}
        for cell in self._cells[first:end]:
            lines[cell.top()] = lines.get(cell.top(), cell) | cell
        return list(lines.values())

    def token_at(self, point: QPointF) -> int:
        top = max(min(point.y(), self.height - 1), 0) // self.line_height * self.line_height
        line = [at for at, cell in enumerate(self._cells) if cell.top() == top]
        return min(line, key=lambda at: _distance(self._cells[at], point.x()))


def _gap(form: str, gap: int) -> str:
    if gap == 0 and _BREAKS_BETWEEN_WORDS.match(form[-1:]):
        return "\u200b"
    # These stops hold their own space, though treebanks record one after every sentence.
    return "" if gap == 1 and form.endswith(("。", "！", "？")) else ("", " ", "\u2028")[gap]


def _joined(boxes: Iterable[QRectF]) -> list[tuple[float, float]]:
    """The left and right of each run that touches. A change of direction may part a range."""
    runs: list[tuple[float, float]] = []
    for box in sorted(boxes, key=QRectF.left):
        if runs and box.left() <= runs[-1][1] + _TOUCHING:
            runs[-1] = runs[-1][0], max(runs[-1][1], box.right())
        elif box.width():
            runs.append((box.left(), box.right()))
    return runs


def _distance(cell: QRectF, x: float) -> float:
    return max(cell.left() - x, x - cell.right(), 0)
