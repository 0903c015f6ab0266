"""How a word's other uses, and the words that resemble it, predict its tag."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from postil.arrays import Floats, Ints, chained, changes
from postil.checks.tag_model.counts import (
    CountTable,
    shares,
    smooth,
    tagged,
    without_own,
    witten_bell,
)
from postil.checks.tag_model.tokens import TaggedText, Tokens
from postil.index.vocabulary import lower_case
from postil.progress import Progress

_ENDINGS = (1, 2, 3, 4)
_BEGINNINGS = (3, 5)
# A use in another case is weaker evidence: `Bill` is not `bill`.
_OTHER_CASE = 0.25
_CHARACTER_CLASSES = (
    (r"[\p{Ll}\p{Lm}\p{Lo}][\p{Ll}\p{Lm}\p{Lo}\p{M}]*", "a"),
    (r"[\p{Lu}\p{Lt}][\p{Lu}\p{Lt}\p{M}]*", "A"),
    (r"\p{N}+", "9"),
    (r"[^aA9]+", "."),
)


@dataclass(frozen=True)
class WordProbabilities:
    """Each has a row of tag probabilities for each token."""

    by_uses: Floats
    by_ending: Floats
    by_family: Floats


@dataclass(frozen=True)
class _Grouping:
    """Forms in groups. Each form has one vote, so that common words do not outweigh rare ones."""

    groups: Ints
    votes: CountTable


class Words:
    """A form is a word as written; a capitalised one that opens a sentence is a separate form."""

    def __init__(self, text: TaggedText, tokens: Tokens, progress: Progress) -> None:
        self._tokens = tokens
        written = text.word_values
        lower, shapes = lower_case(written), _shapes(written)
        capitals = np.flatnonzero(shapes.str.starts_with("A").to_numpy())
        self._plain_forms = len(written)
        written_as = chained(np.arange(len(written)), capitals)
        opening = np.arange(len(written))
        opening[capitals] = len(written) + np.arange(len(capitals))
        self.forms: Ints = text.words.astype(np.int32)
        self.forms[tokens.starts] = opening[text.words[tokens.starts]]
        # For each form, a number for its word, ignoring case.
        self.word_of: Ints = _groups(lower)[written_as]
        self.size = int(self.word_of.max()) + 1

        self.by_form = tokens.count(self.forms.__getitem__, len(written_as))
        forms, tags, counts = self.by_form.entries()
        self.by_word = tokens.table([(self.word_of[forms], tags, counts)], self.size)
        counts = counts * (tags > 0)
        self._uses = np.maximum(np.bincount(forms, counts, len(written_as)), 1).astype(np.float32)
        votes = (counts / self._uses[forms]).astype(np.float32)

        def grouping(groups: Ints) -> _Grouping:
            progress.check()
            entries = (groups[forms], tags, votes)
            return _Grouping(groups, tokens.table([entries], groups.max() + 1, np.float32))

        def by_value(values: pl.Series) -> _Grouping:
            return grouping(_groups(values)[written_as])

        self._shapes = by_value(shapes)
        opens = np.arange(len(written_as)) >= len(written)
        self._placed_shapes = grouping(self._shapes.groups * 2 + opens)
        self._endings = [by_value(shapes + " " + lower.str.tail(n)) for n in _ENDINGS]
        self._families = [by_value(lower.str.head(n)) for n in _BEGINNINGS]
        if text.lemmas.any():
            self._families.append(grouping(self._lemma_groups(text)))

    def _lemma_groups(self, text: TaggedText) -> Ints:
        # All uses of a word get one lemma, since a token's own was chosen to suit its tag.
        lemmas = np.zeros(self.size, text.lemmas.dtype)
        for piece in self._tokens.pieces():
            np.maximum.at(lemmas, self.word_of.take(self.forms[piece]), text.lemmas[piece])
        # A word without a lemma is a family of one.
        alone = len(text.lemma_values) + np.arange(self.size)
        found: Ints = np.where(lemmas > 0, lemmas, alone)[self.word_of]
        return found

    def at(self, positions: Ints) -> Ints:
        return self.word_of.take(self.forms[positions])

    def usual_tags(self) -> tuple[Ints, Floats]:
        """For each word its commonest tag, and the share of its uses that have it."""
        words, tags, counts = self.by_word.entries()
        order = np.lexsort((-counts, words))
        best = order[changes(words[order])]
        usual, share = np.zeros(self.size, np.int64), np.zeros(self.size, np.float32)
        usual[words[best]] = tags[best]
        share[words[best]] = counts[best] / np.bincount(words, counts)[words[best]]
        return usual, share

    def rough_chances(self) -> CountTable:
        """For each form and tag that occur together, a quick estimate of `by_uses`."""
        forms, tags, counts = self.by_form.entries()
        chances, own_votes = self._tokens.prior[tags], counts / self._uses[forms] * (tags > 0)
        for similar in (self._placed_shapes, *self._endings):
            groups = similar.groups[forms]
            agreeing = np.maximum(similar.votes.at(groups, tags) - own_votes, 0)
            voters = np.maximum(np.bincount(groups, own_votes)[groups] - 1, 0)
            chances = (agreeing + 5 * chances) / (voters + 5)
        words = self.word_of[forms]
        uses = np.bincount(words, counts * (tags > 0))[words]
        chances = (self.by_word.at(words, tags) - 1 + chances) / np.maximum(uses, 1)
        chances = (counts - 1 + 2 * chances) / (self._uses[forms] + 1)
        entries = (forms, tags, chances.clip(1e-12, 1 - 1e-6))
        return self._tokens.table([entries], len(self.word_of), np.float32)

    def probabilities(self, positions: Ints) -> WordProbabilities:
        forms, own, prior = self.forms[positions], self._tokens.tags[positions], self._tokens.prior
        form_rows = self.by_form.rows(forms)
        own_vote = tagged(form_rows / self._uses[forms, None])

        def votes(similar: _Grouping) -> Floats:
            return np.maximum(similar.votes.rows(similar.groups[forms]) - own_vote, 0)

        by_ending = smooth(votes(self._shapes), prior, 1)
        by_ending = smooth(votes(self._placed_shapes), by_ending, 3)
        for similar in self._endings:
            by_ending = smooth(votes(similar), by_ending, 10)
        by_family: Floats = prior
        for similar in self._families:
            by_family = smooth(votes(similar), by_family, 3)

        same_case = without_own(form_rows, own)
        any_case = without_own(self.by_word.rows(self.word_of[forms]), own)
        # A capital that opens a sentence says nothing about the word.
        weight = np.where(forms >= self._plain_forms, 1, _OTHER_CASE).astype(np.float32)
        uses = same_case + weight[:, None] * (any_case - same_case)
        guess = shares(by_ending * np.sqrt(by_family / prior))
        return WordProbabilities(witten_bell(uses, guess, 0.7), by_ending, by_family)


def _shapes(words: pl.Series) -> pl.Series:
    """The first four runs of one class of character: `Aa` for Paris, `a9` for vgg16."""
    for pattern, mark in _CHARACTER_CLASSES:
        words = words.str.replace_all(pattern, mark)
    return words.str.head(4)


def _groups(values: pl.Series) -> Ints:
    """A number for each value, from 0 up, the same for equal values. Hashes sort faster."""
    numbers: Ints = values.hash().rank("dense").to_numpy().astype(np.int32) - 1
    return numbers
