"""Tokens shown in their context, as a column of a table."""

from typing import Any

import numpy as np
import polars as pl
from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QTextCharFormat, QTextLayout

from postil.arrays import Ints, bounds_of, expand
from postil.storage.snapshot import Snapshot
from postil_gui.concordance.lines import HIT, Address, LineCells, Words
from postil_gui.theme import colour
from postil_gui.widgets.basics import visible
from postil_gui.widgets.paged_model import Heading
from postil_gui.widgets.table_parts import Cells

_REACH = 10


def in_context(
    snapshot: Snapshot, positions: Ints, lengths: Ints | int = 1
) -> list[tuple[Address, Words]]:
    documents = snapshot.documents
    owners, ends = documents.at(positions), positions + np.minimum(lengths, 12)
    lows = np.maximum(positions - _REACH, documents.token_bounds[owners])
    highs = np.minimum(ends + _REACH, documents.token_bounds[owners + 1])
    words = [visible(word) for word in snapshot.texts("word", expand(lows, highs))]
    bounds = bounds_of(highs - lows).tolist()
    sids = snapshot.sids.take(snapshot.sentences_at(positions)).tolist()
    return [
        (
            Address(documents.names[owners[at]], sids[at]),
            Words(
                words[bounds[at] : bounds[at + 1]],
                dict.fromkeys(range(positions[at] - lows[at], ends[at] - lows[at]), HIT),
            ),
        )
        for at in range(len(positions))
    ]


def present_values(snapshot: Snapshot, findings: pl.DataFrame) -> list[str]:
    """What each suggestion would replace. Nothing, for one about a break or a stretch of text."""
    positions = findings["position"].to_numpy()
    values = {
        name: snapshot.texts(name, positions)
        for name in set(findings["attribute"]) & set(snapshot.attributes)
    }
    return [
        values[name][at] if name in values else "" for at, name in enumerate(findings["attribute"])
    ]


class ContextCells(LineCells):
    def _layout(self, cell: Words) -> tuple[QTextLayout, list[int]]:
        """Ink alone would not show up a full stop, so the token has a ground, spaces included."""
        layout, starts = super()._layout(cell)
        if cell.parts:
            ground = QTextLayout.FormatRange()
            ground.start = max(starts[min(cell.parts)] - 1, 0)
            ground.length = starts[min(max(cell.parts) + 1, len(cell.words))] - ground.start
            marked = QTextCharFormat()
            marked.setBackground(colour(self.theme.match))
            ground.format = marked
            layout.setFormats([ground, *layout.formats()])
        return layout, starts

    def paint_cell(self, painter: QPainter, rect: QRect, heading: Heading, cell: Any) -> None:
        painting = LineCells if isinstance(cell, Address | Words) else Cells
        painting.paint_cell(self, painter, rect, heading, cell)

    def ink(self, heading: Heading, cell: Any) -> str:
        return {"suggestion": self.theme.good, "reason": self.theme.muted}.get(
            heading.name, self.theme.text
        )
