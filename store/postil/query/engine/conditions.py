"""Conditions on one token, ready to run. Each is evaluated on the lexicon, not on every token."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, reduce

import numpy as np
import polars as pl

from postil import parallel
from postil.arrays import POSITION, Bools, Ints, distinct
from postil.errors import QueryError
from postil.index.vocabulary import Vocabulary, without_accents
from postil.progress import Progress
from postil.query.engine.fields import Field
from postil.query.engine.spellings import spelled_like
from postil.query.syntax import regex, tree

_SCANNED_AT_ONCE = 1 << 18
# Up to this many values are compared one by one, which is quicker than a look-up table.
_FEW = 3

FieldFinder = Callable[[str, int | None], Field]


class Filter(ABC):
    """`count` is an upper bound on the number of tokens that pass."""

    length: int
    count: int

    @abstractmethod
    def test(self, positions: Ints) -> Bools: ...

    @abstractmethod
    def mask(self, start: int, end: int) -> Bools: ...

    @abstractmethod
    def negated(self) -> Filter: ...

    def positions(self, progress: Progress) -> Ints:
        def scan(piece: slice) -> Ints:
            progress.check()
            passed = self.mask(piece.start, piece.stop).nonzero()[0]
            found: Ints = passed.astype(POSITION) + POSITION(piece.start)
            return found

        found, filled = np.empty(self.count, POSITION), 0
        pieces = parallel.slices(self.length if self.count else 0, _SCANNED_AT_ONCE)
        for part in parallel.stream(scan, pieces):
            found[filled : filled + len(part)] = part
            filled += len(part)
        return found if filled == len(found) else found[:filled].copy()


class Values(Filter):
    """A field has one of some values; or, if `inverted`, none of them."""

    def __init__(self, field: Field, ids: Ints, inverted: bool = False) -> None:
        self.field = field
        self.length = field.length
        self._ids = ids
        self._inverted = inverted
        found = int(field.counts()[ids].sum())
        self.count = self.length - found if inverted else found

    @cached_property
    def table(self) -> Bools:
        table = np.full(len(self.field.vocabulary), self._inverted)
        table[self._ids] = not self._inverted
        return table

    def test(self, positions: Ints) -> Bools:
        return self._passes(self.field.take(positions))

    def mask(self, start: int, end: int) -> Bools:
        return self._passes(self.field.between(start, end))

    def _passes(self, ids: Ints) -> Bools:
        if not 0 < len(self._ids) <= _FEW:
            return self.table.take(ids)
        passed: Bools = reduce(np.logical_or, (ids == id for id in self._ids.tolist()))
        return ~passed if self._inverted else passed

    def negated(self) -> Filter:
        return Values(self.field, self._ids, not self._inverted)

    def positions(self, progress: Progress) -> Ints:
        may_look_up = self.count and not self._inverted
        found = self.field.find(self._ids, self.count) if may_look_up else None
        return super().positions(progress) if found is None else found.astype(POSITION, copy=False)


class Combination(Filter):
    """Every part passes; or, if not `every`, at least one does."""

    def __init__(self, parts: list[Filter], every: bool, length: int) -> None:
        self.parts = sorted(parts, key=lambda part: part.count)
        self.length = length
        self._every = every
        self._join = np.logical_and if every else np.logical_or
        counts = [part.count for part in parts]
        self.count = min([*counts, length]) if every else min(sum(counts), length)

    def test(self, positions: Ints) -> Bools:
        tests = (part.test(positions) for part in self.parts)
        return reduce(self._join, tests, np.full(len(positions), self._every))

    def mask(self, start: int, end: int) -> Bools:
        masks = (part.mask(start, end) for part in self.parts)
        return reduce(self._join, masks, np.full(end - start, self._every))

    def negated(self) -> Filter:
        return Combination([part.negated() for part in self.parts], not self._every, self.length)

    def positions(self, progress: Progress) -> Ints:
        if not self.parts or self.count > self.length // 8:
            return super().positions(progress)
        if not self._every:
            return distinct(*(part.positions(progress) for part in self.parts))
        found = self.parts[0].positions(progress)
        for part in self.parts[1:]:
            progress.check()
            found = found.compress(part.test(found))
        return found


def prepare(
    condition: tree.Condition, find: FieldFinder, length: int, progress: Progress
) -> Filter:
    progress.check()
    match condition:
        case tree.Test():
            field = find(condition.name, condition.column)
            try:
                return Values(field, _passing(field.vocabulary, condition, progress))
            except QueryError as error:
                raise QueryError(error.cause, condition.pattern_column) from None
        case tree.Plain(name):
            field = find(name, None)
            return Values(field, spelled_like(field.vocabulary, condition))
        case tree.OneOf(name, values):
            field = find(name, None)
            return Values(field, field.vocabulary.exactly(values))
        case tree.Not(inner):
            return prepare(inner, find, length, progress).negated()
        case tree.And(inner) | tree.Or(inner):
            every = isinstance(condition, tree.And)
            parts = _merged([prepare(part, find, length, progress) for part in inner], every)
            return parts[0] if len(parts) == 1 else Combination(parts, every, length)


def _merged(parts: list[Filter], every: bool) -> list[Filter]:
    """Tests of one field become one test."""
    by_field: dict[Field, Values] = {}
    others = []
    for part in parts:
        if not isinstance(part, Values):
            others.append(part)
        elif (earlier := by_field.get(part.field)) is None:
            by_field[part.field] = part
        else:
            table = earlier.table & part.table if every else earlier.table | part.table
            by_field[part.field] = Values(part.field, np.flatnonzero(table))
    return [*by_field.values(), *others]


def _passing(vocabulary: Vocabulary, test: tree.Test, progress: Progress) -> Ints:
    """The ids of the values that pass, in order."""
    pattern, ignore_case = unicodedata.normalize("NFC", test.pattern), test.ignore_case
    if test.ignore_accents:
        pattern = without_accents(pl.Series([pattern])).item()
    if not test.literal and pattern.startswith("(?i)"):
        pattern, ignore_case = pattern[4:], True
    literal = pattern if test.literal else regex.as_literal(pattern)
    if literal is not None:
        return vocabulary.equal_to(literal, ignore_case, test.ignore_accents)
    values, translated = vocabulary.forms(False, test.ignore_accents), regex.translate(pattern)
    found = []
    for start in range(0, max(len(values), 1), _SCANNED_AT_ONCE):
        progress.check()
        passed = regex.matches(values.slice(start, _SCANNED_AT_ONCE), translated, ignore_case)
        found.append(passed.arg_true().to_numpy() + start)
    return np.concatenate(found, dtype=np.int64)
