"""The same three words, with two different tags on the middle one."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.arrays import Bools, distinct
from postil.checks.evidence import Evidence, Kind, with_commonest
from postil.editing.history.edits import SET

_PHRASE = ("before", "word", "after")
_TOKENS_A_PASS = 8_000_000


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    # Only a word that has two tags somewhere can have two in a phrase.
    ambiguous = e.has_several(e.tags) & e.is_alphabetic
    # The words are taken in several passes, so that a large corpus needs little more memory.
    passes = np.cumsum(e.word_counts * ambiguous) // _TOKENS_A_PASS
    found = [_unusual_tags(e, ambiguous & (passes == number)) for number in distinct(passes)]
    table = pl.concat(found).sort("position")
    words = (e.word_values.gather(table[name]) for name in _PHRASE)
    yield e.findings(
        Kind("same phrase, two tags", "pos", SET, "{usual}"),
        table.with_columns(
            phrase=pl.concat_str(map(pl.lit, words), separator=" "),
            usual=e.tag_values.gather(table["usual"]),
        ),
        evidence="in “{phrase:.40}” it is {usual} {most} times and {tag} {len}; "
        "the majority may be the wrong one",
        group="“{phrase:.40}” {tag} → {usual}",
        score=0.62 * pl.col("most") / (pl.col("most") + pl.col("len") + 1),
    )


def _unusual_tags(e: Evidence, wanted: Bools) -> pl.DataFrame:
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
    rarer = with_commonest(pairs, _PHRASE, "tag").filter(pl.col("len") < pl.col("most"))
    return table.join(rarer, on=[*_PHRASE, "tag"])
