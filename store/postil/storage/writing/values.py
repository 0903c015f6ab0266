"""Changing values inside blocks without moving any token, in a write transaction."""

from collections.abc import Iterator

import numpy as np
import peewee as pw

from postil.arrays import Ints, bounds_of, distinct
from postil.storage import chunks, layers
from postil.storage.blocks import block_table
from postil.storage.packing import Texts, compress, pack, unpack
from postil.storage.passage import Marks, pack_marks, unpack_marks


def _blocks(
    db: pw.Database, positions: Ints, of_sentences: bool = False
) -> Iterator[tuple[int, int, slice, Ints]]:
    """For each block that holds some sorted positions: its id, size, their slice and offsets."""
    ids, tokens, sentences = block_table(db)
    sizes = sentences if of_sentences else tokens
    bounds = bounds_of(sizes)
    cuts = positions.searchsorted(bounds)
    for at in np.flatnonzero(np.diff(cuts)).tolist():
        part = slice(cuts[at], cuts[at + 1])
        yield int(ids[at]), int(sizes[at]), part, positions[part] - bounds[at]


def replace_numbers(db: pw.Database, layer: str, indexes: Ints, numbers: Ints) -> Ints:
    """Put numbers at some sorted indexes of a layer. Returns those that were there."""
    before = np.empty(len(indexes), np.uint32)
    for block, size, part, offsets in _blocks(db, indexes, layer == layers.SIDS):
        stored = np.zeros(size, np.uint32)
        if blobs := chunks.of_layer(db, layer, [block])[0]:
            unpack(blobs[0], stored)
        before[part] = stored[offsets]
        stored[offsets] = numbers[part]
        if stored.any() or not layer.startswith(layers.IDS):
            chunks.put(db, block, (layer, pack(stored), None))
        else:
            chunks.remove(db, block, layer)
    return before


def rewrite_marks(
    db: pw.Database, layer: str, positions: Ints, old: list[str], new: list[str]
) -> None:
    """Give other texts to the marks at some sorted positions that have the `old` ones."""
    for block, _, part, offsets in _blocks(db, positions):
        (blobs,) = chunks.of_layer(db, layers.MARKS + layer, [block])
        marks = unpack_marks(*blobs)
        texts, firsts = marks.texts.to_list(), marks.offsets.searchsorted(offsets).tolist()
        for first, before, after in zip(firsts, old[part], new[part], strict=True):
            texts[texts.index(before, first)] = after
        chunks.put(db, block, (layers.MARKS + layer, blobs[0], compress(Texts.of(texts).data)))


def replace_marks(db: pw.Database, layer: str, old: Marks, new: Marks) -> None:
    """`old` are all the marks that some tokens have, and `new` all that they are to have."""
    positions, layer = distinct(old.offsets, new.offsets), layers.MARKS + layer
    for block, size, part, offsets in _blocks(db, positions):
        start = int(positions[part.start] - offsets[0])
        (blobs,) = chunks.of_layer(db, layer, [block])
        marks = unpack_marks(*blobs) if blobs else Marks.of([])
        kept = marks.pick(np.flatnonzero(~np.isin(marks.offsets, offsets)))
        if len(marks := Marks.join([(0, kept), (0, new.cut(start, start + size))])):
            marks = marks.pick(np.argsort(marks.offsets, kind="stable"))
            chunks.put(db, block, (layer, *pack_marks(marks)))
        else:
            chunks.remove(db, block, layer)
