"""Two tokens that were left as one."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.review.evidence import Evidence, findings, in_quotes, numbers
from postil.review.structure import SPLIT_TOKEN
from postil.text.english import is_english_word

# A pattern for the whole word, what has been glued, and how sure that is.
_PATTERNS = (
    (r".*[\p{L})\]]\.?\[[0-9][0-9,\-–]*\]?", "a word and a citation", 0.9),
    (
        r"\p{L}{3,}[,;!?]\p{L}{2,}|\p{Ll}{3,}\.\p{Lu}\p{Ll}+",
        "two words and a punctuation mark",
        0.8,
    ),
    (
        r"\p{L}{3,}[(\[]\p{L}{3,}|\p{L}{2,}[)\]]\p{L}{3,}|\p{L}{2,}--+",
        "a word and a bracket or dash",
        0.7,
    ),
)
_PIECE = r"[\p{L}\p{N}\p{M}]+(?:['’\-][\p{L}\p{N}]+)*|-+|\S"
_SHORTEST_PART = 3


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    for pattern, what, score in _PATTERNS:
        positions = e.where(e.matching(pattern) & ~e.matching(".*(?:://|@).*"))
        positions = positions[e.few(positions)]
        parts = e.texts(positions).str.extract_all(_PIECE).list.join(" ")
        yield findings(
            "glued token",
            positions,
            attribute="token",
            action=SPLIT_TOKEN,
            suggestion=parts,
            reason=f"{what} in one token",
            group=f"{what} glued",
            score=score,
        )
    yield from _run_together(e)


def _run_together(e: Evidence) -> Iterator[pl.DataFrame]:
    """A word that the corpus more often writes as two, with or without a hyphen."""
    rare = np.flatnonzero(e.is_alphabetic & (e.word_counts > 0) & (e.word_counts <= 3))
    whole = pl.DataFrame(
        {"id": rare, "whole": e.word_values.gather(rare), "uses": e.word_counts[rare]}
    )
    parts = e.matching(rf"\p{{L}}{{{_SHORTEST_PART},}}") & (e.word_counts > 1)
    firsts = e.where(parts)
    hyphenated = e.matching("[-‐]")[e.word_at(firsts + 1)]
    seconds = e.word_at(firsts + 1 + hyphenated)
    e.progress.check()
    pairs = pl.DataFrame(
        {"first": e.words[firsts], "second": seconds, "hyphen": hyphenated}
    ).filter(parts[seconds])
    pairs = pairs.group_by(pl.all()).len().filter(pl.col("hyphen") | (pl.col("len") > 1))
    first, second = (e.word_values.gather(pairs[name]) for name in ("first", "second"))
    between = pl.Series([" ", " - "]).gather(pairs["hyphen"].cast(pl.UInt8))
    pairs = pairs.with_columns(whole=first + second, parts=first + between + second)
    found = whole.join(pairs, on="whole").filter(pl.col("len") >= pl.col("uses"))
    found = found.sort("len", "parts").unique("id", keep="last")
    # "cannot" and "network" are words in their own right.
    found = found.filter(
        pl.Series([not is_english_word(word) for word in found["whole"]], dtype=pl.Boolean)
    )
    wanted = np.zeros(len(e.word_values), bool)
    wanted[found["id"].to_numpy()] = True
    positions = e.where(wanted)
    positions = positions[e.few(positions)]
    table = pl.DataFrame({"id": e.words[positions].astype(np.int64)}).join(
        found, on="id", maintain_order="left"
    )
    yield findings(
        "glued token",
        positions,
        attribute="token",
        action=SPLIT_TOKEN,
        suggestion=table["parts"],
        reason="the corpus has "
        + in_quotes(table["parts"])
        + " ("
        + numbers(table["len"].to_numpy())
        + "×)",
        group=in_quotes(table["whole"]) + " → " + table["parts"],
        score=0.65,
    )
