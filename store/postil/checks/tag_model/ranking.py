"""Rank tokens by how likely their tags are to be wrong."""

import numpy as np
import polars as pl

from postil import parallel
from postil.arrays import Floats, Ints
from postil.checks.tag_model import candidates, weights
from postil.checks.tag_model.contexts import Contexts
from postil.checks.tag_model.counts import CountTable
from postil.checks.tag_model.tokens import TaggedText, Tokens
from postil.checks.tag_model.words import WordProbabilities, Words
from postil.progress import Progress

# Work is measured in cells, tokens times tags, so that large tag sets take no more memory.
_BATCH_CELLS = 1 << 16
_FITTING_CELLS = 1 << 18
_CANDIDATE_CELLS = 1 << 20
_CANDIDATES_PER_FINDING = 5
# Added to the weaker factors, so that none rules a tag out by itself.
_FLOOR = 0.05
# The factors of the context come after the prior, the word and its family.
_CONTEXT = slice(3, None)
_COLUMNS = ("position", "better", "score", "others", "agreeing", "places", "alike")


def find_unlikely_tags(text: TaggedText, limit: int, progress: Progress) -> pl.DataFrame:
    """At most `limit` tokens for which the rest of the corpus prefers another tag, best first.

    `better` is that tag's id, and `score` roughly the probability that the present one is wrong.
    Of the word's `others` uses, ignoring case, `agreeing` have the better tag. Of the other
    `places` between the same two tags, `alike` have it.
    """
    progress.report(0, 1)
    tokens = Tokens(text, progress)
    if limit <= 0 or tokens.width < 3:
        return pl.DataFrame(schema=dict.fromkeys(_COLUMNS, pl.Int64))
    words = Words(text, tokens, progress)
    progress.report(0.3, 1)
    contexts = Contexts(tokens, words)
    progress.report(0.6, 1)
    rough = candidates.rough_scores(tokens, words, contexts)
    cells = max(_CANDIDATE_CELLS, tokens.length // 2)
    wanted = max(_CANDIDATES_PER_FINDING * limit, cells // tokens.width)
    positions = candidates.highest_scoring(tokens, rough, wanted)

    model = _Model(tokens, words, contexts, progress)
    suggestions, odds = np.zeros(len(positions), np.int64), np.zeros(len(positions), np.float32)
    for batch in _batches(len(positions), tokens.width):
        progress.report(0.7 + 0.3 * batch.start / len(positions), 1)
        suggestions[batch], odds[batch] = model.predict(positions[batch])

    best = np.argsort(-odds, kind="stable")[: min(limit, np.count_nonzero(odds))]
    positions, suggestions = positions[best], suggestions[best]
    columns = [positions, tokens.tag_ids[suggestions], _probabilities(odds[best])]
    columns += _evidence(words.by_word, words.at(positions), suggestions, tokens.width)
    columns += _evidence(contexts.by_frame, contexts.frames(positions), suggestions, tokens.width)
    progress.report(1, 1)
    return pl.DataFrame(columns, _COLUMNS, orient="col")


class _Model:
    def __init__(
        self, tokens: Tokens, words: Words, contexts: Contexts, progress: Progress
    ) -> None:
        self._tokens, self._words, self._contexts = tokens, words, contexts
        sample = _sample(tokens, max(_FITTING_CELLS // tokens.width, 1))
        factors = self._factors(sample, words.probabilities(sample))
        self._weights = weights.fit(factors, tokens.tags[sample], progress)

    def _factors(self, positions: Ints, word: WordProbabilities) -> Floats:
        prior = self._tokens.prior
        factors = [np.broadcast_to(prior, word.by_uses.shape), word.by_uses / prior]
        weaker = [word.by_family / prior, *self._contexts.factors(positions)]
        factors += [factor + _FLOOR for factor in weaker]
        return np.log(np.maximum(np.stack(factors), 1e-30))

    def predict(self, positions: Ints) -> tuple[Ints, Floats]:
        """The best other tag, and the odds against the token's own: 0 if that fits best."""
        word, tags = self._words.probabilities(positions), self._tokens.tags[positions]
        own = np.arange(len(positions)), tags
        factors = self._factors(positions, word)
        chances = weights.combine(factors, self._weights)
        support = chances[own]
        chances[own] = chances[:, 0] = 0
        suggestions, has_better = chances.argmax(axis=1), chances.max(axis=1) > support
        # A rare use of a word is usually right when the context also favours it.
        context = np.tensordot(self._weights[_CONTEXT], factors[_CONTEXT], 1)
        chances /= 1 + np.exp(np.minimum(context[own][:, None] - context, 60))
        odds = chances.max(axis=1) / support
        # A tagger's wrong tag tends to be a common one, or one that the spelling suggests.
        odds *= (self._tokens.prior[tags] * (word.by_ending[own] + 0.01)) ** 0.25
        # A tag that the word has elsewhere too is more often one of its real uses.
        odds /= np.sqrt(self._words.by_word.at(self._words.at(positions), tags))
        return suggestions, odds * has_better


def _batches(length: int, width: int) -> list[slice]:
    return parallel.slices(length, max(_BATCH_CELLS // width, 1))


def _sample(tokens: Tokens, count: int) -> Ints:
    """Some tagged positions. They are random, since even steps could match the period of a text."""
    total = int(np.count_nonzero(tokens.tags))
    ranks = np.sort(np.random.default_rng(0).choice(total, min(count, total), replace=False))
    return ranks if total == tokens.length else np.flatnonzero(tokens.tags)[ranks]


def _probabilities(odds: Floats) -> Floats:
    # The model's odds are overconfident, so they are damped.
    tempered: Floats = 2 * np.cbrt(odds)
    return 1 - 1 / (1 + tempered)


def _evidence(table: CountTable, keys: Ints, suggestions: Ints, width: int) -> tuple[Ints, Ints]:
    """How many other tokens share each key, and how many of those have the suggested tag."""
    uses, agreeing = np.zeros((2, len(keys)), np.int32)
    for batch in _batches(len(keys), width):
        rows = table.rows(keys[batch])
        uses[batch] = rows.sum(axis=1) - 1
        agreeing[batch] = rows[np.arange(len(rows)), suggestions[batch]]
    return uses, agreeing
