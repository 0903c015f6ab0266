"""Reading the blocks of a corpus: a few of them for browsing, a whole layer for searching."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import batched
from typing import Any

import numpy as np
import peewee as pw

from postil import arrays, parallel
from postil.arrays import POSITION, Ints, bounds_of, distinct, gather, narrowest, run_at
from postil.caches import Cache, LruCache
from postil.progress import Progress
from postil.storage import chunks, layers
from postil.storage.models import Block, Statement, number_columns
from postil.storage.packing import damaged, unpack, width_of
from postil.storage.passage import Marks, Passage, from_chunks, unpack_marks

type Reading = Callable[[], AbstractContextManager[pw.Database]]
# Indexes, with the values that were put at them.
type Changes = list[tuple[Ints, Ints]]

CACHED_CHUNKS = 256

_BLOCKS = Statement(
    Block.select(*map(pw.fn.group_concat, (Block.start, Block.id, Block.tokens, Block.sentences)))
)


def block_table(db: pw.Database) -> list[Ints]:
    """The blocks' ids, tokens and sentences, in corpus order."""
    starts, *columns = number_columns(_BLOCKS.rows(db)[0])
    if any(len(column) != len(starts) for column in columns):
        raise damaged()
    return [column[np.argsort(starts)] for column in columns]


class Blocks:
    """Where each block lies. Blocks are referred to by their index in corpus order."""

    def __init__(self, db: pw.Database, reading: Reading) -> None:
        ids, tokens, sentences = block_table(db)
        self.ids: list[int] = ids.tolist()
        self.token_bounds = bounds_of(tokens)
        self.sentence_bounds = bounds_of(sentences)
        self.reading = reading
        self.decoded: LruCache[Ints] = LruCache(CACHED_CHUNKS)

    def through(self, reading: Reading) -> Blocks:
        """The same blocks, for a later revision that has changed only values in them."""
        same = copy.copy(self)
        same.reading, same.decoded = reading, LruCache(CACHED_CHUNKS)
        return same

    def __len__(self) -> int:
        return len(self.ids)

    def covering(self, start: int, end: int) -> range:
        if start >= end:
            return range(0)
        first, last = run_at(self.token_bounds, np.array([start, end - 1])).tolist()
        return range(first, last + 1)

    def fetch(self, layer: str, indexes: Sequence[int]) -> list[Any]:
        """The layer's (numbers, texts) in each block, or None where the block lacks it."""
        with self.reading() as db:
            return chunks.of_layer(db, layer, [self.ids[index] for index in indexes])

    @cached_property
    def mark_layers(self) -> list[str]:
        with self.reading() as db:
            names = chunks.layer_names(db)
        return [name.removeprefix(layers.MARKS) for name in names if name.startswith(layers.MARKS)]

    def marks(self, layer: str, start: int, end: int) -> Marks:
        """The marks on a range of tokens, with offsets from its start."""
        if layer not in self.mark_layers:
            return Marks.join([])
        indexes = self.covering(start, end)
        found = zip(indexes, self.fetch(layers.MARKS + layer, indexes), strict=True)
        parts = [(int(self.token_bounds[at]), unpack_marks(*blobs)) for at, blobs in found if blobs]
        return Marks.join(parts).cut(start, end)

    def passage(self, index: int) -> Passage:
        """Every layer of one block."""
        with self.reading() as db:
            found = chunks.of_block(db, self.ids[index])
        return from_chunks(found)


