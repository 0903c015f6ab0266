"""Headers, footers and watermarks: the same words again and again, a page apart."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints, changes, group_runs, run_indexes
from postil.checks.evidence import MAX_PER_KIND, Evidence, Kind
from postil.editing.history.edits import LEAVE_OUT
from postil.wording import quoted

_WINDOW = 6
_LONGEST = 60
_LEAST_TIMES = 3
_PAGE_TOKENS = (150, 3000)
_PIECE = 1 << 19
_SCHEMA = {"position": pl.Int64, "length": pl.Int64, "times": pl.Int64, "text": pl.String}

type _Row = tuple[int, int, int, str]


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    # Leaving out one page's header must not hide those of the other pages.
    e = e.with_left_out_text()
    # Page numbers change from one header to the next, so all numbers count as the same word.
    plain = np.where(e.matching("[0-9]+"), 0, np.arange(len(e.word_values))).astype(np.uint64)
    rows: list[_Row] = []
    for start, end in e.progress.checked(group_runs(e.snapshot.documents.token_bounds, _PIECE)):
        words = plain.take(e.words[start:end])
        taken = np.zeros(end - start, bool)
        for places in _recurring(e, words, start):
            if not taken[places].any() and len(rows) < MAX_PER_KIND:
                rows += _grown(e, words, places, start, taken)
    yield e.findings(
        Kind("running head", "text", LEAVE_OUT, "leave out"),
        pl.DataFrame(rows, _SCHEMA, orient="row"),
        evidence="{text} recurs {times} times, about a page apart",
        group="{text}",
        score=(0.2 + 0.08 * pl.col("times") + 0.01 * pl.col("length").clip(0, 15)).clip(0, 0.9),
    )


def _recurring(e: Evidence, words: Ints, start: int) -> Iterator[Ints]:
    """The offsets of each run of words that recurs at a steady distance through its document."""
    if (count := len(words) - _WINDOW + 1) <= 0:
        return
    bounds = e.snapshot.documents.token_bounds
    owners = run_indexes(np.diff(bounds.clip(start, start + count)))
    # Each window is hashed with its document, so that sorting brings its repeats together.
    keys = owners.astype(np.uint64)
    for offset in range(_WINDOW):
        keys = (keys + words[offset : offset + count]) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    bits = np.uint64(count.bit_length())
    packed = np.sort(keys >> bits << bits | np.arange(count, dtype=np.uint64))
    offsets = (packed & ((np.uint64(1) << bits) - np.uint64(1))).astype(np.int64)
    firsts = np.flatnonzero(changes(packed >> bits))
    times = np.diff(firsts, append=count)
    gaps = np.diff(offsets, append=0)
    lasts = firsts + times - 1
    gaps[lasts] = gaps[lasts - 1]
    least, most = np.minimum.reduceat(gaps, firsts), np.maximum.reduceat(gaps, firsts)
    steady = (times >= _LEAST_TIMES) & (least >= _PAGE_TOKENS[0]) & (most <= _PAGE_TOKENS[1])
    # Pages differ in length, and more so the more of them there are.
    steady &= most <= least * np.minimum(times * 0.75 - 0.75, 6)
    steady &= offsets[lasts] - offsets[firsts] >= 0.5 * np.diff(bounds)[owners[offsets[firsts]]]
    found = np.flatnonzero(steady)
    for at in found[np.argsort(-times[found], kind="stable")].tolist():
        yield offsets[firsts[at] : firsts[at] + times[at]]


def _grown(e: Evidence, words: Ints, places: Ints, start: int, taken: Bools) -> list[_Row]:
    """Grow the run both ways, for as long as every occurrence agrees."""
    around = words.take(places[:, None] + np.arange(-_LONGEST, _LONGEST), mode="clip")
    differs = np.flatnonzero((around != around[0]).any(axis=0)) - _LONGEST
    first = max(int(differs[differs < 0].max(initial=-_LONGEST - 1)) + 1, -int(places[0]))
    end = min(int(differs[differs >= 0].min(initial=_LONGEST)), len(words) - int(places[-1]))
    taken[(places[:, None] + np.arange(first, end)).ravel()] = True
    # A full stop at its start belongs to the sentence before the header.
    while first < end and e.word_values[int(e.words[start + places[0] + first])] in (".", ","):
        first += 1
    span = np.arange(first, end) + places[0] + start
    if e.is_alphabetic[e.words[span]].sum() < 3:
        return []
    text = quoted(" ".join(e.texts(span)))
    return [(start + at + first, end - first, len(places), text) for at in places.tolist()]
