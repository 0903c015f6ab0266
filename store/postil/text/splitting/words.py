"""Finding the tokens of a text in which one space or line break stands between words."""

from dataclasses import dataclass

import numpy as np
import polars as pl
lazy from spacy.language import Language

from postil.arrays import Ints, chained, distinct
from postil.text.splitting import characters, rules
from postil.text.splitting.simplifying import simplified

GLUED, SPACED, BROKEN = range(3)


@dataclass(frozen=True)
class Words:
    """`bounds` count the characters that are not white space. `gaps` follow the tokens."""

    texts: pl.Series
    bounds: Ints
    gaps: Ints
    # spaCy's keys for usual spellings, such as "not" for "n't". A model was trained with them.
    norms: Ints


def split_words(nlp: Language, language: str, text: str, cuts: Ints) -> Words:
    """A token starts at each of the `cuts`, which are counted as `bounds` are."""
    codes = _codes(text)
    places = np.flatnonzero((codes != ord(" ")) & (codes != ord("\n")))
    simple, is_dropped = simplified(text.replace("\n", " "), codes, language)
    kept = np.flatnonzero(~is_dropped[places])
    starts, own, keys = _starts(nlp, language, simple)
    own = chained(kept, len(places))[own]
    bounds = distinct(kept[starts], cuts, chained(0, len(places)))
    at = np.minimum(own.searchsorted(bounds[:-1]), len(own) - 1)
    is_same = (own[at] == bounds[:-1]) & (chained(own[1:], len(places))[at] == bounds[1:])
    after = np.pad(codes, (0, 1))[places[bounds[1:] - 1] + 1]
    gaps = SPACED * (after == ord(" ")) + BROKEN * (after == ord("\n"))
    joined = np.insert(codes[places], bounds[1:-1], ord(" ")).tobytes().decode("utf-32-le")
    texts = pl.Series("word", [joined]).str.split(" ").explode()
    return Words(texts, bounds, gaps, keys[at] * is_same)


def _starts(nlp: Language, language: str, text: str) -> tuple[Ints, Ints, Ints]:
    """Where tokens start, where spaCy's own do, and the norms of those."""
    codes = _codes(text)
    is_letter = codes != ord(" ")
    places = np.flatnonzero(is_letter)
    offsets, keys = nlp.tokenizer(text).to_array(["IDX", "NORM"]).T
    starts = np.zeros(len(codes) + 1, bool)
    starts[offsets] = True
    characters.correct(starts, codes, text, language)
    rules.correct(starts, text, language)
    starts[1:] |= ~is_letter
    return np.flatnonzero(starts[places]), places.searchsorted(offsets.astype(np.int64)), keys


def _codes(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)
