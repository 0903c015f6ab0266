"""One word with one tag, but two lemmas."""

from collections.abc import Iterator

import polars as pl

from postil.checks.evidence import Evidence, Kind, with_commonest
from postil.editing.history.edits import SET


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    at = e.where(e.has_several(e.lemmas))
    at = at[e.lemmas[at] > 0]
    table = pl.DataFrame(
        {"position": at, "word": e.words[at], "tag": e.tags[at], "lemma": e.lemmas[at]}
    )
    key = ["word", "tag"]
    counts = with_commonest(table.group_by(*key, "lemma").len(), key, "lemma")
    rarer = counts.filter(pl.col("lemma") != pl.col("usual"))
    rarer = rarer.with_columns(usual=e.lemma_values.gather(rarer["usual"]))
    yield e.findings(
        Kind("two lemmas", "lemma", SET, "{usual}"),
        table.join(rarer, on=[*key, "lemma"], maintain_order="left"),
        evidence="“{word:.40}” as {tag} has the lemma “{usual:.40}” in {most} uses "
        "and “{lemma:.40}” in {len}",
        group="“{word:.40}” as {tag}: {lemma} → {usual}",
        score=0.85 * pl.col("most") / (pl.col("most") + pl.col("len") + 1),
    )
