"""Turn the rows of any token table into batches: find its documents, sentences and numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints
from postil.formats.batch import Batch, Opening
from postil.formats.headers import DOCUMENT, SID, STRUCTURE, TID, UNNAMED
from postil.formats.source import Source
from postil.wording import quoted

Place = Callable[[int], tuple[Source, int | None]]

_NUMBER_NAMES = {SID: "sentence", TID: "token"}


@dataclass(frozen=True)
class Rows:
    """Cells as text, null where empty, under their names in Postil."""

    frame: pl.DataFrame
    files: list[tuple[int, Source]]
    place: Place

    def keep(self, wanted: Bools) -> "Rows":
        kept = np.flatnonzero(wanted)
        files = {int(kept.searchsorted(row)): source for row, source in self.files}
        return Rows(
            self.frame.filter(wanted), list(files.items()), lambda row: self.place(int(kept[row]))
        )


class Assembler:
    """Feed it a table's rows, piece by piece."""

    def __init__(self, header: Sequence[str] | None) -> None:
        self._header = header
        self._source: Source | None = None
        self._new_file = False
        self._last: dict[str, Any] = {}

    def batch(self, rows: Rows) -> Batch:
        rows = rows.keep(~filler) if (filler := self._filler(rows.frame)).any() else rows
        frame = rows.frame
        opens = self._changes(frame[DOCUMENT]) if DOCUMENT in frame else np.zeros(len(frame), bool)
        opens[[row for row, _ in rows.files if row < len(frame)]] = True
        opens[:1] |= self._new_file
        starts = opens.copy()
        sids = tids = None
        if SID in frame:
            sids = _numbers(rows, SID)
            starts |= self._changes(pl.Series(SID, sids))
        if TID in frame:
            tids = _numbers(rows, TID)
            starts |= self._restarts(tids)
        sentences = np.flatnonzero(starts)
        return Batch(
            _attributes(frame),
            self._openings(rows, np.flatnonzero(opens)),
            sentences,
            None if sids is None else sids[sentences],
            tids,
            place=rows.place,
        )

    def _filler(self, frame: pl.DataFrame) -> Bools:
        """Empty rows, and the header again where tables were joined end to end."""
        filler = pl.lit(False)
        if all(column.has_nulls() for column in frame):
            filler = pl.all_horizontal(pl.all().fill_null("").str.strip_chars(" ") == "")
        if self._header and frame[:, -1].eq_missing(self._header[-1] or None).any():
            cells = enumerate(self._header)
            filler |= pl.all_horizontal(pl.nth(at).eq_missing(cell or None) for at, cell in cells)
        return np.broadcast_to(frame.select(filler).to_series().to_numpy(), len(frame))

    def _changes(self, column: pl.Series) -> Bools:
        changed = column.ne_missing(column.shift()).to_numpy(writable=True)
        if len(column):
            changed[0] = column[0] != self._last.get(column.name, NotImplemented)
            self._last[column.name] = column[-1]
        return changed

    def _restarts(self, tids: Ints) -> Bools:
        """Where the token numbers begin again: a new sentence, even if its number repeats."""
        before = np.roll(tids, 1)
        if len(tids):
            before[0] = self._last.get(TID, 0)
            self._last[TID] = tids[-1]
        return (tids < before) & (tids <= 1)

    def _openings(self, rows: Rows, offsets: Ints) -> list[Opening]:
        frame = rows.frame
        names = frame[DOCUMENT].gather(offsets).to_list() if DOCUMENT in frame else None
        files = rows.files[::-1]
        openings = []
        for index, offset in enumerate(offsets.tolist()):
            while files and files[-1][0] <= offset:
                self._source = files.pop()[1]
            assert self._source is not None
            name = (names[index] if names else None) or self._source.stem
            openings.append(Opening(offset, name, self._source))
        # A file whose first rows were all empty has its first token in the next piece.
        self._new_file = bool(files) or (self._new_file and not len(frame))
        if files:
            self._source = files[0][1]
        return openings


def _numbers(rows: Rows, name: str) -> Ints:
    cells = rows.frame[name]
    numbers = cells.cast(pl.UInt32, strict=False)
    if numbers.has_nulls():
        # As spreadsheets write whole numbers: padded, as 1.0, or as 1,234.
        tidy = cells.str.strip_chars().str.replace(r"[.,]0{1,2}$", "")
        grouped = tidy.str.contains(r"^\d{1,3}([,'\s]\d{3})+$")
        tidy = tidy.str.replace_all(r"\D", "").zip_with(grouped.fill_null(False), tidy)
        numbers = tidy.cast(pl.UInt32, strict=False)
    if numbers.has_nulls():
        row = int(numbers.is_null().arg_true()[0])
        source, line = rows.place(row)
        found = f"{quoted(cells[row])}, not a whole number" if cells[row] else "empty"
        raise source.error(line, f"the {_NUMBER_NAMES[name]} number ({name}) is {found}")
    return numbers.to_numpy()


def _attributes(frame: pl.DataFrame) -> pl.DataFrame:
    columns = []
    for column in frame.drop(STRUCTURE, strict=False):
        if not column.name.startswith(UNNAMED):
            columns.append(column)
        elif column.name != f"{UNNAMED}1" and column.count():
            columns.append(column.alias(column.name.replace(UNNAMED, "column")))
    return pl.DataFrame(columns)
