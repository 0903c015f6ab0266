"""Knowing a text by its words: exactly, and in another version."""

import hashlib
import zlib
from itertools import pairwise

import numpy as np
import polars as pl

from postil.arrays import Ints, bounds_of, distinct
from postil.progress import Progress
from postil.storage.packing import Texts
from postil.storage.snapshot import Snapshot

SKETCH_SIZE = 32
_SKETCHED_TOKENS = 20_000
_PIECE = 1 << 20


class Fingerprints:
    """Of documents whose words come in order, a batch at a time."""

    def __init__(self) -> None:
        self._finished: list[str] = []
        self._open: hashlib._Hash | None = None

    def add(self, words: pl.Series, openings: Ints) -> None:
        """`openings` are the offsets at which documents start."""
        data = memoryview(Texts.of_series(words).data)
        cuts = [0] * len(openings)
        if openings.any():
            lengths = words.str.len_bytes().fill_null(0).to_numpy()
            cuts = (bounds_of(lengths)[openings] + openings).tolist()
        for number, (start, end) in enumerate(pairwise([0, *cuts, len(data)])):
            if number:
                self._finished, self._open = self.finish(), hashlib.sha256()
            if self._open is not None:
                self._open.update(data[start:end])

    def finish(self) -> list[str]:
        if self._open is not None:
            self._finished.append(self._open.hexdigest()[:16])
            self._open = None
        return self._finished


def of_documents(snapshot: Snapshot, progress: Progress) -> list[str]:
    """As their words are now."""
    prints, starts = Fingerprints(), snapshot.documents.token_bounds[:-1]
    for start in range(0, len(snapshot), _PIECE):
        progress.report(start, len(snapshot))
        positions = np.arange(start, min(start + _PIECE, len(snapshot)))
        first, last = starts.searchsorted([start, start + _PIECE])
        prints.add(snapshot.series("word", positions), starts[first:last] - start)
    return prints.finish()


def sketches(snapshot: Snapshot, indexes: Ints) -> list[list[int]]:
    """For each document, the least hashes of its pairs of words: a sample that versions share."""
    bounds, lexicon = snapshot.documents.token_bounds, snapshot.lexicons["word"]
    starts = bounds[indexes]
    ends = np.minimum(bounds[indexes + 1], starts + _SKETCHED_TOKENS)
    hashes, found = np.zeros(len(lexicon), np.uint32), list[list[int]]()
    cuts = np.flatnonzero(np.diff(bounds_of(ends - starts)[:-1] // _PIECE, prepend=-1))
    for first, last in pairwise([*cuts.tolist(), len(indexes)]):
        edges = bounds_of((ends - starts)[first:last])
        ids = snapshot.columns["word"].take_ranges(starts[first:last], ends[first:last])
        new = np.flatnonzero((np.bincount(ids, minlength=len(hashes)) > 0) & (hashes == 0))
        hashes[new] = list(map(zlib.crc32, map(str.encode, lexicon.texts(new))))
        before = np.roll(own := hashes.take(ids), 1)
        before[edges[:-1]] = 0
        pairs = (before * np.uint32(0x9E3779B1) + own) * np.uint32(0x85EBCA6B)
        found += map(_least, np.split(pairs, edges[1:-1]))
    return found


def _least(hashes: Ints) -> list[int]:
    """They are spread evenly, so mostly only the lowest few need be sorted."""
    low = distinct(hashes.compress(hashes < 2**32 * 8 * SKETCH_SIZE // max(len(hashes), 1)))
    return list((low if len(low) >= SKETCH_SIZE else distinct(hashes))[:SKETCH_SIZE].tolist())


def are_versions(one: list[int], other: list[int]) -> bool:
    """Whether two texts, by their sketches, have half of their pairs of words in common."""
    sample = sorted({*one, *other})[:SKETCH_SIZE]
    return 2 * len({*sample} & {*one} & {*other}) >= len(sample) > 0
