"""Two tokens that were left as one."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.arrays import changes
from postil.checks.evidence import Evidence, Kind
from postil.editing.structure import SPLIT_TOKEN
from postil.text.english import is_english_word

_AROUND_PUNCTUATION = r"\p{L}{3,}[,;!?]\p{L}{2,}|\p{Ll}{3,}\.\p{Lu}\p{Ll}+"
_AROUND_BRACKET = r"\p{L}{3,}[(\[]\p{L}{3,}|\p{L}{2,}[)\]]\p{L}{3,}|\p{L}{2,}--+"
# A pattern for the whole word, what has been glued, and the score.
_PATTERNS = (
    (r".*[\p{L})\]]\.?\[[0-9][0-9,\-–]*\]?", "a word and a citation", 0.9),
    (_AROUND_PUNCTUATION, "two words and a punctuation mark", 0.8),
    (_AROUND_BRACKET, "a word and a bracket or dash", 0.7),
)
_PART = r"[\p{L}\p{N}\p{M}]+(?:['’\-][\p{L}\p{N}]+)*|-+|\S"
_SHORTEST_PART = 3
_GLUED = Kind("glued token", "token", SPLIT_TOKEN, "{parts}")


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    for pattern, what, score in _PATTERNS:
        at = e.where(e.matching(pattern) & ~e.matching(".*(?:://|@).*"))
        parts = e.texts(at).str.extract_all(_PART).list.join(" ")
        table = pl.DataFrame({"position": at, "parts": parts})
        evidence, group = f"{what} in one token", f"{what} glued"
        yield e.findings(_GLUED, table, evidence=evidence, group=group, score=score)
    yield _run_together(e)


def _run_together(e: Evidence) -> pl.DataFrame:
    """A word that the corpus more often writes as two, with or without a hyphen."""
    rare = np.flatnonzero(e.is_alphabetic & (e.word_counts > 0) & (e.word_counts <= 3))
    whole = pl.DataFrame(
        {"id": rare, "whole": e.word_values.gather(rare), "uses": e.word_counts[rare]}
    )
    pairs = _usual_pairs(e)
    first, second = (e.word_values.gather(pairs[name]) for name in ("first", "second"))
    found = pairs.with_columns(whole=first + second).join(whole, on="whole")
    found = found.filter(pl.col("len") >= pl.col("uses"))
    first, second = (e.word_values.gather(found[name]) for name in ("first", "second"))
    found = found.with_columns(
        parts=first + pl.Series([" ", " - "]).gather(found["hyphen"]) + second
    )
    found = found.sort("len", "parts").unique("id", keep="last")
    # "cannot" and "network" are words in their own right.
    is_word = pl.Series(map(is_english_word, found["whole"]), dtype=pl.Boolean)
    return e.findings(
        _GLUED,
        e.uses(found.filter(~is_word)),
        evidence="the corpus has “{parts:.40}” ({len}×)",
        group="“{word:.40}” → {parts}",
        score=0.65,
    )


def _usual_pairs(e: Evidence) -> pl.DataFrame:
    """The ids of words that stand side by side more than once, or ever around a hyphen."""
    parts = e.matching(rf"\p{{L}}{{{_SHORTEST_PART},}}") & (e.word_counts > 1)
    is_hyphen = e.matching("[-‐]")
    # Each pair is one number, since sorting those takes far less memory than grouping.
    keys, count = np.empty(e.word_counts[parts].sum(), np.int64), 0
    for piece in e.pieces():
        firsts = e.where_in(piece, parts)
        hyphenated = is_hyphen[e.word_at(firsts + 1)]
        seconds = e.word_at(firsts + 1 + hyphenated).astype(np.int64)
        packed = e.words[firsts].astype(np.int64) << 32 | seconds << 1 | hyphenated
        packed = packed[parts[seconds]]
        keys[count : count + len(packed)] = packed
        count += len(packed)
    keys = keys[:count]
    keys.sort()
    opens = changes(keys)
    recurs = np.concatenate((~opens[1:], False), axis=None)
    is_usual = opens & (recurs | (keys.astype(np.uint8) & 1).view(bool))
    starts = np.flatnonzero(is_usual)
    usual = keys[starts]
    return pl.DataFrame(
        {
            "first": usual >> 32,
            "second": (usual & 0xFFFF_FFFF) >> 1,
            "hyphen": usual & 1,
            "len": keys.searchsorted(usual, side="right") - starts,
        }
    )
