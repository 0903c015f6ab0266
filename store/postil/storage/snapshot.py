"""A corpus as it stood at one revision."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Self

import numpy as np
import peewee as pw
lazy import polars as pl

from postil.arrays import POSITION, Ints, distinct, narrowest, run_at
from postil.caches import Cache, LruCache
from postil.errors import StaleError
from postil.storage import layers
from postil.storage.blocks import Blocks, Changes, Column, Reading
from postil.storage.database import REVISION, Database
from postil.storage.documents import Documents
from postil.storage.lexicon import PAGE, Lexicon
from postil.storage.models import Attribute, Statement
from postil.storage.packing import damaged, repeated
from postil.storage.passage import Passage

_SIZES = Statement(
    Attribute.select(Attribute.name, Attribute.size, Attribute.listed).order_by(Attribute.id)
)


class Snapshot:
    """Never changes, so threads can share it. Its parts are read when first used.

    If the file has changed by then, the read raises StaleError instead of mixing two revisions.
    """

    def __init__(self, db: pw.Database, reading: Reading, like: Snapshot | None = None) -> None:
        """`like` is a revision whose blocks and documents this one is known to have too."""
        self.revision: int = REVISION.rows(db)[0][0]
        # Revisions have no order, so this tells which of two snapshots is the later.
        self.taken = time.perf_counter_ns()
        self.reading = reading
        if like is not None:
            self.blocks: Blocks = like.blocks.through(reading)
            self.documents: Documents = like.documents.through(reading)
        else:
            self.blocks, self.documents = Blocks(db, reading), Documents(db, reading)
        if self.documents.token_bounds[-1] != len(self):
            raise damaged()
        sizes = _SIZES.rows(db)
        self.lexicons = {name: Lexicon(reading, name, size) for name, size, _ in sizes}
        self.columns = {
            name: Column(self.blocks, layers.IDS + name, narrowest(size - 1))
            for name, size, _ in sizes
        }
        self.attributes = [name for name, _, listed in sizes if listed]
        self.tids = Column(self.blocks, layers.TIDS, np.uint32)
        self.sids = Column(self.blocks, layers.SIDS, np.uint32)
        self.sentence_starts = Column(self.blocks, layers.SENTENCES, POSITION)
        # For what higher layers derive from this revision, such as postings.
        self.derived = Cache()
        self._passages: LruCache[Passage] = LruCache(4)

    @classmethod
    def of(cls, database: Database, like: Snapshot | None = None) -> Self:
        @contextmanager
        def reading() -> Iterator[pw.Database]:
            with database.read() as db:
                if database.revision() != revision:
                    raise StaleError
                yield db

        with database.read() as db:
            revision = database.revision()
            return cls(db, reading, like)

    @classmethod
    def inside(cls, db: pw.Database) -> Self:
        """What a write transaction has made so far. Good until it writes again."""
        return cls(db, lambda: nullcontext(db))

    def inherit(self, old: Snapshot, changes: dict[str, Changes] | None) -> None:
        """Keep what an earlier revision has in memory. `changes` is None if tokens have moved."""
        for name, lexicon in old.lexicons.items():
            same_counts = changes is not None and layers.IDS + name not in changes
            self.lexicons[name].inherit(lexicon, same_counts)
        if changes is not None:
            self.blocks.decoded = old.blocks.decoded.copy(lambda key: key[0] not in changes)
            for name, column in old.columns.items():
                self.columns[name].inherit(column, changes.get(layers.IDS + name, []))
            self.tids.inherit(old.tids, [])
            self.sentence_starts.inherit(old.sentence_starts, [])
            self.sids.inherit(old.sids, changes.get(layers.SIDS, []))

    def __len__(self) -> int:
        return int(self.blocks.token_bounds[-1])

    @property
    def sentence_count(self) -> int:
        return len(self.sids)

    def texts(self, attribute: str, positions: Ints) -> list[str]:
        """An attribute's values at a few positions."""
        if attribute not in self.lexicons:
            return [""] * len(positions)
        return self.lexicons[attribute].texts(self.columns[attribute].take(positions))

    def series(self, attribute: str, positions: Ints) -> pl.Series:
        """An attribute's values at any number of positions."""
        if attribute not in self.lexicons:
            return repeated("", len(positions), attribute)
        if len(positions) <= PAGE:
            return pl.Series(attribute, self.texts(attribute, positions), pl.String)
        ids = self.columns[attribute].take(positions)
        return self.lexicons[attribute].values()[ids].alias(attribute)

    def sentences_at(self, positions: Ints) -> Ints:
        """The index of the sentence that holds each position."""
        if self.sentence_starts.loaded or len(positions) > 4096:
            return run_at(self.sentence_starts.whole(), positions)
        indexes = np.empty(len(positions), np.int64)
        owners = run_at(self.blocks.token_bounds, positions)
        for block, starts in self.sentence_starts.parts(distinct(owners).tolist()).items():
            here = owners == block
            indexes[here] = self.blocks.sentence_bounds[block] + run_at(starts, positions[here])
        return indexes

    def sentence_of(self, position: int) -> int:
        return int(self.sentences_at(np.array([position]))[0])

    def sentence_spans(self, indexes: Ints) -> tuple[Ints, Ints]:
        last = self.sentence_count - 1
        following = self.sentence_starts.take(np.minimum(indexes + 1, last))
        return self.sentence_starts.take(indexes), np.where(indexes < last, following, len(self))

    def sentences_around(self, positions: Ints) -> tuple[Ints, Ints]:
        """The start and end of the sentence that holds each position."""
        return self.sentence_spans(self.sentences_at(positions))

    def sentence_span(self, index: int) -> tuple[int, int]:
        starts, ends = self.sentence_spans(np.array([index]))
        return int(starts[0]), int(ends[0])

    def passage(self, start: int, end: int) -> Passage:
        """Every layer of a range of tokens."""
        parts = []
        for index in self.blocks.covering(start, end):
            block = self._passages.get(index) or self.blocks.passage(index)
            self._passages.put(index, block)
            first = int(self.blocks.token_bounds[index])
            parts.append(block.cut(max(start - first, 0), end - first))
        return Passage.join(parts)
