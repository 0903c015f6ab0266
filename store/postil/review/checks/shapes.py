"""Tags that contradict what a token looks like.

No tag set is assumed: a tag counts as one for punctuation if the corpus uses it mostly for that.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.arrays import Bools
from postil.review.evidence import Evidence, findings, in_quotes, numbers

_MARKS = r"""[.,;:!?()\[\]{}"“”«»…。，、؟،]+"""
# Signs that are never read as a word, unlike & + % or @.
_SYMBOLS = r"[\p{So}|^\\]+"
_DIGITS = r"[0-9]+(?:[.,][0-9]+)*"


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    size = len(e.tag_values)
    uses = np.maximum(e.snapshot.lexicons["pos"].counts(), 1)
    signs = e.where(e.matching(r"[^\p{L}\p{N}]+"))
    for_signs = np.bincount(e.tags[signs], minlength=size) / uses > 0.6
    digits = e.where(e.matching(_DIGITS))
    for_numbers = np.bincount(e.tags[digits], minlength=size) / uses > 0.3
    marks = e.matching(_MARKS)
    yield from _against(e, "punctuation", marks, for_signs, 0.99, strict=True)
    yield from _against(e, "a symbol", e.matching(_SYMBOLS), for_signs, 0.8)
    yield from _against(e, "a number", e.matching(_DIGITS), for_numbers, 0.6)
    for_marks = np.bincount(e.tags[signs[marks[e.words[signs]]]], minlength=size) / uses > 0.5
    yield from _against(e, "a word", e.matching(r"\p{L}{3,}"), ~for_marks, 0.97)


def _against(
    e: Evidence, what: str, shaped: Bools, fitting: Bools, score: float, strict: bool = False
) -> Iterator[pl.DataFrame]:
    """If `strict`, even a fitting tag is doubted where the same token nearly always has another."""
    e.progress.check()
    positions = e.where(shaped)
    tags = e.tags[positions]
    wrong = ~fitting[tags] & (tags > 0)
    usable = fitting & (np.arange(len(fitting)) > 0)
    if not (wrong.any() or strict) or not usable.any():
        return
    concerned = np.zeros(len(shaped), bool)
    concerned[e.words[positions if strict else positions[wrong]]] = True
    positions = positions[concerned[e.words[positions]] & (tags > 0)]
    table = pl.DataFrame({"position": positions, "word": e.words[positions], "tag": e.tags[positions]})
    pairs = table.group_by("word", "tag").len().with_columns(uses=pl.col("len").sum().over("word"))
    usual = pairs.filter(usable[pairs["tag"].to_numpy()]).sort("len", "tag").unique("word", keep="last")
    general = int(np.argmax(np.bincount(tags, minlength=len(usable)) * usable + usable))
    pairs = pairs.join(usual.select("word", better="tag", agreeing="len"), on="word", how="left")
    pairs = pairs.with_columns(pl.col("better").fill_null(general), pl.col("agreeing").fill_null(0))
    outvoted = (pl.col("agreeing") > 0.8 * pl.col("uses")) & (pl.col("tag") != pl.col("better"))
    pairs = pairs.with_columns(fits=fitting[pairs["tag"].to_numpy()])
    table = table.join(pairs.filter(~pl.col("fits") | (outvoted & strict)), on=["word", "tag"], maintain_order="left")
    table = table[e.few(table["position"].to_numpy())]
    tag, better = e.tag_values.gather(table["tag"]), e.tag_values.gather(table["better"])
    agreeing = table["agreeing"].to_numpy()
    known = better + " in " + numbers(agreeing) + " of " + numbers(table["uses"].to_numpy() - 1) + " other uses"
    evidence = known.zip_with(pl.Series(agreeing > 0), "such tokens are mostly " + better)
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
