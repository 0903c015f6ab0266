"""Which tokens an analysis counts, and how its rows lead back to them."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints, distinct
from postil.progress import Progress
from postil.query import counting, tree
from postil.query.catalogue import Catalogue
from postil.query.conditions import Filter, Values
from postil.query.context import Context
from postil.query.executor import Matches, execute
from postil.query.fields import Field, MappedField
from postil.query.spans import EXCLUDED, Spans, flagged
from postil.query.vocabulary import folded, without_case
from postil.storage.entries import STOP_WORDS, read_entries
from postil.storage.snapshot import Snapshot
from postil.text.english import STOP_WORDS as ENGLISH_STOP_WORDS

_PIECE = 1 << 20
_NO_LETTERS = r"[^\p{L}\p{N}]*"

Row = Mapping[str, Any]


def as_tuple(values: str | Iterable[str]) -> tuple[str, ...]:
    """One string stands for a list of one."""
    return (values,) if isinstance(values, str) else tuple(values)


def _one_apostrophe(words: pl.Series) -> pl.Series:
    return words.str.replace_many(["’", "ʼ"], ["'", "'"])


@dataclass(frozen=True)
class Options:
    """`tags` keeps only tokens that have one. `stop_words` is a list, or True for the usual."""

    attribute: str = "word"
    tags: Sequence[str] = ()
    ignore_case: bool = False
    punctuation: bool = True
    stop_words: Sequence[str] | bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "tags", as_tuple(self.tags or ()))
        if not isinstance(self.stop_words, bool):
            object.__setattr__(self, "stop_words", as_tuple(self.stop_words or ()))


@dataclass(frozen=True)
class Analysis:
    """`examples` gives exactly the hits that a row of the table counts."""

    table: pl.DataFrame
    examples: Callable[[Row], Matches]


def stop_list(snapshot: Snapshot) -> list[str]:
    """The lists that the corpus keeps, or else the English one."""
    own = read_entries(snapshot.reading, STOP_WORDS)
    return sorted(
        {str(word) for words in own.values() for word in words} if own else ENGLISH_STOP_WORDS
    )


@dataclass(frozen=True, eq=False)
class Counted:
    snapshot: Snapshot
    within: Spans | None
    options: Options
    progress: Progress = dataclasses.field(default_factory=Progress)

    @cached_property
    def scope(self) -> Spans:
        return Spans.of([(0, len(self.snapshot))]) if self.within is None else self.within

    @cached_property
    def left_out(self) -> Spans:
        """The excluded tokens, unless the scope has them."""
        return flagged(self.snapshot, EXCLUDED) & self.scope.complement(len(self.snapshot))

    @cached_property
    def name(self) -> str:
        """The heading of the column of values."""
        name = self.options.attribute
        return f"{name}_" if name in ("count", "documents", "per_million") else name

    @cached_property
    def values(self) -> pl.Series:
        return self.field.vocabulary.values

    @cached_property
    def field(self) -> Field:
        catalogue, name = Catalogue.of(self.snapshot), self.options.attribute
        return catalogue.lower_case(name) if self.options.ignore_case else catalogue.field(name)

    @cached_property
    def stop_words(self) -> tree.Condition:
        given = self.options.stop_words
        words = stop_list(self.snapshot) if given is True else given or ()
        vocabulary = Catalogue.of(self.snapshot).field("word").vocabulary
        if not words:
            return tree.OneOf("word", ())
        listed = _one_apostrophe(without_case(pl.Series(list(words))))
        stopped = _one_apostrophe(vocabulary.forms(True, False)).is_in(listed.implode())
        return tree.OneOf("word", tuple(vocabulary.values.filter(stopped)))

    def condition(self, stop_words: bool = True) -> tree.Condition:
        """What a token must meet to be counted."""
        options = self.options
        parts: list[tree.Condition] = []
        if options.tags:
            parts.append(tree.OneOf("pos", tuple(options.tags)))
        if not options.punctuation:
            parts.append(tree.Not(tree.Test("word", _NO_LETTERS)))
        if stop_words and options.stop_words:
            parts.append(tree.Not(self.stop_words))
        return tree.And(tuple(parts))

    @cached_property
    def context(self) -> Context:
        return Context(self.snapshot, self.progress)

    def kept(self, positions: Ints) -> Ints:
        condition = self.condition()
        return (
            positions
            if condition == tree.ANYTHING
            else positions.compress(self.context.filter(condition).test(positions))
        )

    def mask(self, passing: Filter, piece: slice) -> Bools:
        """For a range of tokens, whether each is in the scope and passes."""
        inside = self.scope & Spans.of([(piece.start, piece.stop)])
        if len(inside) == piece.stop - piece.start:
            return passing.mask(piece.start, piece.stop)
        mask, positions = np.zeros(piece.stop - piece.start, bool), inside.positions()
        mask[positions - piece.start] = passing.test(positions)
        return mask

    def pieces(self) -> Iterator[Ints]:
        """The counted positions, some whole documents at a time."""
        bounds = self.snapshot.documents.token_bounds
        cuts = distinct(bounds[bounds.searchsorted(np.arange(0, bounds[-1], _PIECE))], bounds[-1:])
        for start, end in pairwise(cuts.tolist()):
            self.progress.report(start, len(self.snapshot))
            if len(positions := self.kept((self.scope & Spans.of([(start, end)])).positions())):
                yield positions

    def counts(self) -> Ints:
        """For each value's id."""
        options = self.options
        self.progress.report(0, 1)
        if self.condition() == tree.ANYTHING:
            return counting.count_in(self.field, self.within)
        if not options.tags and Catalogue.of(self.snapshot).field_name(options.attribute) == "word":
            # Whether a word counts then depends on the word alone, so no token need be looked at.
            word = Catalogue.of(self.snapshot).field("word")
            passing = self.context.filter(self.condition())
            assert isinstance(passing, Values)
            counts: Ints = counting.count_in(word, self.within) * passing.table
            if isinstance(self.field, MappedField):
                counts = np.bincount(self.field.mapping, counts, len(self.values)).astype(np.int64)
            return counts
        counts = np.zeros(len(self.values), np.int64)
        for positions in self.pieces():
            counts += counting.count_at(self.field, positions)
        return counts

    def is_value(self, value: str) -> tree.Condition:
        name = self.options.attribute
        if not self.options.ignore_case:
            return tree.OneOf(name, (value,))
        vocabulary = Catalogue.of(self.snapshot).field(name).vocabulary
        return tree.OneOf(
            name, tuple(vocabulary.values.filter(vocabulary.forms(True, False) == folded(value)))
        )

    def find(self, pattern: tree.Pattern, scope: Spans | None = None) -> Matches:
        return self.search(tree.Query(pattern), scope)

    def search(self, query: tree.Query, scope: Spans | None = None) -> Matches:
        """Within sentences, whatever else the query asks."""
        query = replace(query, within=(*query.within, tree.Region("s")))
        return execute(
            self.snapshot, query, "longest", self.within if scope is None else scope, self.progress
        )

    def uses(self, value: str, scope: Spans | None = None) -> Matches:
        return self.find(tree.Token(tree.And((self.is_value(value), self.condition()))), scope)

    def by(self, attribute: str, ignore_case: bool = False) -> Counted:
        return replace(
            self, options=replace(self.options, attribute=attribute, ignore_case=ignore_case)
        )