class Column:
    """One layer across all blocks, as an array that is decoded only as far as it is used."""

    def __init__(self, blocks: Blocks, layer: str, dtype: Any) -> None:
        self._blocks = blocks
        self._layer = layer
        self._dtype = dtype
        per_sentence = layer in (layers.SENTENCES, layers.SIDS)
        self._bounds = blocks.sentence_bounds if per_sentence else blocks.token_bounds
        # Holds the whole array, and what higher layers derive from it, such as postings.
        self.derived = Cache()
        self._inherited: tuple[Ints, Changes] | None = None

    def __len__(self) -> int:
        return int(self._bounds[-1])

    @property
    def loaded(self) -> bool:
        return self.derived.peek("whole") is not None

    def inherit(self, old: Column, changes: Changes) -> None:
        """Start from an earlier revision's array, if it is in memory, instead of the file."""
        if not changes and old._dtype == self._dtype:
            self.derived, self._inherited = old.derived, old._inherited
        elif old.loaded:
            self._inherited = (old.whole(), changes)
        elif old._inherited and len(old._inherited[1]) < 1000:
            self._inherited = (old._inherited[0], old._inherited[1] + changes)

    def first_positions(self, wanted: Ints) -> Ints:
        """The first `wanted[id]` positions of each id. The scan stops once it has them all."""
        left, found, is_wanted = wanted.copy(), [np.zeros(0, np.int64)], wanted > 0
        for block, part in self._stream(range(len(self._blocks)), Progress()):
            if len(offsets := np.flatnonzero(is_wanted.take(part))):
                offsets = offsets[arrays.stable_order(part[offsets])]
                values = part[offsets]
                earlier_uses = np.arange(len(values)) - values.searchsorted(values)
                offsets = offsets[earlier_uses < left[values]]
                np.subtract.at(left, part[offsets], 1)
                is_wanted[values] = left[values] > 0
                found.append(np.sort(offsets) + self._bounds[block])
            if not is_wanted.any():
                break
        return np.concatenate(found)

    def whole(self) -> Ints:
        return self.derived.get("whole", self._load)

    def compact(self) -> Ints:
        """The whole array in the narrowest type that holds it. Beware of overflow in arithmetic."""

        def load() -> Ints:
            fetched = self._blocks.fetch(self._layer, range(len(self._blocks)))
            width = max((width_of(blobs[0]) for blobs in fetched if blobs), default=1)
            return self._decoded_whole(fetched, narrowest(256**width - 1))

        return self.derived.get("compact", load)

    def take(self, indexes: Ints) -> Ints:
        if self.loaded or len(indexes) > 16 * CACHED_CHUNKS:
            return gather(self.whole(), indexes)
        values = np.empty(len(indexes), self._dtype)
        owners = run_at(self._bounds, indexes)
        for block, part in self.parts(distinct(owners).tolist()).items():
            here = owners == block
            values[here] = part[indexes[here] - self._bounds[block]]
        return values

    def take_ranges(self, starts: Ints, ends: Ints) -> Ints:
        if self.loaded:
            return arrays.take_ranges(self.whole(), starts, ends)
        return self.take(arrays.expand(starts, ends))

    def at(self, index: int) -> int:
        return int(self.take(np.array([index]))[0])

    def between(self, start: int, end: int) -> Ints:
        if self.loaded:
            return self.whole()[start:end]
        if start >= end:
            return np.zeros(0, self._dtype)
        first, last = run_at(self._bounds, np.array([start, end - 1])).tolist()
        joined = np.concatenate(list(self.parts(range(first, last + 1)).values()))
        return joined[start - self._bounds[first] : end - self._bounds[first]]

    def positions_of(self, value: int, progress: Progress) -> Ints:
        """Where one value occurs. A column that is not in memory is not loaded for this."""
        if self.loaded or self._inherited:
            return np.flatnonzero(self.whole() == value)
        found = [np.zeros(0, POSITION)]
        for block, part in self._stream(range(len(self._blocks)), progress):
            found.append((np.flatnonzero(part == value) + self._bounds[block]).astype(POSITION))
        return np.concatenate(found)

    def counts_at(self, positions: Ints, size: int, progress: Progress) -> Ints:
        """How often each value occurs at some sorted positions. This loads no column either."""
        if self.loaded or self._inherited:
            return np.bincount(self.take(positions), minlength=size)
        counts = np.zeros(size, np.int64)
        cuts = positions.searchsorted(self._bounds.astype(positions.dtype))
        for block, part in self._stream(np.flatnonzero(np.diff(cuts)).tolist(), progress):
            offsets = positions[cuts[block] : cuts[block + 1]] - self._bounds[block]
            np.add.at(counts, part.take(offsets), 1)
        return counts

    def _stream(self, blocks: Sequence[int], progress: Progress) -> Iterator[tuple[int, Ints]]:
        """The values in each of some blocks."""
        if self.loaded:
            yield from ((at, self.between(*self._bounds[at : at + 2])) for at in blocks)
            return
        for some in progress.checked(batched(blocks, 32, strict=False)):
            for block, blobs in zip(some, self._blocks.fetch(self._layer, some), strict=True):
                part = np.empty(self._bounds[block + 1] - self._bounds[block], self._dtype)
                self._decode(block, blobs, part)
                yield block, part

    def parts(self, blocks: Sequence[int]) -> dict[int, Ints]:
        """The values in a few blocks, which are then cached."""
        cache = self._blocks.decoded
        found = {block: cache.get((self._layer, block)) for block in blocks}
        missing = [block for block, part in found.items() if part is None]
        for block, part in self._stream(missing, Progress()):
            cache.put((self._layer, block), part)
            found[block] = part
        return {block: part for block, part in found.items() if part is not None}

    def _load(self) -> Ints:
        if (inherited := self._inherited) is not None:
            whole, self._inherited = inherited[0].astype(self._dtype), None
            for indexes, values in inherited[1]:
                whole[indexes] = values
            whole.flags.writeable = False
            return whole
        fetched = self._blocks.fetch(self._layer, range(len(self._blocks)))
        return self._decoded_whole(fetched, self._dtype)

    def _decoded_whole(self, fetched: list[Any], dtype: Any) -> Ints:
        whole, count = np.empty(len(self), dtype), len(fetched)

        def decode(first: int) -> None:
            for block in range(first, min(first + 16, count)):
                part = whole[self._bounds[block] : self._bounds[block + 1]]
                self._decode(block, fetched[block], part)

        parallel.each(decode, range(0, count, 16))
        whole.flags.writeable = False
        return whole

    def _decode(self, block: int, blobs: Any, into: Ints) -> None:
        if blobs is None:
            into[:] = 0
            return
        unpack(blobs[0], into)
        if self._layer == layers.SENTENCES:
            np.cumsum(into, out=into)
            into += int(self._blocks.token_bounds[block])
