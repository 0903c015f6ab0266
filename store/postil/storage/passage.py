"""A run of tokens in stored form: the unit that blocks are cut from and spliced with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from postil.arrays import Ints, bounds_of
from postil.storage import layers
from postil.storage.packing import Texts, compress, decompress, pack, unpack


def _between(offsets: Ints, start: int, end: int) -> slice:
    low, high = offsets.searchsorted((start, end)).tolist()
    return slice(low, high)


def _joined(parts: Sequence[Ints]) -> Ints:
    return np.concatenate(parts) if parts else np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Marks:
    """Texts attached to a few tokens: comments, region tags, notes. A token may have several.

    Marks are cut and joined along with their tokens, so they stay in place through any edit.
    """

    offsets: Ints
    texts: Texts

    def __len__(self) -> int:
        return len(self.offsets)

    def cut(self, start: int, end: int) -> Marks:
        kept = _between(self.offsets, start, end)
        return Marks(self.offsets[kept] - start, self.texts.cut(kept.start, kept.stop))

    @staticmethod
    def of(items: Sequence[tuple[int, str]]) -> Marks:
        ordered = sorted(items, key=lambda item: item[0])
        offsets = np.array([offset for offset, _ in ordered], np.int64)
        return Marks(offsets, Texts.of(text for _, text in ordered))

    def items(self) -> list[tuple[int, str]]:
        return list(zip(self.offsets.tolist(), self.texts.to_list(), strict=True))

    @staticmethod
    def join(parts: Sequence[tuple[int, Marks]]) -> Marks:
        """Marks from several places, each given with the offset that it is moved by."""
        return Marks(
            _joined([marks.offsets + shift for shift, marks in parts]),
            Texts.join(marks.texts for _, marks in parts),
        )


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
            and all(
                marks.texts == other.marks[layer].texts
                and np.array_equal(marks.offsets, other.marks[layer].offsets)
                for layer, marks in self.marks.items()
            )
        )


def to_chunks(block: Passage) -> Iterator[tuple[str, bytes, bytes | None]]:
    yield layers.TIDS, pack(block.tids), None
    yield layers.SENTENCES, pack(np.diff(block.sentences, prepend=0)), None
    yield layers.SIDS, pack(block.sids), None
    for attribute, ids in block.columns.items():
        if ids.any():
            yield layers.IDS + attribute, pack(ids), None
    for layer, marks in block.marks.items():
        steps = np.diff(marks.offsets, prepend=0)
        yield layers.MARKS + layer, pack(steps), compress(marks.texts.data)


def from_chunks(found: Sequence[Sequence[Any]]) -> Passage:
    dense = {layer: unpack(numbers) for layer, numbers, texts in found if texts is None}
    return Passage(
        dense[layers.TIDS],
        {
            layer.removeprefix(layers.IDS): ids
            for layer, ids in dense.items()
            if layer.startswith(layers.IDS)
        },
        np.cumsum(dense[layers.SENTENCES], dtype=np.int64),
        dense[layers.SIDS],
        {
            layer.removeprefix(layers.MARKS): unpack_marks(numbers, texts)
            for layer, numbers, texts in found
            if texts is not None
        },
    )


def unpack_marks(numbers: bytes, texts: bytes) -> Marks:
    return Marks(np.cumsum(unpack(numbers), dtype=np.int64), Texts(decompress(texts)))
