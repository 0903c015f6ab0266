"""The same three words, with two different tags on the middle one."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.review.evidence import Evidence, findings, in_quotes, numbers


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    # Only a word that has two tags somewhere can have two in a phrase.
    some_tag = np.zeros(len(e.word_values), e.tags.dtype)
    some_tag[e.words] = e.tags
    ambiguous = np.zeros(len(e.word_values), bool)
    ambiguous[e.words[some_tag.take(e.words) != e.tags]] = True
    at = e.where(ambiguous & e.is_alphabetic)
    at = at[~e.opens_sentence[at] & ~e.opens_sentence[at + 1] & (e.tags[at] > 0)]
    repeated = e.is_alphabetic & (e.word_counts > 1)
    at = at[repeated[e.words[at - 1]] & repeated[e.words[at + 1]]]
    e.progress.check()
    phrase = ["before", "word", "after"]
    table = pl.DataFrame(dict(zip(phrase, (e.words[at + n] for n in (-1, 0, 1)), strict=True)))
    table = table.with_columns(position=at, tag=e.tags[at])
    pairs = table.group_by(*phrase, "tag").len().filter(pl.len().over(phrase) > 1)
    usual = (
        pairs.sort("len", "tag")
        .unique(phrase, keep="last")
        .rename({"tag": "better", "len": "most"})
    )
    rarer = pairs.join(usual, on=phrase).filter(pl.col("len") < pl.col("most"))
    table = table.join(rarer, on=[*phrase, "tag"], maintain_order="left")
    scores = (0.62 * table["most"] / (table["most"] + table["len"] + 1)).to_numpy()
    kept = e.few(table["position"].to_numpy(), scores)
    table = table[kept]
    before, word, after = (e.word_values.gather(table[name]) for name in phrase)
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
