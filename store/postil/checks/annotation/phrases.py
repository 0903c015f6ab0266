"""The same three words, with two different tags on the middle one."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.arrays import Bools, distinct
from postil.checks.evidence import Evidence, findings, in_quotes, numbers

_PHRASE = ("before", "word", "after")
_TOKENS_A_PASS = 8_000_000


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    # Only a word that has two tags somewhere can have two in a phrase.
    ambiguous = e.varying(e.tags) & e.is_alphabetic
    # The words are taken a share at a time, so that a large corpus needs little more memory.
    shares = np.cumsum(e.word_counts * ambiguous) // _TOKENS_A_PASS
    found = [_outvoted(e, ambiguous & (shares == share)) for share in distinct(shares)]
    table = pl.concat(found).sort("position")
    scores = (0.62 * table["most"] / (table["most"] + table["len"] + 1)).to_numpy()
    kept = e.few(table["position"].to_numpy(), scores)
    table = table[kept]
    before, word, after = (e.word_values.gather(table[name]) for name in _PHRASE)
    tag, better = e.tag_values.gather(table["tag"]), e.tag_values.gather(table["better"])
    words = in_quotes(before + " " + word + " " + after)
    counts = (
        better
        + " "
        + numbers(table["most"].to_numpy())
        + " times and "
        + tag
        + " "
        + numbers(table["len"].to_numpy())
    )
    yield findings(
        "same phrase, two tags",
        table["position"].to_numpy(),
        attribute="pos",
        action="set",
        suggestion=better,
        reason="in " + words + " it is " + counts + "; the majority may be the wrong one",
        group=words + " " + tag + " → " + better,
        score=scores[kept],
    )


def _outvoted(e: Evidence, wanted: Bools) -> pl.DataFrame:
    """The uses of some words whose tag is not the usual one in their phrase."""
    repeated = e.is_alphabetic & (e.word_counts > 1)

    def phrases_in(piece: slice) -> pl.DataFrame:
        at = e.where_in(piece, wanted)
        at = at[~e.opens_sentence[at] & ~e.opens_sentence[at + 1] & (e.tags[at] > 0)]
        at = at[repeated[e.words[at - 1]] & repeated[e.words[at + 1]]]
        words = dict(zip(_PHRASE, (e.words[at + n] for n in (-1, 0, 1)), strict=True))
        return pl.DataFrame(words | {"position": at, "tag": e.tags[at]})

    table = pl.concat(map(phrases_in, e.pieces()))
    pairs = table.group_by(*_PHRASE, "tag").len().filter(pl.len().over(_PHRASE) > 1)
    usual = (
        pairs.sort("len", "tag")
        .unique(_PHRASE, keep="last")
        .rename({"tag": "better", "len": "most"})
    )
    rarer = pairs.join(usual, on=_PHRASE).filter(pl.col("len") < pl.col("most"))
    return table.join(rarer, on=[*_PHRASE, "tag"])
