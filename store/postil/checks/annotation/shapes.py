"""Tags that contradict what a token looks like.

In a tag set that Postil does not know, a tag counts as one for punctuation if the corpus
uses it mostly for that.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.arrays import Bools
from postil.checks.evidence import Evidence, findings, in_other_uses, in_quotes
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
    yield from _against(e, "punctuation", _MARKS, for_signs, for_marks, 0.99)
    yield from _against(e, "a symbol", _SYMBOLS, for_signs, for_symbols, 0.8)
    for_numbers = tags_for(_DIGITS, 0.3, "NUM")
    yield from _against(e, "a number", _DIGITS, for_numbers | (classes == "X"), for_numbers, 0.6)
    for_words = ~for_signs & (classes != "X")
    yield from _against(e, "a word", r"\p{L}{3,}", ~for_marks, for_words, 0.97)


def _against(
    e: Evidence, what: str, pattern: str, fitting: Bools, suggested: Bools, score: float
) -> Iterator[pl.DataFrame]:
    """A mark is doubted even with a fitting tag, if it nearly always has another."""
    shaped, strict = e.matching(pattern), pattern == _MARKS
    e.progress.check()
    positions = e.where(shaped)
    tags = e.tags[positions]
    wrong = ~fitting[tags] & (tags > 0)
    usable = suggested & (np.arange(len(fitting)) > 0)
    if not (wrong.any() or strict) or not usable.any():
        return
    concerned = np.zeros(len(shaped), bool)
    concerned[e.words[positions if strict else positions[wrong]]] = True
    positions = positions[concerned[e.words[positions]] & (tags > 0)]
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
    outvoted = (pl.col("agreeing") > 0.8 * pl.col("uses")) & (pl.col("tag") != pl.col("better"))
    pairs = pairs.with_columns(fits=fitting[pairs["tag"].to_numpy()])
    table = table.join(
        pairs.filter(~pl.col("fits") | (outvoted & strict)),
        on=["word", "tag"],
        maintain_order="left",
    )
    table = table[e.few(table["position"].to_numpy())]
    tag, better = e.tag_values.gather(table["tag"]), e.tag_values.gather(table["better"])
    agreeing, uses = table["agreeing"].to_numpy(), table["uses"].to_numpy()
    known = better + in_other_uses(agreeing, uses - 1)
    evidence = known.zip_with(pl.Series(agreeing * 2 >= uses), "such tokens are mostly " + better)
    yield findings(
        "tag against shape",
        table["position"].to_numpy(),
        attribute="pos",
        action="set",
        suggestion=better,
        reason=f"{what} tagged " + tag + "; " + evidence,
        group=in_quotes(e.word_values.gather(table["word"])) + " → " + better,
        score=np.where(table["fits"].to_numpy(), score - 0.15, score),
    )
