"""Splitting and tagging text with a spaCy pipeline, into arrays and not token objects."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import batched

import numpy as np
import polars as pl
lazy from spacy.language import Language
lazy from spacy.tokens import Doc

from postil.annotation.features import in_order
from postil.arrays import Ints, bounds_of, chained, group_runs, numbers_in_runs
from postil.storage import layers, regions
from postil.storage.passage import Marks

# spaCy's memory grows with the length of a text, so a longer paragraph goes in pieces.
LONGEST_PIECE = 10_000
_CHARACTERS_AT_ONCE = 60_000
_COLUMNS = {
    "word": "ORTH",
    "lemma": "LEMMA",
    "pos": "POS",
    "xpos": "TAG",
    "feats": "MORPH",
    "deprel": "DEP",
}
# spaCy's values of ENT_IOB for a token inside an entity, and for its first.
_INSIDE, _BEGINS = 1, 3
_NUMBERS = ["HEAD", "SENT_START", "SPACY", "IDX", "LENGTH"]


@dataclass(frozen=True)
class Tagged:
    """Whole sentences. `pieces` are the offsets at which the texts or documents given start.

    `marks` opens and closes the entities, by layer. It is empty if there are none.
    """

    tokens: pl.DataFrame
    sentences: Ints
    pieces: Ints
    marks: dict[str, Marks]


def pieces_of(paragraph: str) -> Iterator[str]:
    """Cut after a sentence if possible, else at a space. Each piece keeps the space after it."""
    start = 0
    while len(paragraph) - start > LONGEST_PIECE:
        window = paragraph[start : start + LONGEST_PIECE]
        stops = [found.end() for found in re.finditer(r"""[.!?]["'”’]?\s|[。！？]""", window)]
        last_space = max(window.rfind(" "), window.rfind("\n"))
        cut = stops[-1] if stops else last_space + 1 or LONGEST_PIECE
        yield window[:cut]
        start += cut
    yield paragraph[start:] + " "


def tag_texts(nlp: Language, texts: Iterable[str]) -> Iterator[Tagged]:
    """A line break in a text is tagged as a space, and kept as the spacing of the token before."""
    group: list[str] = []
    size = 0
    for text in texts:
        group.append(text)
        if (size := size + len(text)) >= _CHARACTERS_AT_ONCE:
            yield _tagged(nlp, list(nlp.pipe(each.replace("\n", " ") for each in group)), group)
            group, size = [], 0
    if group:
        yield _tagged(nlp, list(nlp.pipe(each.replace("\n", " ") for each in group)), group)


def tag_tokens(
    nlp: Language, words: list[str], spaces: list[bool], sentences: Ints
) -> Iterator[Tagged]:
    """Tag tokens that are already split, keeping them and their sentences as they are."""
    starts = np.zeros(len(words), bool)
    starts[sentences] = True
    filled = [word or " " for word in words]
    docs = (
        Doc(nlp.vocab, filled[a:b], spaces[a:b], sent_starts=[*starts[a:b].tolist()])
        for a, b in group_runs(chained(sentences, len(words)), 300)
    )
    for group in batched(docs, 40, strict=False):
        yield _tagged(nlp, list(nlp.pipe(group)), None)


def _tagged(nlp: Language, docs: list[Doc], texts: list[str] | None) -> Tagged:
    table = np.concatenate([doc.to_array([*_COLUMNS.values(), *_NUMBERS]) for doc in docs])
    heads, opens, spaced, offsets, lengths = table[:, len(_COLUMNS) :].astype(np.int64).T
    pieces = bounds_of([len(doc) for doc in docs])
    opens = opens == 1
    opens[pieces[:-1]] = True
    sentences = np.flatnonzero(opens)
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
    if texts is not None:
        characters = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
        text_starts = bounds_of([len(text) for text in texts])[:-1]
        ends = text_starts.repeat(np.diff(pieces)) + offsets + lengths
        gaps = spaced + spaced * (characters.take(ends, mode="clip") == ord("\n"))
        spellings = pl.Series(layers.SPACE, [layers.GLUED, layers.SPACED, layers.BROKEN])
        columns.append(spellings.gather(gaps))
    return Tagged(pl.DataFrame(columns), sentences, pieces[:-1], _entity_marks(nlp, docs))


def _spelled(attribute: str, value: str) -> str:
    """As CoNLL-U has it. spaCy sorts features by case too, and writes `_` for none."""
    if attribute == "feats":
        return "" if value == "_" else in_order(value)
    return "root" if (attribute, value) == ("deprel", "ROOT") else value


def _entity_marks(nlp: Language, docs: list[Doc]) -> dict[str, Marks]:
    places, types = np.concatenate([doc.to_array(["ENT_IOB", "ENT_TYPE"]) for doc in docs]).T
    firsts = np.flatnonzero(places == _BEGINS)
    if not len(firsts):
        return {}
    outside = chained(np.flatnonzero(places != _INSIDE), len(places))
    lasts = outside[outside.searchsorted(firsts, "right")] - 1
    keys = types[firsts].tolist()
    records = {key: regions.record_of({"type": nlp.vocab.strings[key]}) for key in set(keys)}
    return regions.marks_of(regions.ENTITY, firsts, lasts, (records[key] for key in keys))
