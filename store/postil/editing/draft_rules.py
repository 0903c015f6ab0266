"""Applying the rules to drafts after a split or merge, and listing what else has changed."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise, product

import numpy as np
import polars as pl

from postil.arrays import bounds_of
from postil.editing.draft import Sentence, Word
from postil.editing.rules import enhanced
from postil.editing.rules.sentences import Sentences
from postil.editing.rules.span_labels import set_value, value_in
from postil.storage.snapshot import Snapshot


def apply_rules(snapshot: Snapshot, sentences: list[Sentence], breaks: set[Word]) -> None:
    """The drafts have been written back. New sentences start at `breaks`."""
    words = [word for sentence in sentences for word in sentence.words]
    lengths = [len(sentence.words) for sentence in sentences]
    columns = Sentences(
        np.arange(len(words)),
        np.array([word.tid for word in words]),
        bounds_of(lengths)[:-1],
        np.repeat([sentence.is_conllu for sentence in sentences], lengths),
        lambda name: pl.Series([value_in(snapshot, word.values, name) for word in words]),
        partial(_lines, words),
    )
    enhanced.connect(columns, np.array([bool(word.deps) for word in words]))
    opens = np.array([word in breaks for word in words])
    for labels in sentences[0].labelled:
        labels.keep_closed(columns, opens | np.roll(opens, -1))
    for name, values in columns.new.items():
        for at in np.flatnonzero(columns.changed(name)).tolist():
            set_value(snapshot, words[at].values, name, values[at])


def _lines(words: list[Word], layer: str) -> pl.DataFrame:
    found = [(at, m.text) for at, word in enumerate(words) for m in word.marks if m.layer == layer]
    return pl.DataFrame(found, {"offset": pl.Int64, "line": pl.String}, orient="row")


def cut_spans(sentences: list[Sentence], breaks: set[Word]) -> Iterator[tuple[Word, str]]:
    """The words on both sides of each new break inside a span, with the span's attribute.

    In IOB1, or in a column of bare types, such a break changes no label.
    """
    for first, second in pairwise(sentences):
        last, opener = first.words[-1], second.words[0]
        for labels in first.labelled if opener in breaks else ():
            if labels.are_linked(last.values, opener.values):
                yield from product((last, opener), labels.column.names)


def side_effects(before: dict[Word, Word], sentences: list[Sentence]) -> Iterator[tuple[Word, str]]:
    """The words, with an attribute each, that have changed in more than their numbers.

    `before` has a copy of each word as it was.
    """
    present = {None, *(each for sentence in sentences for each in sentence.everything())}
    for word, was in before.items():
        if word not in present:
            continue
        for name in was.values.keys() | word.values.keys():
            is_visible = not name.startswith("#") and name not in ("head", "deps")
            if is_visible and was.values.get(name, "") != word.values.get(name, ""):
                yield word, name
        # A governor that has been merged is still the governor.
        if was.head in present and was.head is not word.head:
            yield word, "head"
        if any(edge[0] in present and edge not in word.deps for edge in was.deps):
            yield word, "deps"
