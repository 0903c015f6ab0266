"""Turning regions that are placed in letters into marks on the tokens of successive batches."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from postil.arrays import Bools, Ints, distinct
from postil.formats.raw_text import Stretch
from postil.storage.packing import Texts
from postil.storage.passage import Marks
from postil.storage.regions import CLOSES, OPENS, SENTENCE, record_of

_START, _END, _ID, _RECORD = range(4)


class Marking:
    """Holds regions until the batches in which they start and end have come."""

    def __init__(self) -> None:
        # For each name, a row for each region.
        self._waiting: dict[str, Ints] = {}
        self._records: dict[str, list[str]] = defaultdict(list)
        self._counts: Counter[str] = Counter()

    def add(self, regions: Iterable[tuple[int, Iterable[Stretch]]]) -> None:
        """Each set of regions comes with the place from which it is counted."""
        rows: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
        for shift, stretches in regions:
            for name, start, end, fields in stretches:
                rows[name].append((shift + start, shift + end, record_of(fields) if fields else ""))
        for name, found in rows.items():
            found.sort(key=lambda row: (row[0], -row[1]))
            starts, ends, records = zip(*found, strict=True)
            if not len(old := self._waiting.get(name, np.zeros((0, 4), np.int64))):
                self._records[name].clear()
            numbers = np.arange(len(found))
            ids, places = numbers + self._counts[name] + 1, numbers + len(self._records[name])
            self._waiting[name] = np.concatenate([old, np.c_[starts, ends, ids, places]])
            self._records[name] += records
            self._counts[name] += len(found)

    def spans(self, name: str, before: int) -> tuple[Ints, Ints]:
        """The starts and ends of those that are not yet closed, as far as a place."""
        rows = self._waiting.get(name, np.zeros((0, 4), np.int64))
        rows = rows[rows[:, _START] < before]
        return rows[:, _START], rows[:, _END]

    def edges(self, name: str, before: int) -> Ints:
        return distinct(*self.spans(name, before))

    def take(self, bounds: Ints) -> dict[str, Marks]:
        """For tokens with these bounds. A token is in the regions that hold its last letter."""
        marks, lasts, count = {}, bounds[1:] - 1, len(bounds) - 1
        for name, rows in self._waiting.items():
            firsts, ends = lasts.searchsorted(rows[:, _START]), lasts.searchsorted(rows[:, _END])
            is_closed = rows[:, _END] <= bounds[-1]
            is_new = rows[:, _START] >= bounds[0]
            # A page may hold no token's last letter.
            is_real = ~is_new | (firsts < ends)
            opening = _in_order(firsts, rows, is_new & is_real & (firsts < count))
            closing = _in_order(ends, rows, is_closed & is_real)
            records = Texts.of(self._records[name][at] for at in rows[opening, _RECORD].tolist())
            if name == SENTENCE:
                marks[OPENS + name] = _described(firsts[opening], records)
            else:
                marks[OPENS + name] = Marks(firsts[opening], records, rows[opening, _ID])
                blank = Texts.blank(len(closing))
                marks[CLOSES + name] = Marks(ends[closing].clip(1) - 1, blank, rows[closing, _ID])
            self._waiting[name] = rows[~is_closed]
        return {layer: found for layer, found in marks.items() if len(found)}


def _in_order(offsets: Ints, rows: Ints, wanted: Bools) -> Ints:
    chosen = np.flatnonzero(wanted)
    return chosen[np.lexsort((rows[chosen, _ID], offsets[chosen]))]


def _described(offsets: Ints, records: Texts) -> Marks:
    """A sentence needs a mark only for its fields."""
    return Marks.of(dict(item for item in Marks(offsets, records).items() if item[1]).items())
