"""Tagging tokens with a spaCy pipeline, into arrays and not token objects."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, cast

import numpy as np
import polars as pl
lazy from spacy.language import Language
lazy from spacy.tokens import Doc

from postil.annotation.features import in_order
from postil.arrays import Ints, chained, distinct, numbers_in_runs
from postil.errors import PostilError

_COLUMNS = {
    "word": "ORTH",
    "lemma": "LEMMA",
    "pos": "POS",
    "xpos": "TAG",
    "feats": "MORPH",
    "deprel": "DEP",
}
TAGS = ("lemma", "pos", "xpos", "feats", "head", "deprel")
# spaCy's values of ENT_IOB for a token inside an entity, and for its first.
_INSIDE, _BEGINS = 1, 3
_NUMBERS = ["HEAD", "SENT_START", "ENT_IOB", "ENT_TYPE"]


@dataclass(frozen=True)
class Tagged:
    """Whole sentences. Entities are given by their first tokens and their ends."""

    tokens: pl.DataFrame
    sentences: Ints
    entities: list[tuple[int, int, str]]


def tag(
    nlp: Language,
    words: list[str],
    spaces: list[bool],
    starts: Ints,
    pieces: Ints,
    norms: Ints | None = None,
) -> Tagged:
    """Each piece is tagged alone. `pieces` are their bounds.

    `starts` is 1 where a sentence starts, -1 where none may, and 0 where the model decides.
    `norms` are the keys of the usual spellings that the model's own splitting gave, or 0.
    """
    docs = []
    for a, b in pairwise(pieces.tolist()):
        docs.append(Doc(nlp.vocab, words[a:b], spaces[a:b], sent_starts=starts[a:b].tolist()))
        if norms is not None:
            docs[-1].from_array(["NORM"], cast("Any", norms[a:b]))
    docs = list(nlp.pipe(docs))
    table = np.concatenate([doc.to_array([*_COLUMNS.values(), *_NUMBERS]) for doc in docs])
    if len(table) != len(words):
        raise PostilError("This tagger merges or splits tokens, so it cannot be used.")
    heads, opens, places, _ = table[:, len(_COLUMNS) :].astype(np.int64).T
    sentences = distinct(np.flatnonzero(opens == 1), pieces[:-1])
    columns = []
    for at, name in enumerate(_COLUMNS):
        keys, ids = np.unique(table[:, at], return_inverse=True)
        values = [_spelled(name, nlp.vocab.strings[key]) for key in keys.tolist()]
        if any(values):
            columns.append(pl.Series(name, values, pl.String).gather(ids))
    if any(column.name == "deprel" for column in columns):
        tids = numbers_in_runs(sentences, len(table))
        head = pl.Series("head", np.where(heads == 0, 0, tids + heads))
        columns.insert(-1, head.cast(pl.String))
    firsts = np.flatnonzero(places == _BEGINS)
    outside = chained(np.flatnonzero(places != _INSIDE), len(places))
    ends = outside[outside.searchsorted(firsts, "right")]
    types = [nlp.vocab.strings[key] for key in table[firsts, -1].tolist()]
    entities = list(zip(firsts.tolist(), ends.tolist(), types, strict=True))
    return Tagged(pl.DataFrame(columns), sentences, entities)


def _spelled(attribute: str, value: str) -> str:
    """As CoNLL-U has it. spaCy sorts features by case too, and writes `_` for none."""
    if attribute == "feats":
        return "" if value == "_" else in_order(value)
    return "root" if (attribute, value) == ("deprel", "ROOT") else value
