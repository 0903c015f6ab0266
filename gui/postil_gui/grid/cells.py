"""The token grid's columns, how its rows are read, and how its cells look."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from postil.query.rows import TokenRows
from postil.storage.snapshot import Snapshot
from postil_gui.widgets.paged_model import Heading, Loader
from postil_gui.widgets.table_parts import Cells

ADDRESS = [
    Heading("document", "document"),
    Heading("sid", "sid", True, "The sentence's number in its document"),
    Heading("tid", "tid", True, "The token's number in its sentence"),
]


def headings(snapshot: Snapshot) -> list[Heading]:
    return [*ADDRESS, *(Heading(name, name) for name in snapshot.attributes)]


def loader(snapshot: Snapshot, rows: TokenRows) -> Loader:
    def load(first: int, last: int) -> Sequence[Sequence[Any]]:
        positions = rows.positions(np.arange(first, last))
        documents = snapshot.documents
        return list(
            zip(
                [documents.names[index] for index in documents.at(positions).tolist()],
                snapshot.sids.take(snapshot.sentences_at(positions)).tolist(),
                snapshot.tids.take(positions).tolist(),
                *(snapshot.texts(name, positions) for name in snapshot.attributes),
                strict=True,
            )
        )

    return load


class TokenCells(Cells):
    def ink(self, heading: Heading, cell: Any) -> str:
        if heading.name in ("pos", "xpos"):
            return self.theme.tag(str(cell))
        return self.theme.muted if heading in ADDRESS else self.theme.text
