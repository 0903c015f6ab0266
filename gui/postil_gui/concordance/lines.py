"""Concordance lines: reading them from the corpus, and painting them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QPainter, QTextLayout, QTextLine, QTextOption
from PySide6.QtWidgets import QTableView

from postil.arrays import bounds_of, expand
from postil.caches import Recent
from postil.text.spacing import is_right_to_left
from postil_gui.theme import colour, scaled
from postil_gui.widgets.basics import visible
from postil_gui.widgets.paged_model import Heading, Loader, PagedModel
from postil_gui.widgets.table_parts import LEFT, PADDING, Cells
from postil_gui.widgets.text_runs import coloured, utf16_length
lazy from postil.concordance.lines import limits_of
lazy from postil_gui.state.search import Result

PLACE = Heading("place", "document")
ALIGNED = [PLACE, Heading("left", "before", True), Heading("hit", "hit"), Heading("right", "after")]
SENTENCES = [PLACE, Heading("sentence", "sentence")]

_FLUSH_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute
_CONTEXT = 14
_SENTENCE_REACH = 120
_LONGEST_HIT = 60
# A word's part in a line: one of the sort levels 0, 1 and 2, or these.
HIT, TARGET = 3, 4


@dataclass(frozen=True, eq=False)
class Words:
    words: list[str]
    parts: dict[int, int]
    tags: list[str] | None = None

    def __str__(self) -> str:
        return " ".join(self.words)

    @property
    def tip(self) -> str:
        return str(self) if HIT in self.parts.values() and len(self.words) > 3 else ""


@dataclass(frozen=True)
class Address:
    document: str
    sid: int

    def __str__(self) -> str:
        return f"{self.document}:{self.sid}"


def loader(result: Result, whole_sentences: bool, with_tags: bool) -> Loader:
    snapshot = result.hits.snapshot
    levels = {key.place: level for level, key in enumerate(result.sort_keys[:3]) if key.place}

    def load(first: int, last: int) -> Sequence[Sequence[Any]]:
        matches = result.hits.matches.pick(np.arange(first, last))
        starts, ends = matches.starts.astype(np.int64), matches.ends.astype(np.int64)
        lows, highs = limits_of(snapshot, matches, whole_sentences)
        reach = _SENTENCE_REACH if whole_sentences else _CONTEXT
        cut = np.minimum(ends, starts + _LONGEST_HIT)
        ranges = np.column_stack(
            [
                np.maximum(starts - reach, lows),
                starts,
                starts,
                cut,
                ends,
                np.minimum(ends + reach, highs),
            ]
        ).reshape(-1, 2)
        words = [visible(word) for word in snapshot.texts("word", expand(*ranges.T))]
        bounds = bounds_of(ranges[:, 1] - ranges[:, 0]).tolist()
        tags = snapshot.texts("pos", expand(starts, cut)) if with_tags else []
        tag_bounds = bounds_of(cut - starts).tolist()
        sids = snapshot.sids.take(snapshot.sentences_at(starts)).tolist()
        rows: list[Sequence[Any]] = []
        for at, document in enumerate(snapshot.documents.at(starts).tolist()):
            left, hit, right = (
                words[bounds[3 * at + n] : bounds[3 * at + n + 1]] for n in range(3)
            )
            hit += ["…"] if cut[at] < ends[at] else []
            before = {len(left) + place: level for place, level in levels.items() if place < 0}
            after = {place - 1: level for place, level in levels.items() if place > 0}
            inside = dict.fromkeys(range(len(hit)), HIT)
            if matches.targets is not None and starts[at] <= matches.targets[at] < cut[at]:
                inside[int(matches.targets[at] - starts[at])] = TARGET
            own = tags[tag_bounds[at] : tag_bounds[at + 1]] if with_tags else None
            address = Address(snapshot.documents.names[document], sids[at])
            if whole_sentences:
                before |= {len(left) + n: part for n, part in inside.items()}
                before |= {len(left) + len(hit) + n: part for n, part in after.items()}
                rows.append((address, Words(left + hit + right, before)))
            else:
                rows.append(
                    (address, Words(left, before), Words(hit, inside, own), Words(right, after))
                )
        return rows

    return load


def reads_right_to_left(rows: Sequence[Sequence[Any]]) -> bool:
    return is_right_to_left("".join(str(cell) for row in rows[:3] for cell in row[1:]))


class LineCells(Cells):
    def __init__(self, model: PagedModel, view: QTableView) -> None:
        super().__init__(model, view)
        self._lines: Recent[tuple[QTextLayout, QPointF]] = Recent(400)
        self._names: Recent[str] = Recent(4000)

    def paint(self, painter: QPainter, selected: list[range]) -> None:
        self._font, self._option = self.view.font(), QTextOption(_FLUSH_LEFT)
        self._option.setTextDirection(self.view.layoutDirection())
        self._metrics = self.view.fontMetrics()
        self._digit, self._ascent = self._metrics.horizontalAdvance("0"), self._metrics.ascent()
        super().paint(painter, selected)

    def paint_cell(self, painter: QPainter, rect: QRect, heading: Heading, cell: Any) -> None:
        if isinstance(cell, Address):
            self._paint_address(painter, rect, cell)
            return
        painter.setClipRect(rect.adjusted(2, 0, -2, 0))
        painter.setPen(colour(self.theme.text))
        if cell.tags is not None:
            self._paint_tagged(painter, rect, cell)
            painter.setFont(self._font)
        elif heading.name == "sentence":
            self._paint_sentence(painter, rect, cell)
        else:
            self._paint_line(painter, rect, cell, heading.name)
        painter.setClipping(False)

    def _paint_address(self, painter: QPainter, rect: QRect, address: Address) -> None:
        number = f" {address.sid}"
        room = rect.width() - 2 * PADDING - self._digit * len(number)
        if (name := self._names.get(key := (address.document, room))) is None:
            name = self._metrics.elidedText(address.document, Qt.TextElideMode.ElideMiddle, room)
            self._names.put(key, name)
        painter.setPen(colour(self.theme.muted))
        box = QRect(rect.x() + PADDING, rect.y(), rect.width(), self._metrics.height() + 6)
        painter.drawText(box, LEFT, name + number)

    def _ink(self, part: int) -> str:
        hues = self.theme.hues
        return (hues[1], hues[2], hues[4], self.theme.accent, hues[3])[part]

    def _layout(self, cell: Words) -> tuple[QTextLayout, list[int]]:
        text = str(cell)
        lengths = map(len if text.isascii() else utf16_length, cell.words)
        starts = list(accumulate(lengths, lambda start, length: start + length + 1, initial=0))
        layout = QTextLayout(text, self._font)
        layout.setCacheEnabled(True)
        layout.setTextOption(self._option)
        runs = (
            (starts[at], starts[at + 1] - starts[at] - 1, self._ink(part))
            for at, part in cell.parts.items()
            if 0 <= at < len(cell.words)
        )
        layout.setFormats(coloured(runs, bold=True))
        return layout, starts

    def _paint_line(self, painter: QPainter, rect: QRect, cell: Words, column: str) -> None:
        placed = self._lines.get(key := (cell, self.theme.text, rect.width()))
        if placed is None:
            layout, starts = self._layout(cell)
            layout.beginLayout()
            (line := layout.createLine()).setLineWidth(1e6)
            layout.endLayout()
            token = starts[min(cell.parts)] if column == "context" else 0
            x = self._indent(line, rect.width(), column, token)
            placed = layout, QPointF(x, 3 + self._ascent - line.ascent())
            self._lines.put(key, placed)
        placed[0].draw(painter, placed[1] + QPointF(rect.topLeft()))

    def _indent(self, line: QTextLine, width: int, column: str, token: int) -> float:
        """In a column of contexts, the tokens stand one under another."""
        if column == "context":
            return float(width * 0.42 - line.cursorToX(token)[0])  # type: ignore[index]
        spare = width - line.naturalTextWidth()
        if column == "hit" and spare > 0:
            x = spare / 2
        else:
            x = spare - 3 if (column == "left") != self.view.isRightToLeft() else 3
        return x - line.naturalTextRect().left()

    def _paint_sentence(self, painter: QPainter, rect: QRect, cell: Words) -> None:
        layout, starts = self._layout(cell)
        if self.view.isRightToLeft():
            option = layout.textOption()
            option.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignAbsolute)
            layout.setTextOption(option)
        height, count = painter.fontMetrics().height(), 0
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(rect.width() - 3 * PADDING)
            line.setPosition(QPointF(0, count * height))
            count += 1
        layout.endLayout()
        # A sentence too long for its row is shown from the line before its hit.
        room = rect.height() // height
        first_word = min(at for at, part in cell.parts.items() if part >= HIT)
        hit_line = layout.lineForTextPosition(starts[first_word]).lineNumber()
        first = max(min(hit_line - 1, count - room), 0)
        for number in range(first, min(first + room, count)):
            corner = QPointF(rect.left() + PADDING, rect.top() + 3 - first * height)
            layout.lineAt(number).draw(painter, corner)

    def _paint_tagged(self, painter: QPainter, rect: QRect, cell: Words) -> None:
        bold, small = scaled(self.view.font(), 1, bold=True), scaled(self.view.font(), 0.8)
        tags = cell.tags or []
        widths = [0] * len(tags)
        for font, texts in ((bold, cell.words), (small, tags)):
            painter.setFont(font)
            advance = painter.fontMetrics().horizontalAdvance
            widths = [
                max(width, advance(text) + 6) for width, text in zip(widths, texts, strict=False)
            ]
        x = rect.left() + max((rect.width() - sum(widths)) // 2, 0)
        height = self.view.fontMetrics().height()
        for at in range(len(tags))[:: -1 if self.view.isRightToLeft() else 1]:
            box = QRect(x, rect.top() + 3, widths[at], height)
            painter.setFont(bold)
            painter.setPen(colour(self._ink(cell.parts[at])))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, cell.words[at])
            painter.setFont(small)
            painter.setPen(colour(self.theme.tag(tags[at])))
            painter.drawText(box.translated(0, height - 3), Qt.AlignmentFlag.AlignCenter, tags[at])
            x += widths[at]
