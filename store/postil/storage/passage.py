"""A run of tokens in stored form: the unit that blocks are cut from and spliced with."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from postil.arrays import Ints, bounds_of, chained
from postil.storage import layers
from postil.storage.packing import Texts, compress, decompress, pack, unpack


def _between(offsets: Ints, start: int, end: int) -> slice:
    low, high = offsets.searchsorted((start, end)).tolist()
    return slice(low, high)


def _joined(parts: Sequence[Ints]) -> Ints:
    return np.concatenate(parts) if parts else np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Marks:
    """Texts, such as comments, that are attached to a few tokens. A token may have several.

    Marks are cut and joined along with their tokens, so they stay in place through any edit.
    Those at the edges of regions have `ids`, and on one token they are in order of id.
    """

    offsets: Ints
    texts: Texts
    ids: Ints | None = None

    def __len__(self) -> int:
        return len(self.offsets)

    def cut(self, start: int, end: int) -> Marks:
        kept = _between(self.offsets, start, end)
        ids = None if self.ids is None else self.ids[kept]
        return Marks(self.offsets[kept] - start, self.texts.cut(kept.start, kept.stop), ids)

    def pick(self, indexes: Ints) -> Marks:
        ids = None if self.ids is None else self.ids[indexes]
        return Marks(self.offsets[indexes], self.texts.pick(indexes), ids)

    @staticmethod
    def blank(offsets: Ints) -> Marks:
        return Marks(offsets, Texts.blank(len(offsets)))

    @staticmethod
    def of(items: Iterable[tuple[int, str]]) -> Marks:
        return Marks.of_rows((offset, text, 0) for offset, text in items)

    @staticmethod
    def of_rows(rows: Iterable[tuple[int, str, int]]) -> Marks:
        """Each is an offset, a text and an id, which is 0 in a layer that has none."""
        ordered = sorted(rows, key=lambda row: (row[0], row[2]))
        offsets, ids = (np.array([row[at] for row in ordered], np.int64) for at in (0, 2))
        return Marks(offsets, Texts.of(row[1] for row in ordered), ids if ids.any() else None)

    def items(self) -> list[tuple[int, str]]:
        return list(zip(self.offsets.tolist(), self.texts.to_list(), strict=True))

    def rows(self) -> list[tuple[int, str, int]]:
        ids = [0] * len(self) if self.ids is None else self.ids.tolist()
        return list(zip(self.offsets.tolist(), self.texts.to_list(), ids, strict=True))

    @staticmethod
    def join(parts: Sequence[tuple[int, Marks]]) -> Marks:
        """Marks from several places, each given with the offset that it is moved by."""
        ids = [marks.ids for _, marks in parts if marks.ids is not None]
        return Marks(
            _joined([marks.offsets + shift for shift, marks in parts]),
            Texts.join(marks.texts for _, marks in parts),
            _joined(ids) if ids else None,
        )

    def same_as(self, other: Marks) -> bool:
        return self.texts == other.texts and np.array_equal(self.numbers(), other.numbers())

    def numbers(self) -> Ints:
        """As they are stored: the distances between the marks, then any ids."""
        steps = np.diff(self.offsets, prepend=0)
        return steps if self.ids is None else chained(steps, self.ids)


@dataclass(frozen=True, eq=False)
class Passage:
    """`columns` holds lexicon ids; an attribute that it lacks is empty throughout.

    `sentences` are the offsets at which sentences start, and `sids` their numbers.
    """

    tids: Ints
    columns: dict[str, Ints]
    sentences: Ints
    sids: Ints
    marks: dict[str, Marks] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.tids)

    def ids(self, attribute: str) -> Ints:
        found = self.columns.get(attribute)
        return np.zeros(len(self), np.uint8) if found is None else found

    def cut(self, start: int, end: int) -> Passage:
        kept = _between(self.sentences, start, end)
        marks = {layer: marks.cut(start, end) for layer, marks in self.marks.items()}
        return Passage(
            self.tids[start:end],
            {name: ids[start:end] for name, ids in self.columns.items()},
            self.sentences[kept] - start,
            self.sids[kept],
            {layer: part for layer, part in marks.items() if len(part)},
        )

    @staticmethod
    def join(parts: Sequence[Passage]) -> Passage:
        if len(parts) == 1:
            return parts[0]
        shifted = list(zip(bounds_of([len(p) for p in parts]).tolist(), parts, strict=False))
        attributes = dict.fromkeys(name for part in parts for name in part.columns)
        layers = dict.fromkeys(layer for part in parts for layer in part.marks)
        return Passage(
            _joined([part.tids for part in parts]),
            {name: _joined([part.ids(name) for part in parts]) for name in attributes},
            _joined([part.sentences + shift for shift, part in shifted]),
            _joined([part.sids for part in parts]),
            {
                layer: Marks.join([(at, p.marks[layer]) for at, p in shifted if layer in p.marks])
                for layer in layers
            },
        )

    def same_as(self, other: Passage) -> bool:
        pairs = [(self.tids, other.tids), (self.sentences, other.sentences)]
        pairs += [(self.sids, other.sids)]
        pairs += [(self.ids(name), other.ids(name)) for name in self.columns | other.columns]
        return (
            all(np.array_equal(ours, theirs) for ours, theirs in pairs)
            and self.marks.keys() == other.marks.keys()
            and all(marks.same_as(other.marks[layer]) for layer, marks in self.marks.items())
        )


def to_chunks(block: Passage) -> Iterator[tuple[str, bytes, bytes | None]]:
    yield layers.TIDS, pack(block.tids), None
    yield layers.SENTENCES, pack(np.diff(block.sentences, prepend=0)), None
    yield layers.SIDS, pack(block.sids), None
    for attribute, ids in block.columns.items():
        if ids.any():
            yield layers.IDS + attribute, pack(ids), None
    for layer, marks in block.marks.items():
        yield layers.MARKS + layer, *pack_marks(marks)


def from_chunks(found: Sequence[Sequence[Any]]) -> Passage:
    dense = {layer: unpack(numbers) for layer, numbers, texts in found if texts is None}
    tids, sids = dense.pop(layers.TIDS), dense.pop(layers.SIDS)
    sentences = np.cumsum(dense.pop(layers.SENTENCES), dtype=np.int64)
    columns = {layer.removeprefix(layers.IDS): ids for layer, ids in dense.items()}
    marks = {
        layer.removeprefix(layers.MARKS): unpack_marks(numbers, texts)
        for layer, numbers, texts in found
        if texts is not None
    }
    return Passage(tids, columns, sentences, sids, marks)


def pack_marks(marks: Marks) -> tuple[bytes, bytes]:
    return pack(marks.numbers()), compress(marks.texts.data)


def unpack_marks(numbers: bytes, texts: bytes) -> Marks:
    own = Texts(decompress(texts))
    steps, ids = np.split(unpack(numbers), [len(own)])
    return Marks(np.cumsum(steps, dtype=np.int64), own, ids if len(ids) else None)
