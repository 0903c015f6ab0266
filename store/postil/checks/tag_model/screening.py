"""A quick look at every token, to choose those that deserve a close one."""

import numpy as np

from postil.arrays import Floats, Ints
from postil.checks.tag_model.contexts import Contexts
from postil.checks.tag_model.tally import Tally
from postil.checks.tag_model.tokens import Tokens
from postil.checks.tag_model.words import Words


def rough_doubts(tokens: Tokens, words: Words, contexts: Contexts) -> Floats:
    """For each token, roughly the chance that another tag fits; 0 where it has none."""
    by_word, by_frame = words.rough_chances(), _frame_factors(tokens, contexts)
    doubts = np.empty(tokens.length, np.float32)
    for piece in tokens.pieces():
        tags = tokens.tags[piece]
        chances = by_word.at(words.forms[piece], tags)
        against = 1 - chances
        support = chances * by_frame.at(contexts.frames(piece), tags)
        doubts[piece] = against / (against + support) * (tags > 0)
    return doubts


def _frame_factors(tokens: Tokens, contexts: Contexts) -> Tally:
    frames, tags, counts = contexts.by_frame.entries()
    which = np.unique(frames, return_inverse=True)[1]
    prior = tokens.prior[tags]
    chances = (counts - 1 + 5 * prior) / (np.bincount(which, counts)[which] - 1 + 5)
    entries = (frames, tags, chances / prior)
    return tokens.tally([entries], (tokens.edge + 1) ** 2, np.float32)


def most_doubted(tokens: Tokens, doubts: Floats, count: int) -> Ints:
    """The positions of at most `count` tagged tokens, in order. Ties go to the earliest."""
    kept: Ints = np.zeros(0, np.int64)
    floor = 0.0
    found: list[Ints] = []
    for piece in tokens.pieces():
        found.append(np.flatnonzero(doubts[piece] > floor) + piece.start)
        # Thinning them out after every piece would take time as the square of the corpus.
        if sum(map(len, found)) > count or piece.stop >= tokens.length:
            kept, found = np.concatenate([kept, *found]), []
            if len(kept) > count:
                values = doubts[kept]
                floor = float(np.partition(values, -count)[-count])
                chosen = values > floor
                chosen[np.flatnonzero(values == floor)[: count - chosen.sum()]] = True
                kept = kept[chosen]
    return kept
