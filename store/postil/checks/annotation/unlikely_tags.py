"""Tags that the rest of the corpus makes unlikely."""

from collections.abc import Iterator

import polars as pl

from postil.checks.evidence import MAX_PER_KIND, Evidence, Kind, in_other_uses
from postil.checks.tag_model.ranking import find_unlikely_tags
from postil.checks.tag_model.tokens import TaggedText
from postil.editing.history.edits import SET

# In a corpus of fewer tokens the model is less reliable, and its scores are lowered.
_RELIABLE_FROM = 50_000


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    text = TaggedText(
        e.words, e.tags, e.lemmas, e.word_values, e.tag_values, e.lemma_values, e.sentences
    )
    # The model ranks the whole corpus, so it must find more for enough to lie in a scope.
    limit = MAX_PER_KIND * (1 if e.scope is None else min(len(e) // max(len(e.scope), 1), 20))
    # Taggers miss about one token in twenty. Findings beyond that are nearly all false.
    limit = min(limit, max(len(e) // 20, 20))
    found = find_unlikely_tags(text, limit, e.progress)
    # A count is given as the reason only if it supports the suggestion.
    agreeing, alike = pl.col("agreeing"), pl.col("alike")
    evidence = (
        pl.when(agreeing > 0, agreeing * 3 >= pl.col("others"))
        .then(pl.format("{better} {}", in_other_uses()))
        .when(alike > 1, alike * 3 >= pl.col("places"))
        .then(pl.format("{better} in {alike} of {places} places between the same tags"))
        .otherwise(pl.format("its shape, its ending and its neighbours together suggest {better}"))
    )
    yield e.findings(
        Kind("unlikely tag", "pos", SET, "{better}"),
        found.with_columns(better=e.tag_values.gather(found["better"])),
        observed="tagged {tag} here",
        evidence=evidence,
        group=pl.format("“{:.40}” {tag} → {better}", pl.col("word").str.to_lowercase()),
        score=pl.col("score") * min(len(e) / _RELIABLE_FROM, 1) ** 0.25,
    )
