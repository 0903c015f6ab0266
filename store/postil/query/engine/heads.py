"""Following each token to its head in the dependency tree."""

from itertools import pairwise

import numpy as np
import polars as pl

from postil.arrays import POSITION, Ints, run_at
from postil.index.vocabulary import Vocabulary
from postil.query.engine.fields import Field
from postil.storage.snapshot import Snapshot
from postil.text.dependencies import NO_HEAD, head_offsets

_PIECE = 1 << 20


def head_positions(snapshot: Snapshot) -> Ints:
    """The position of every token's head, or NO_HEAD."""
    numbers = (
        snapshot.lexicons["head"].values().cast(pl.Int64, strict=False).fill_null(-1).to_numpy()
    )
    ids, tids = snapshot.columns["head"].whole(), snapshot.tids.whole()
    sentences = snapshot.sentence_starts.whole()
    cuts = [*sentences[run_at(sentences, np.arange(0, len(ids), _PIECE))].tolist(), len(ids)]
    positions = np.empty(len(ids), POSITION)
    for start, end in pairwise(cuts):
        inside = sentences[slice(*sentences.searchsorted(np.array([start, end], POSITION)))] - start
        found = head_offsets(numbers.take(ids[start:end]), tids[start:end], inside)
        positions[start:end] = np.where(found == NO_HEAD, NO_HEAD, found + start)
    return positions


class HeadField(Field):
    """An attribute of the token's head. It is empty for a root."""

    def __init__(self, heads: Ints, base: Field) -> None:
        super().__init__(base.length)
        self.heads = heads
        self._base = base

    def _vocabulary(self) -> Vocabulary:
        return self._base.vocabulary

    def take(self, positions: Ints) -> Ints:
        heads = self.heads.take(positions)
        ids = self._base.take(np.maximum(heads, 0))
        ids[heads == NO_HEAD] = 0
        return ids
