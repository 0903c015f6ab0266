"""Tags that the rest of the corpus makes unlikely."""

from collections.abc import Iterator

import polars as pl

from postil.checks.evidence import (
    MOST_OF_A_KIND,
    Evidence,
    findings,
    in_other_uses,
    in_quotes,
    numbers,
)
from postil.checks.tag_model import TaggedText, doubtful_tags

_ENOUGH = 50_000


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    text = TaggedText(
        e.words, e.tags, e.lemmas, e.word_values, e.tag_values, e.lemma_values, e.sentences
    )
    # For a part of the corpus, more must be found to leave enough.
    limit = MOST_OF_A_KIND * (1 if e.scope is None else min(len(e) // max(len(e.scope), 1), 20))
    # Taggers miss about one token in twenty. A small corpus raises more doubts, nearly all idle.
    limit = min(limit, max(len(e) // 20, 20))
    doubts = doubtful_tags(text, limit, e.progress)
    kept = e.few(doubts.positions)
    positions = doubts.positions[kept]
    tags, better = (
        e.tag_values.gather(e.tags[positions]),
        e.tag_values.gather(doubts.suggestions[kept]),
    )
    uses, agreeing = doubts.word_uses[kept], doubts.word_agreeing[kept]
    places, alike = doubts.context_uses[kept], doubts.context_agreeing[kept]
    by_word = better + in_other_uses(agreeing, uses)
    by_context = (
        better
        + " in "
        + numbers(alike)
        + " of "
        + numbers(places)
        + " places between the same tags"
    )
    by_form = "its shape, its ending and its neighbours together suggest " + better
    # A count is given as the reason only if it does speak for the suggestion.
    word_speaks = (agreeing > 0) & (agreeing * 3 >= uses)
    context_speaks = (alike > 1) & (alike * 3 >= places)
    evidence = by_word.zip_with(
        pl.Series(word_speaks), by_context.zip_with(pl.Series(context_speaks), by_form)
    )
    # What a small corpus teaches is unsure, so there the other checks' findings come first.
    trust = min(len(e) / _ENOUGH, 1) ** 0.25
    yield findings(
        "unlikely tag",
        positions,
        attribute="pos",
        action="set",
        suggestion=better,
        reason="tagged " + tags + " here; " + evidence,
        group=in_quotes(e.texts(positions).str.to_lowercase()) + " " + tags + " → " + better,
        score=doubts.scores[kept] * trust,
    )
