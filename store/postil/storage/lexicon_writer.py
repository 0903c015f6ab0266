"""Growing a lexicon and keeping its counts true, inside a write transaction."""

import secrets

import numpy as np
import peewee as pw
import polars as pl

from postil.arrays import Ints
from postil.storage.lexicon import PAGE, Lexicon
from postil.storage.models import Attribute, LexiconPage, put_rows
from postil.storage.packing import Texts, compress, pack

_UNSEEN = np.iinfo(np.uint32).max
_SLOTS = 1 << 16
_FEW = 64


class LexiconWriter:
    """Gives values their ids, in the order in which they first occur."""

    def __init__(self, attribute: str, stored: Lexicon | None) -> None:
        self._attribute = attribute
        self._values = stored.values().clone() if stored else pl.Series([""])
        self._saved_counts = stored.counts() if stored else np.zeros(0, np.int64)
        self._counts = self._saved_counts.copy() if stored else np.zeros(1, np.int64)
        # Polars' own codes depend on the timing of its threads and cannot be taken back, so they
        # are only a fast way to hash. `_ids` maps them to ours.
        self._categories = pl.Categorical(pl.Categories.random())
        self._coded: pl.Series | None = None
        self._ids = np.zeros(0, np.uint32)
        self._seed = secrets.randbits(63)
        self._seen: tuple[Ints, Ints] | None = None

    def encode(self, texts: pl.Series) -> Ints:
        """The id of each text. Null is the empty string."""
        texts = texts.fill_null("")
        is_large = len(self._values) > 4 * PAGE and self._coded is None
        if is_large and 0 < len(wanted := texts.unique()) <= _FEW:
            return self._few(texts, wanted)
        if len(texts) < _SLOTS // 16:
            return self._look_up(texts)
        # Most tokens are a few thousand common words. Remembering those by their 64-bit hashes
        # is four times as fast as looking each one up.
        if self._seen is None:
            self._seen = (np.zeros(_SLOTS, np.uint64), np.zeros(_SLOTS, np.uint32))
        seen_hashes, seen_ids = self._seen
        hashes = texts.hash(self._seed).to_numpy()
        slots = hashes.view(np.int64) & (_SLOTS - 1)
        ids = seen_ids.take(slots)
        missed = np.flatnonzero(seen_hashes.take(slots) != hashes)
        if len(missed):
            ids[missed] = self._look_up(texts.gather(missed))
            seen_hashes[slots[missed]] = hashes[missed]
            # Where two values wanted one slot, the id must be that of the hash which got it.
            won = missed[seen_hashes[slots[missed]] == hashes[missed]]
            seen_ids[slots[won]] = ids[won]
        return ids

    def _few(self, texts: pl.Series, wanted: pl.Series) -> Ints:
        """For a correction, one pass over the lexicon is quicker than hashing all of it."""
        at = self._values.is_in(wanted.implode()).arg_true()
        ids = dict(zip(self._values.gather(at), at, strict=True))
        new = [text for text in texts.unique(maintain_order=True) if text not in ids]
        ids |= {text: len(self._values) + number for number, text in enumerate(new)}
        self._values.append(pl.Series(new, dtype=pl.String))
        self._counts = np.append(self._counts, np.zeros(len(new), np.int64))
        return texts.replace_strict(ids, return_dtype=pl.UInt32).to_numpy()

    def _look_up(self, texts: pl.Series) -> Ints:
        if self._coded is None:
            # Polars forgets a set of categories when no series uses it, so one is kept.
            self._coded = self._values.cast(self._categories)
            known = self._codes(self._coded)
            self._ids[known] = np.arange(len(known))
        codes = self._codes(texts.cast(self._categories))
        ids = self._ids.take(codes)
        unseen = np.flatnonzero(ids == _UNSEEN)
        if len(unseen):
            firsts = unseen[pl.Series(codes[unseen]).arg_unique().to_numpy()]
            self._ids[codes[firsts]] = len(self._values) + np.arange(len(firsts))
            ids[unseen] = self._ids[codes[unseen]]
            # Through Texts, because a gathered series would keep the whole batch's bytes alive.
            self._values.append(Texts.of_series(texts.gather(firsts)).to_series())
            self._counts = np.append(self._counts, np.zeros(len(firsts), np.int64))
        return ids

    def _codes(self, coded: pl.Series) -> Ints:
        codes = coded.to_physical().to_numpy()
        missing = int(codes.max(initial=0)) + 1 - len(self._ids)
        if missing > 0:
            self._ids = np.append(self._ids, np.full(missing, _UNSEEN, np.uint32))
        return codes

    def count(self, ids: Ints, sign: int = 1) -> None:
        found = np.bincount(ids)
        self._counts[: len(found)] += sign * found

    def checkpoint(self) -> Ints:
        return self._counts.copy()

    def restore(self, checkpoint: Ints) -> None:
        self._counts = checkpoint.copy()
        self._values = self._values[: len(checkpoint)]
        self._ids[self._ids >= len(checkpoint)] = _UNSEEN
        self._seen = None

    def save(self, db: pw.Database, tokens: int) -> None:
        """Write the pages that differ. Every token not counted has the empty value."""
        counts, saved = self._counts, self._saved_counts
        counts[0] = tokens - counts[1:].sum()
        changed = np.ones(len(counts), bool)
        changed[: len(saved)] = counts[: len(saved)] != saved
        values = self._values.rechunk() if self._values.n_chunks() > 8 else self._values
        put_rows(
            db,
            [LexiconPage.attribute, LexiconPage.page, LexiconPage.counts, LexiconPage.texts],
            (
                (
                    self._attribute,
                    page,
                    pack(counts[page * PAGE :][:PAGE]),
                    compress(Texts.of_series(values.slice(page * PAGE, PAGE)).data),
                )
                for page in np.unique(np.flatnonzero(changed) // PAGE).tolist()
            ),
        )
        Attribute.insert(name=self._attribute, size=len(counts)).on_conflict(
            conflict_target=[Attribute.name], preserve=[Attribute.size]
        ).execute(db)
        self._saved_counts = counts.copy()
