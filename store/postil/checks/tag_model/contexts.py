"""How the tags and words around a token predict its tag."""

import numpy as np

from postil.arrays import Floats, Ints
from postil.checks.tag_model.counts import pack, shares, smooth, without_own, witten_bell
from postil.checks.tag_model.tokens import Tokens
from postil.checks.tag_model.words import Words

# Mistakes come in runs. So where a neighbour has an unusual tag, its usual one gets this weight.
_USUAL_TAG_WEIGHT = 0.9


class _Side:
    """The context on the left of each token, or that on the right."""

    def __init__(self, tokens: Tokens, words: Words, step: int) -> None:
        self._tokens, self._words, self._step = tokens, words, step
        self.near = tokens.before if step < 0 else tokens.after
        self._far = tokens.beside(self.near, step)
        self.by_tag = tokens.count(self.near.__getitem__, tokens.edge + 1)
        self._by_tags = tokens.count(self._two_tags, (tokens.edge + 1) ** 2)
        self._by_word = tokens.count(self._word, words.size + 1)

    def _two_tags(self, at: Ints | slice) -> Ints:
        return pack(self.near[at], self._far[at], self._tokens.edge + 1)

    def _word(self, at: Ints | slice) -> Ints:
        if isinstance(at, slice):
            at = np.arange(*at.indices(self._tokens.length))
        words = self._words.word_of.take(self._words.forms.take(at + self._step, mode="clip"))
        return np.where(self.near[at] == self._tokens.edge, self._words.size, words)

    def by_near_tag(self, positions: Ints) -> Floats:
        counts = without_own(self.by_tag.rows(self.near[positions]), self._tokens.tags[positions])
        return smooth(counts, self._tokens.prior, 5)

    def refinements(
        self, positions: Ints, plain: Floats, usual: tuple[Ints, Floats]
    ) -> list[Floats]:
        """Corrections to `plain`, from the second tag away, the next word, and its usual tag."""
        own, words = self._tokens.tags[positions], self._word(positions)
        two_tags = without_own(self._by_tags.rows(self._two_tags(positions)), own)
        word = without_own(self._by_word.rows(words), own)
        tags, share = usual[0].take(words, mode="clip"), usual[1].take(words, mode="clip")
        is_unusual = (tags != self.near[positions]) & (words < self._words.size)
        weight = (is_unusual * share * _USUAL_TAG_WEIGHT)[:, None]
        instead = smooth(self.by_tag.rows(tags).astype(np.float32), self._tokens.prior, 5)
        return [
            witten_bell(two_tags, plain, 5) / plain,
            witten_bell(word, plain, 3) / plain,
            1 - weight + weight * instead / plain,
        ]


class Contexts:
    def __init__(self, tokens: Tokens, words: Words) -> None:
        self._tokens = tokens
        self._usual = words.usual_tags()
        self._sides = _Side(tokens, words, -1), _Side(tokens, words, 1)
        self.by_frame = tokens.count(self.frames, (tokens.edge + 1) ** 2)

    def frames(self, at: Ints | slice) -> Ints:
        """A number for the two tags that each token lies between."""
        return pack(self._tokens.before[at], self._tokens.after[at], self._tokens.edge + 1)

    def factors(self, positions: Ints) -> list[Floats]:
        """For each feature of the context, how many times likelier it makes each tag."""
        prior, (left, right) = self._tokens.prior, self._sides
        before, after = left.by_near_tag(positions), right.by_near_tag(positions)
        frame = without_own(
            self.by_frame.rows(self.frames(positions)), self._tokens.tags[positions]
        )
        *leftwards, left_usual = left.refinements(positions, before, self._usual)
        *rightwards, right_usual = right.refinements(positions, after, self._usual)
        between = smooth(frame, shares(before * after / prior), 20) / prior
        return [between * left_usual * right_usual, *leftwards, *rightwards]
