"""Growing a lexicon and keeping its counts true, inside a write transaction."""

import numpy as np
import peewee as pw
import polars as pl

from postil.arrays import Ints, chained, distinct, expand
from postil.storage.lexicon import PAGE, Lexicon
from postil.storage.models import GIVEN, Attribute, LexiconPage, Statement, put_rows
from postil.storage.packing import Texts, compress, pack, page_checksum
from postil.storage.writing.hash_index import ABSENT, HashIndex

_FEW = 64
_SET_SIZE = Statement(
    Attribute.insert(name=GIVEN, size=GIVEN, listed=pw.SQL("0")).on_conflict(
        conflict_target=[Attribute.name], preserve=[Attribute.size]
    )
)


class LexiconWriter:
    """Gives values their ids, in the order in which they first occur."""

    def __init__(self, attribute: str, stored: Lexicon | None) -> None:
        self._attribute = attribute
        self._values = stored.values().clone() if stored else pl.Series([""])
        self.saved_counts = stored.counts() if stored else np.zeros(0, np.int64)
        self._counts = self.saved_counts.copy() if stored else np.zeros(1, np.int64)
        self._index: HashIndex | None = None

    def encode(self, texts: pl.Series) -> Ints:
        """The id of each text. Null is the empty string."""
        texts = texts.cast(pl.String)
        texts = texts.fill_null("") if texts.has_nulls() else texts
        if self._index is None:
            may_be_few = len(texts) <= _FEW or len(self._values) > 4 * PAGE
            wanted = texts.unique(maintain_order=True) if may_be_few and len(texts) > 1 else texts
            if len(wanted) <= _FEW:
                return self._few(texts, wanted)
            self._index = HashIndex(self._values)
        hashes = self._index.hashes(texts)
        ids = self._index.find(hashes)
        if len(unseen := np.flatnonzero(ids == ABSENT)):
            firsts = unseen[pl.Series(hashes[unseen]).arg_unique().to_numpy()]
            self._index.append(hashes[firsts])
            ids[unseen] = self._index.find(hashes[unseen])
            # Through Texts, because a gathered series would keep the whole batch's bytes alive.
            self._values.append(Texts.of_series(texts[firsts]).to_series())
            self._counts = chained(self._counts, np.zeros(len(firsts), np.int64))
        return ids

    def _few(self, texts: pl.Series, wanted: pl.Series) -> Ints:
        """For a correction, one pass over the lexicon is quicker than hashing all of it."""
        values = self._values
        is_wanted = values == wanted[0] if len(wanted) == 1 else values.is_in(wanted.implode())
        at = np.flatnonzero(is_wanted.to_numpy())
        known = dict(zip(values.filter(is_wanted), at.tolist(), strict=True))
        new = [text for text in wanted if text not in known]
        known |= {text: len(values) + number for number, text in enumerate(new)}
        values.append(pl.Series(new, dtype=pl.String))
        self._counts = chained(self._counts, np.zeros(len(new), np.int64))
        if len(texts) <= 4 * _FEW:
            return np.array([known[text] for text in texts.to_list()], np.uint32)
        ids = np.empty(len(texts), np.uint32)
        for text, id in known.items():
            ids[(texts == text).to_numpy()] = id
        return ids

    def count(self, ids: Ints, sign: int = 1) -> None:
        found = np.bincount(ids)
        self._counts[: len(found)] += sign * found

    def checkpoint(self) -> Ints:
        return self._counts.copy()

    def restore(self, checkpoint: Ints) -> None:
        self._counts = checkpoint.copy()
        if len(checkpoint) < len(self._values):
            self._values, self._index = self._values[: len(checkpoint)], None

    def save(self, db: pw.Database, tokens: int) -> None:
        """Write the pages that differ. Every token not counted has the empty value."""
        counts, saved = self._counts, self.saved_counts
        counts[0] = tokens - counts[1:].sum()
        changed = np.ones(len(counts), bool)
        changed[: len(saved)] = counts[: len(saved)] != saved
        starts = distinct(np.flatnonzero(changed) // PAGE) * PAGE
        ids = expand(starts, np.minimum(starts + PAGE, len(counts)))
        texts = Texts.of_series(self._values[ids])
        pages = []
        for number, start in enumerate(starts.tolist()):
            own = compress(texts.cut(number * PAGE, (number + 1) * PAGE).data)
            page = self._attribute, start // PAGE, pack(counts[start : start + PAGE]), own
            pages.append((*page, page_checksum(*page)))
        put_rows(db, LexiconPage._meta.sorted_fields, pages)
        if len(counts) != len(saved):
            _SET_SIZE.rows(db, self._attribute, len(counts))
        self.saved_counts = counts.copy()
