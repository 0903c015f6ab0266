"""One word with one tag, but two lemmas."""

from collections.abc import Iterator

import polars as pl

from postil.checks.evidence import Evidence, findings, in_quotes, numbers


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    at = e.where(e.varying(e.lemmas))
    at = at[e.lemmas[at] > 0]
    table = pl.DataFrame(
        {"position": at, "word": e.words[at], "tag": e.tags[at], "lemma": e.lemmas[at]}
    )
    key = ["word", "tag"]
    kinds = table.group_by(*key, "lemma").len()
    usual = (
        kinds.sort("len", "lemma")
        .unique(key, keep="last")
        .rename({"lemma": "better", "len": "most"})
    )
    rarer = kinds.join(usual, on=key).filter(pl.col("lemma") != pl.col("better"))
    table = table.join(rarer, on=[*key, "lemma"], maintain_order="left")
    scores = (0.85 * table["most"] / (table["most"] + table["len"] + 1)).to_numpy()
    kept = e.few(table["position"].to_numpy(), scores)
    table = table[kept]
    lemma, better = e.lemma_values.gather(table["lemma"]), e.lemma_values.gather(table["better"])
    word = (
        in_quotes(e.word_values.gather(table["word"])) + " as " + e.tag_values.gather(table["tag"])
    )
    most, here = numbers(table["most"].to_numpy()), numbers(table["len"].to_numpy())
    yield findings(
        "two lemmas",
        table["position"].to_numpy(),
        attribute="lemma",
        action="set",
        suggestion=better,
        reason=word
        + " has the lemma "
        + in_quotes(better)
        + " in "
        + most
        + " uses and "
        + in_quotes(lemma)
        + " in "
        + here,
        group=word + ": " + lemma + " → " + better,
        score=scores[kept],
    )
