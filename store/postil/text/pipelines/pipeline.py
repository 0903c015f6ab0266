"""What splits and tags the text of one language."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
lazy from spacy.language import Language

from postil.arrays import Ints, chained, distinct, group_runs
from postil.storage import layers
from postil.text import taggers
from postil.text.pipelines.lemmas import Lemmas
from postil.text.pipelines.tagging import Tagged, tag
from postil.text.splitting.sentences import sentence_starts
from postil.text.splitting.words import split_words

_PIECE_TOKENS, _TOKENS_AT_ONCE = 300, 12_000
# A dataclass evaluates the types of its fields, which would load spaCy. An alias waits.
type _Language = Language


@dataclass(frozen=True)
class Given:
    """What is known of a text before it is split. Places count what is not white space."""

    # The bounds of the pieces that are tagged alone.
    pieces: Ints
    # Where tokens must start, and sentences.
    cuts: Ints
    breaks: Ints
    # The starts and ends of sentences that must stay whole.
    sentences: tuple[Ints, Ints]


@dataclass(frozen=True, eq=False)
class Pipeline:
    """`nlp` is the language's tagging model, or only its rules for splitting."""

    language: str
    nlp: _Language

    @cached_property
    def name(self) -> str:
        """That of its model. Empty if it only splits."""
        return taggers.name_of(self.nlp)

    @cached_property
    def relations(self) -> str:
        return taggers.relation_scheme(self.nlp)

    @cached_property
    def _lemmas(self) -> Lemmas:
        return Lemmas(self.language)

    @cached_property
    def _finds_sentences(self) -> bool:
        return bool({"parser", "senter"} & set(self.nlp.pipe_names))

    def annotate(self, text: str, given: Given) -> tuple[Tagged, Ints]:
        """Also gives the bounds of the tokens."""
        words = split_words(self.nlp, self.language, text, distinct(given.pieces, given.cuts))
        firsts = words.bounds[:-1]
        opened, closed = (np.sort(each) for each in given.sentences)
        is_inside = opened.searchsorted(firsts) > closed.searchsorted(firsts, "right")
        starts = -is_inside.astype(np.int8)
        pieces: Ints = words.bounds.searchsorted(given.pieces)
        pieces = distinct(pieces[:-1][~is_inside[pieces[:-1]]], chained(0, len(firsts)))
        starts[pieces[:-1]] = starts[np.isin(firsts, given.breaks)] = 1
        if not self._finds_sentences:
            starts[starts == 0] = np.where(sentence_starts(words, self.language), 1, -1)[
                starts == 0
            ]
        if not self.name:
            sentences = np.flatnonzero(starts == 1)
            tagged = Tagged(self._lemmatised(words.texts), sentences, [])
        else:
            spaces = (words.gaps > 0).tolist()
            tagged = tag(self.nlp, words.texts.to_list(), spaces, starts, pieces, words.norms)
        gaps = pl.Series(layers.SPACE, [layers.GLUED, layers.SPACED, layers.BROKEN])
        tokens = tagged.tokens.with_columns(gaps.gather(words.gaps))
        return Tagged(tokens, tagged.sentences, tagged.entities), words.bounds

    def _lemmatised(self, words: pl.Series) -> pl.DataFrame:
        return pl.DataFrame([words, self._lemmas.of(words)] if self._lemmas.are_known else [words])

    def tag_tokens(
        self, words: pl.Series, spaces: list[bool], sentences: Ints
    ) -> Iterator[tuple[int, Tagged]]:
        """Tag tokens that are already split, in parts. Each comes with its offset."""
        if not self.name:
            yield 0, Tagged(self._lemmatised(words), sentences, [])
            return
        starts = np.full(len(words), -1)
        starts[sentences] = 1
        filled = [word or " " for word in words]
        pieces = distinct(
            np.array(group_runs(chained(sentences, len(words)), _PIECE_TOKENS)).ravel()
        )
        for a, b in group_runs(pieces, _TOKENS_AT_ONCE):
            own = pieces[(a <= pieces) & (pieces <= b)] - a
            yield a, tag(self.nlp, filled[a:b], spaces[a:b], starts[a:b], own)
