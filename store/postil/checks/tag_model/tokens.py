"""A tagged text, and its tokens arranged for counting."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from postil import parallel
from postil.arrays import Ints, chained, count_ids, narrowest
from postil.checks.tag_model.counts import CountTable, DenseCounts, Entries, SparseCounts
from postil.progress import Progress

_PIECE = 1 << 18
_DENSE_CELLS = 1 << 23


@dataclass(frozen=True)
class TaggedText:
    """One id a token in each column. Id 0 is the empty string, and some ids may be unused."""

    words: Ints
    tags: Ints
    lemmas: Ints
    word_values: pl.Series
    tag_values: pl.Series
    lemma_values: pl.Series
    sentence_starts: Ints


class Tokens:
    """Tags are renumbered without the unused ones. The empty tag stays 0."""

    def __init__(self, text: TaggedText, progress: Progress) -> None:
        self._progress = progress
        self.length = len(text.tags)
        counts = count_ids(text.tags, len(text.tag_values))
        counts[0] = 0
        self.tag_ids = chained(0, np.flatnonzero(counts))
        self.width = len(self.tag_ids)
        renumbered = np.zeros(len(counts), narrowest(self.width))
        renumbered[self.tag_ids] = np.arange(self.width)
        self.tags: Ints = renumbered[text.tags]
        # Just above zero for the empty tag, so that every logarithm is finite.
        counts = counts[self.tag_ids]
        self.prior = ((counts + 0.01) / (counts + 0.01).sum()).astype(np.float32)

        # Stands for the tag beyond either end of a sentence.
        self.edge = self.width
        self.starts = text.sentence_starts[text.sentence_starts < self.length].astype(np.int64)
        self.before, self.after = self.beside(self.tags, -1), self.beside(self.tags, 1)

    def beside(self, tags: Ints, step: int) -> Ints:
        """The tag of the token before (-1) or after (1), or `edge` outside the sentence."""
        shifted = np.roll(tags, -step)
        shifted[self.starts if step < 0 else self.starts - 1] = self.edge
        return shifted

    def pieces(self) -> Iterator[slice]:
        return self._progress.checked(parallel.slices(self.length, _PIECE))

    def count(self, keys: Callable[[slice], Ints], size: int) -> CountTable:
        pieces = ((keys(piece), self.tags[piece], 1) for piece in self.pieces())
        return self.table(pieces, size)

    def table(self, pieces: Iterable[Entries], size: int, kind: type = np.int32) -> CountTable:
        """Its keys are below `size`. A larger corpus may spend more memory on a dense table."""
        if size * self.width <= _DENSE_CELLS * (1 + self.length // 40_000_000):
            return DenseCounts(pieces, size, self.width, kind)
        return SparseCounts(pieces, self.width, kind)
