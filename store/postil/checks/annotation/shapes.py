"""Tags that contradict what a token looks like.

In a tag set that Postil does not know, a tag counts as one for punctuation if the corpus
uses it mostly for that.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.arrays import Bools
from postil.checks.evidence import Evidence, Kind, in_other_uses
from postil.editing.history.edits import SET
from postil.text.tagsets import word_class

_MARKS = r"""[.,;:!?()\[\]{}"“”«»…。，、؟،]+"""
# Signs that are never read as a word, unlike & + % or @.
_SYMBOLS = r"[\p{So}|^\\]+"
_DIGITS = r"[0-9]+(?:[.,][0-9]+)*"


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    uses = np.maximum(e.tag_counts, 1)
    classes = np.array([word_class(tag) for tag in e.tag_values])

    def tags_for(pattern: str, share: float, *known: str) -> Bools:
        counts = np.bincount(e.tags[e.where(e.matching(pattern))], minlength=len(uses))
        return np.where(classes == "", counts / uses > share, np.isin(classes, known))

    for_signs = tags_for(r"[^\p{L}\p{N}]+", 0.6, "PUNCT", "SYM")
    for_marks = tags_for(_MARKS, 0.5, "PUNCT")
    for_symbols = classes == "SYM" if "SYM" in classes else for_signs
    yield from _contradicted(e, "punctuation", _MARKS, for_signs, for_marks, 0.99)
    yield from _contradicted(e, "a symbol", _SYMBOLS, for_signs, for_symbols, 0.8)
    for_numbers = tags_for(_DIGITS, 0.3, "NUM")
    yield from _contradicted(
        e, "a number", _DIGITS, for_numbers | (classes == "X"), for_numbers, 0.6
    )
    for_words = ~for_signs & (classes != "X")
    yield from _contradicted(e, "a word", r"\p{L}{3,}", ~for_marks, for_words, 0.97)


def _contradicted(
    e: Evidence, what: str, pattern: str, fitting: Bools, suggested: Bools, score: float
) -> Iterator[pl.DataFrame]:
    """Tokens that match `pattern`, and whose tag is not among the `fitting` ones.

    Punctuation is reported even with a fitting tag, if the same mark nearly always has another.
    """
    shaped, strict = e.matching(pattern), pattern == _MARKS
    e.progress.check()
    positions = e.where(shaped)
    tags = e.tags[positions]
    wrong = ~fitting[tags] & (tags > 0)
    usable = suggested & (np.arange(len(fitting)) > 0)
    if not (wrong.any() or strict) or not usable.any():
        return
    is_suspect = np.zeros(len(shaped), bool)
    is_suspect[e.words[positions if strict else positions[wrong]]] = True
    positions = positions[is_suspect[e.words[positions]] & (tags > 0)]
    table = pl.DataFrame(
        {"position": positions, "word": e.words[positions], "tag": e.tags[positions]}
    )
    pairs = table.group_by("word", "tag").len().with_columns(uses=pl.col("len").sum().over("word"))
    usual = (
        pairs.filter(usable[pairs["tag"].to_numpy()]).sort("len", "tag").unique("word", keep="last")
    )
    general = int(np.argmax(np.bincount(tags, minlength=len(usable)) * usable + usable))
    pairs = pairs.join(usual.select("word", better="tag", agreeing="len"), on="word", how="left")
    pairs = pairs.with_columns(pl.col("better").fill_null(general), pl.col("agreeing").fill_null(0))
    is_unusual = (pl.col("agreeing") > 0.8 * pl.col("uses")) & (pl.col("tag") != pl.col("better"))
    pairs = pairs.with_columns(fits=fitting[pairs["tag"].to_numpy()])
    pairs = pairs.filter(~pl.col("fits") | (is_unusual & strict))
    pairs = pairs.with_columns(
        better=e.tag_values.gather(pairs["better"]), others=pl.col("uses") - 1
    )
    evidence = (
        pl.when(pl.col("agreeing") * 2 >= pl.col("uses"))
        .then(pl.format("{better} {}", in_other_uses()))
        .otherwise(pl.format("such tokens are mostly {better}"))
    )
    yield e.findings(
        Kind("tag against shape", "pos", SET, "{better}"),
        table.join(pairs, on=["word", "tag"], maintain_order="left"),
        observed=what + " tagged {tag}",
        evidence=evidence,
        group="“{word:.40}” → {better}",
        score=pl.when("fits").then(score - 0.15).otherwise(score),
    )
