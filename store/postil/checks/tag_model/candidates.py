"""A cheap score for every token, which picks those that the full model is run on."""

import numpy as np

from postil.arrays import Floats, Ints
from postil.checks.tag_model.contexts import Contexts
from postil.checks.tag_model.counts import CountTable
from postil.checks.tag_model.tokens import Tokens
from postil.checks.tag_model.words import Words


def rough_scores(tokens: Tokens, words: Words, contexts: Contexts) -> Floats:
    """For each token, roughly the chance that another tag fits; 0 where it has none."""
    by_word, by_frame = words.rough_chances(), _frame_factors(tokens, contexts)
    scores = np.empty(tokens.length, np.float32)
    for piece in tokens.pieces():
        tags = tokens.tags[piece]
        chances = by_word.at(words.forms[piece], tags)
        against = 1 - chances
        support = chances * by_frame.at(contexts.frames(piece), tags)
        scores[piece] = against / (against + support) * (tags > 0)
    return scores


def _frame_factors(tokens: Tokens, contexts: Contexts) -> CountTable:
    frames, tags, counts = contexts.by_frame.entries()
    which = np.unique(frames, return_inverse=True)[1]
    prior = tokens.prior[tags]
    chances = (counts - 1 + 5 * prior) / (np.bincount(which, counts)[which] - 1 + 5)
    entries = (frames, tags, chances / prior)
    return tokens.table([entries], (tokens.edge + 1) ** 2, np.float32)


def highest_scoring(tokens: Tokens, scores: Floats, count: int) -> Ints:
    """The positions of at most `count` tagged tokens, in order. Ties go to the earliest."""
    kept: Ints = np.zeros(0, np.int64)
    floor = 0.0
    found: list[Ints] = []
    for piece in tokens.pieces():
        found.append(np.flatnonzero(scores[piece] > floor) + piece.start)
        # Selecting after every piece would take quadratic time.
        if sum(map(len, found)) > count or piece.stop >= tokens.length:
            kept, found = np.concatenate([kept, *found]), []
            if len(kept) > count:
                values = scores[kept]
                floor = float(np.partition(values, -count)[-count])
                chosen = values > floor
                chosen[np.flatnonzero(values == floor)[: count - chosen.sum()]] = True
                kept = kept[chosen]
    return kept
