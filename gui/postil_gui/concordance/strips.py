"""A strip for each document, showing where in it the hits fall."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QRect, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from postil.arrays import Ints
from postil.spans import Spans
from postil_gui.tasks import Tasks
from postil_gui.theme import colour
from postil_gui.widgets.frame_table import Number
from postil_gui.widgets.paged_model import Heading
from postil_gui.widgets.table_parts import Cells
from postil_gui.widgets.virtual_table import VirtualTable
lazy from postil.hits import Hits

_HEADINGS = [
    Heading("document", "document"),
    Heading("hits", "hits", True),
    Heading("rate", "per million", True, "Hits per million tokens searched in the document"),
    Heading("strip", "from the document's start to its end"),
]
_OF_SAMPLE = [
    _HEADINGS[0],
    Heading("hits", "in sample", True),
    Heading("rate", "all, per million", True, "The rate of all the hits, not only the sample's"),
    _HEADINGS[3],
]
_STEPS = 1000


@dataclass(frozen=True)
class Strip:
    """Each tick is a place along the document, from 0 to 1."""

    ticks: list[float]

    def __str__(self) -> str:
        return ""


def _track(rect: QRect) -> QRect:
    return rect.adjusted(8, 4, -20, -4)


class _StripCells(Cells):
    def paint_cell(self, painter: QPainter, rect: QRect, heading: Heading, cell: Any) -> None:
        if not isinstance(cell, Strip):
            super().paint_cell(painter, rect, heading, cell)
            return
        track = _track(rect)
        painter.fillRect(track, colour(self.theme.window))
        painter.setPen(colour(self.theme.accent))
        left, width, top, bottom = track.left(), track.width() - 1, track.top(), track.bottom()
        places = {left + round(tick * width) for tick in cell.ticks}
        painter.drawLines([QLineF(x, top, x, bottom) for x in places])


class StripTable(VirtualTable):
    hit_chosen = Signal(object, object)

    def __init__(self, tasks: Tasks) -> None:
        super().__init__(tasks, "Where the hits fall in each document")
        self.set_cells(_StripCells(self.rows, self))
        self._hits: Hits | None = None
        self._cuts: Ints = np.zeros(1, np.int64)
        self._documents: Ints = self._cuts[:0]
        self.row_chosen.connect(lambda row, by_key: self._choose(row, 0) if by_key else None)

    def show_hits(self, hits: Hits) -> None:
        """The hits must be in corpus order."""
        documents, starts = hits.snapshot.documents, hits.starts
        self._hits = hits
        self._cuts = cuts = starts.searchsorted(documents.token_bounds.astype(starts.dtype))
        self._documents = shown = np.flatnonzero(np.diff(cuts))
        every = np.diff(
            hits.unsampled.starts.searchsorted(documents.token_bounds.astype(starts.dtype))
        )

        def load(first: int, last: int) -> Sequence[Sequence[Any]]:
            rows = []
            for index in shown[first:last].tolist():
                start, end = documents.span(index)
                own = starts[cuts[index] : cuts[index + 1]].astype(np.int64)
                ticks = (
                    np.flatnonzero(np.bincount((own - start) * _STEPS // (end - start))) / _STEPS
                )
                searched = Spans.of([(start, end)])
                size = len(searched if hits.scope is None else searched & hits.scope)
                rate = Number(int(every[index]) * 1e6 / max(size, 1))
                rows.append((documents.names[index], Number(len(own)), rate, Strip(ticks.tolist())))
            return rows

        self.rows.show_rows(_HEADINGS if hits.population is None else _OF_SAMPLE, len(shown), load)
        for column, width in enumerate((180, 84, 120)):
            self.setColumnWidth(column, width)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        index = self.indexAt(event.position().toPoint())
        if index.isValid():
            track = _track(self.visualRect(index.siblingAtColumn(3)))
            self._choose(
                self.rows.offset + index.row(),
                (event.position().x() - track.left()) / track.width(),
            )

    def _choose(self, row: int, share: float) -> None:
        """The hit nearest to a place along the document."""
        if hits := self._hits:
            index = int(self._documents[row])
            start, end = hits.snapshot.documents.span(index)
            first, last = self._cuts[index : index + 2]
            at = first + np.abs(hits.starts[first:last] - (start + share * (end - start))).argmin()
            self.hit_chosen.emit(int(hits.starts[at]), int(hits.ends[at]))
