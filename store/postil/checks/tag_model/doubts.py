"""Rank tokens by how likely their tags are to be wrong, and count the evidence."""

from dataclasses import dataclass

import numpy as np

from postil.arrays import POSITION, Floats, Ints
from postil.checks.tag_model import screening, weighing
from postil.checks.tag_model.contexts import Contexts
from postil.checks.tag_model.tally import Tally
from postil.checks.tag_model.tokens import TaggedText, Tokens
from postil.checks.tag_model.words import WordOpinion, Words
from postil.progress import Progress

# Work is measured in cells, tokens times tags, so that large tag sets take no more memory.
_BATCH_CELLS = 1 << 16
_FITTING_CELLS = 1 << 18
_CANDIDATE_CELLS = 1 << 20
_CANDIDATES_PER_FINDING = 5
# Added to the factors of the weaker views, so that none rules a tag out by itself.
_NO_VETO = 0.05
# The views of the context come after the prior, the word and its family.
_CONTEXT = slice(3, None)


@dataclass(frozen=True)
class Doubts:
    """Parallel arrays, best first. The four counts leave out the token itself."""

    positions: Ints
    suggestions: Ints
    scores: Floats
    """Roughly the probability that the tag is wrong."""
    word_uses: Ints
    """Uses of the word, ignoring case, with a tag or without."""
    word_agreeing: Ints
    context_uses: Ints
    """Tokens between the same two tags. A sentence's edge counts as a tag of its own."""
    context_agreeing: Ints


def doubtful_tags(text: TaggedText, limit: int, progress: Progress) -> Doubts:
    """At most `limit` tokens for which the rest of the corpus prefers another tag."""
    progress.report(0, 1)
    tokens = Tokens(text, progress)
    if limit <= 0 or tokens.width < 3:
        progress.report(1, 1)
        none = np.zeros(0, POSITION)
        return Doubts(none, none, np.zeros(0, np.float32), none, none, none, none)
    words = Words(text, tokens, progress)
    progress.report(0.3, 1)
    contexts = Contexts(tokens, words)
    progress.report(0.6, 1)
    rough = screening.rough_doubts(tokens, words, contexts)
    cells = max(_CANDIDATE_CELLS, tokens.length // 2)
    wanted = max(_CANDIDATES_PER_FINDING * limit, cells // tokens.width)
    positions = screening.most_doubted(tokens, rough, wanted)

    judge = _Judge(tokens, words, contexts, progress)
    suggestions, odds = np.zeros(len(positions), np.int64), np.zeros(len(positions), np.float32)
    for batch in _batches(len(positions), tokens.width):
        progress.report(0.7 + 0.3 * batch.start / len(positions), 1)
        suggestions[batch], odds[batch] = judge.verdicts(positions[batch])

    best = np.argsort(-odds, kind="stable")[: min(limit, np.count_nonzero(odds))]
    positions, suggestions = positions[best], suggestions[best]
    doubts = Doubts(
        positions.astype(POSITION),
        tokens.tag_ids[suggestions].astype(text.tags.dtype),
        _probabilities(odds[best]),
        *_evidence(words.by_word, words.at(positions), suggestions, tokens.width),
        *_evidence(contexts.by_frame, contexts.frames(positions), suggestions, tokens.width),
    )
    progress.report(1, 1)
    return doubts


class _Judge:
    def __init__(
        self, tokens: Tokens, words: Words, contexts: Contexts, progress: Progress
    ) -> None:
        self._tokens, self._words, self._contexts = tokens, words, contexts
        sample = _sample(tokens, max(_FITTING_CELLS // tokens.width, 1))
        views = self._views(sample, words.opinion(sample))
        self._weights = weighing.fit(views, tokens.tags[sample], progress)

    def _views(self, positions: Ints, word: WordOpinion) -> Floats:
        prior = self._tokens.prior
        views = [np.broadcast_to(prior, word.by_uses.shape), word.by_uses / prior]
        weaker = [word.by_family / prior, *self._contexts.factors(positions)]
        views += [factor + _NO_VETO for factor in weaker]
        logs: Floats = np.log(np.maximum(np.stack(views), 1e-30))
        return logs

    def verdicts(self, positions: Ints) -> tuple[Ints, Floats]:
        """The best other tag, and the odds against the token's own: 0 if that fits best."""
        word, tags = self._words.opinion(positions), self._tokens.tags[positions]
        own = np.arange(len(positions)), tags
        views = self._views(positions, word)
        chances = weighing.combine(views, self._weights)
        support = chances[own]
        chances[own] = chances[:, 0] = 0
        suggestions, outvoted = chances.argmax(axis=1), chances.max(axis=1) > support
        # A rare use of a word is usually right when the context also favours it.
        context = np.tensordot(self._weights[_CONTEXT], views[_CONTEXT], 1)
        chances /= 1 + np.exp(np.minimum(context[own][:, None] - context, 60))
        odds = chances.max(axis=1) / support
        # Taggers go wrong towards common tags, and towards those that the spelling suggests.
        odds *= (self._tokens.prior[tags] * (word.by_ending[own] + 0.01)) ** 0.25
        # A tag that the word has elsewhere too is more often one of its real uses.
        odds /= np.sqrt(self._words.by_word.at(self._words.at(positions), tags))
        return suggestions, odds * outvoted


def _batches(length: int, width: int) -> list[slice]:
    step = max(_BATCH_CELLS // width, 1)
    return [slice(start, start + step) for start in range(0, length, step)]


def _sample(tokens: Tokens, count: int) -> Ints:
    """Some tagged positions. Even steps could fall in with a repeating text."""
    total = int(np.count_nonzero(tokens.tags))
    ranks = np.sort(np.random.default_rng(0).choice(total, min(count, total), replace=False))
    return ranks if total == tokens.length else np.flatnonzero(tokens.tags)[ranks]


def _probabilities(odds: Floats) -> Floats:
    # Counts are far surer of themselves than they deserve to be.
    tempered: Floats = 2 * np.cbrt(odds)
    return 1 - 1 / (1 + tempered)


def _evidence(table: Tally, keys: Ints, suggestions: Ints, width: int) -> tuple[Ints, Ints]:
    """How many other tokens share each key, and how many of those have the suggested tag."""
    uses, agreeing = np.zeros((2, len(keys)), np.int32)
    for batch in _batches(len(keys), width):
        rows = table.rows(keys[batch])
        uses[batch] = rows.sum(axis=1) - 1
        agreeing[batch] = rows[np.arange(len(rows)), suggestions[batch]]
    return uses, agreeing
