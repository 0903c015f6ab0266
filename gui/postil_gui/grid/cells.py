"""The token grid's columns, how its rows are read, and how its cells look."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from postil.arrays import Ints
from postil.editing.states import TokenState, token_states
from postil.query.rows import TokenRows
from postil.storage.snapshot import Snapshot
from postil_gui.theme import colour
from postil_gui.widgets.paged_model import Heading, Loader
from postil_gui.widgets.table_parts import Cells
lazy from postil.query.engine.catalogue import Catalogue

ADDRESS = [
    Heading("document", "document"),
    Heading("sid", "sid", True, "The sentence's number in its document"),
    Heading("tid", "tid", True, "The token's number in its sentence"),
]


class Marked(NamedTuple):
    """A cell of a token that has been corrected, noted or left out."""

    text: str
    corrected: bool
    excluded: bool
    tip: str

    def __str__(self) -> str:
        return self.text


def headings(snapshot: Snapshot, derived: list[str]) -> list[Heading]:
    return [*ADDRESS, *(Heading(name, name) for name in (*snapshot.attributes, *derived))]


def derived_names(snapshot: Snapshot) -> list[str]:
    """Further columns that the user can ask for: single features, and the head's attributes."""
    return Catalogue.of(snapshot).derived_names()


def _texts(snapshot: Snapshot, name: str, positions: Ints) -> list[str]:
    if name in snapshot.attributes:
        return snapshot.texts(name, positions)
    return Catalogue.of(snapshot).field(name).texts(positions).to_list()


def _marked(text: str, name: str, state: TokenState) -> str | Marked:
    corrected = name in dict(state.was) or (name == "word" and state.reshaped)
    if not (corrected or state.excluded or (state.notes and name == "word")):
        return text
    return Marked(text, corrected, state.excluded, "\n".join(state.description()))


def loader(snapshot: Snapshot, rows: TokenRows, derived: list[str]) -> Loader:
    def load(first: int, last: int) -> Sequence[Sequence[Any]]:
        positions = rows.positions(np.arange(first, last))
        documents, states = snapshot.documents, token_states(snapshot, positions)
        return list(
            zip(
                [documents.names[index] for index in documents.at(positions).tolist()],
                snapshot.sids.take(snapshot.sentences_at(positions)).tolist(),
                snapshot.tids.take(positions).tolist(),
                *(
                    [
                        _marked(text, name, state)
                        for text, state in zip(
                            _texts(snapshot, name, positions), states, strict=True
                        )
                    ]
                    for name in (*snapshot.attributes, *derived)
                ),
                strict=True,
            )
        )

    return load


class TokenCells(Cells):
    def paint_cell(self, painter: QPainter, rect: QRect, heading: Heading, cell: Any) -> None:
        super().paint_cell(painter, rect, heading, cell)
        if isinstance(cell, Marked) and not cell.excluded:
            ink = self.theme.good if cell.corrected else self.theme.hues[3]
            painter.fillRect(rect.left() + 1, rect.top() + 4, 3, rect.height() - 8, colour(ink))

    def ink(self, heading: Heading, cell: Any) -> str:
        if isinstance(cell, Marked) and cell.excluded:
            return self.theme.faded
        if heading.name in ("pos", "xpos"):
            return self.theme.tag(str(cell))
        return self.theme.muted if heading in ADDRESS else self.theme.text
