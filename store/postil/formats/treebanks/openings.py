"""Opening documents, for readers that know the line of each token."""

from collections.abc import Mapping

from postil.arrays import Ints
from postil.formats.batch import Opening, numbered
from postil.formats.lines import Lines
from postil.formats.source import Source


class Openings:
    """Give it the pieces in order. A document opens at its first token, in whichever piece."""

    def __init__(self) -> None:
        self._source: Source | None = None
        self._name: str | None = None
        self._waiting: str | None = None
        self._unnamed = 0

    def of(self, lines: Lines, token_rows: Ints, names: Mapping[int, str]) -> list[Opening]:
        """`names` has the rows at which documents begin. A name that repeats goes on with one."""
        files = dict(lines.file_starts())
        rows = sorted({*files, *names})
        offsets = [*token_rows.searchsorted(rows).tolist(), len(token_rows)]
        openings = self._open(0) if offsets[0] else []
        for at, row in enumerate(rows):
            if row in files:
                self._source, self._name, self._unnamed = files[row], None, 0
            self._waiting = names.get(row, "")
            if offsets[at] < offsets[at + 1]:
                openings += self._open(offsets[at])
        return openings

    def _open(self, offset: int) -> list[Opening]:
        name, self._waiting = self._waiting, None
        if name is None or (name and name == self._name):
            return []
        assert self._source is not None
        self._name, self._unnamed = name, self._unnamed + (not name)
        return [Opening(offset, name or numbered(self._source.stem, self._unnamed), self._source)]
