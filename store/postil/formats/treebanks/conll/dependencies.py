"""Reading the dependency treebanks of CoNLL-X (2006 and 2007) and CoNLL-2009."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from postil.arrays import Ints, run_at
from postil.formats.batch import Batch
from postil.formats.headers import TID, Guess
from postil.formats.lines import read_lines
from postil.formats.reader import Options, Reader
from postil.formats.source import Source
from postil.formats.treebanks.conll.rows import (
    ARGUMENT,
    Rows,
    after_last_sentence,
    first_rows,
    roles,
    shown,
)
from postil.formats.treebanks.openings import Openings
from postil.formats.treebanks.region_marks import region_marks
from postil.storage.passage import Marks

_X = (TID, "word", "lemma", "pos", "xpos", "feats", "head", "deprel", "phead", "pdeprel")
# In CoNLL-2009 each of these has a gold column, and then a predicted one.
_TWICE = ("lemma", "pos", "feats", "head", "deprel")
_FILLPRED, _PRED, _ARGUMENTS = 12, 13, 14
# FinnTreeBank has several tags on a line before each sentence. A vertical has one a line.
_FIRST_ROW = re.compile(rb"(?:[ \t]*\n|#[^\n]*\n|<s><[^\n]*\n)*+[ \t]*((?:\d+_)?1[ \t].*)")
_CONLLU = re.compile(rb"^(#\s*(sent_id|global\.columns)\b|\d+[-.]\d+\s)", re.MULTILINE)
_HEAD = re.compile(r"-?\d+|_|-")


@dataclass(frozen=True)
class _DependencyReader(Reader):
    has_tabs: bool
    names: tuple[str, ...]

    @staticmethod
    def usual_names(rows: list[list[str]], is_asked: bool) -> tuple[str, ...]:
        """Empty if the rows are not in this format."""
        raise NotImplementedError

    def marks(self, rows: Rows, sentences: Ints) -> dict[str, Marks]:
        """The regions in cells past the named ones."""
        rows.check_widths(rows.widths > len(self.names), len(self.names))
        return {}

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        if not (options.format or _may_be_meant(source.head)):
            return None
        has_tabs, rows = first_rows(source)
        # Such a file has lost its tabs, and with them the edges of words that hold spaces.
        if not (has_tabs or options.format) and ".conllu" in source.name.lower():
            return None
        if not rows or not (options.format or _are_numbered(rows)):
            return None
        usual = cls.usual_names(rows, bool(options.format))
        names = usual and roles(source, options, usual)
        return cls(has_tabs, names) if names else None

    def guess(self, source: Source) -> Guess:
        return shown(source, self.names)

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        openings = Openings()
        for lines in read_lines(sources, cut=after_last_sentence):
            rows = Rows.of(lines, lines.series(), self.has_tabs, len(self.names))
            sentences = rows.sentences(tids := rows.numbers(0))
            yield Batch(
                rows.attributes(self.names, ["_"]),
                openings.of(lines, rows.rows, {}),
                sentences,
                tids=tids,
                marks=self.marks(rows, sentences),
                place=lines.places(rows.rows),
            )


class ConllXReader(_DependencyReader):
    """Ten columns with tabs and no projective heads are also CoNLL-U, and are left to it."""

    name = "conllx"
    title = "CoNLL-X"

    @staticmethod
    def usual_names(rows: list[list[str]], is_asked: bool) -> tuple[str, ...]:
        width = len(rows[0])
        if width not in (8, 10):
            return ()
        fits = _has_tree(rows, 6, 7) and not _has_numbers(rows, (1, 3, 4))
        if not (fits or is_asked):
            return ()
        # Many parsers fill in only the second column of tags.
        is_coarse = any(row[3:4] != ["_"] for row in rows)
        return _X[:width] if is_coarse else (*_X[:3], "cpos", "pos", *_X[5:width])


class Conll2009Reader(_DependencyReader):
    name = "conll2009"
    title = "CoNLL-2009"

    @staticmethod
    def usual_names(rows: list[list[str]], is_asked: bool) -> tuple[str, ...]:
        """Where a gold column is empty, the predicted one takes its name."""
        width = min(len(rows[0]), _ARGUMENTS)
        whole = [row for row in rows if len(row) >= width]
        if width < _FILLPRED:
            return ()
        has_heads = all(_HEAD.fullmatch(row[8]) and _HEAD.fullmatch(row[9]) for row in whole)
        flags = {flag for row in whole for flag in row[_FILLPRED : _FILLPRED + 1]}
        if not (is_asked or (has_heads and flags <= {"Y", "_", "-"})):
            return ()
        if not is_asked and _has_numbers(whole, (1, 4, 5, 6, 7, 10, 11)):
            return ()
        names = [TID, "word"]
        for at, name in zip(range(2, _FILLPRED, 2), _TWICE, strict=True):
            has_gold, is_predicted = (
                any(row[column] not in ("_", "-1") for row in whole) for column in (at, at + 1)
            )
            names += [f"gold_{name}", name] if is_predicted > has_gold else [name, f"p{name}"]
        return (*names, "fillpred", "pred")[:width]

    def marks(self, rows: Rows, sentences: Ints) -> dict[str, Marks]:
        """A sentence's nth further column has the arguments of its nth predicate."""
        arguments = rows.ragged(_ARGUMENTS, 0, sentences, ["_", "-"])
        if not len(arguments):
            return {}
        senses = rows.column(_PRED)
        is_filled = rows.column(_FILLPRED) == "Y"
        tokens = np.flatnonzero((is_filled | ~senses.is_in(["_", "-"])).to_numpy())
        owners = run_at(sentences, tokens)
        own = arguments["sentence"].to_numpy()
        chosen = owners.searchsorted(own) + arguments["column"].to_numpy()
        for at in np.flatnonzero(chosen >= owners.searchsorted(own, "right"))[:1].tolist():
            cause = "this line has an argument in a column that belongs to no predicate"
            raise rows.error(arguments["token"][at], cause)
        named = senses.zip_with(senses != "_", rows.column(1)).gather(tokens[chosen])
        heads = arguments["token"].to_numpy()
        fields = pl.DataFrame({"role": arguments["cell"], "predicate": named})
        return region_marks(ARGUMENT, heads, heads, fields)


def _may_be_meant(head: bytes) -> bool:
    """Going by the first row, and by signs of CoNLL-U."""
    if not (first := _FIRST_ROW.match(head)) or len(first[1].split()) < 8:
        return False
    cells = first[1].rstrip().split(b"\t")
    if len(cells) == 10 and not cells[8].isdigit() and not head.startswith(b"<"):
        return False
    return not _CONLLU.search(head, 0, 30_000)


def _are_numbered(rows: list[list[str]]) -> bool:
    """Nearly all count on, or start again. A fault is then reported with its line."""
    ids = [row[0].rpartition("_")[2] for row in rows]
    numbers = [int(id) if id.isascii() and id.isdigit() and len(id) < 9 else -1 for id in ids]
    return sum(b not in (1, a + 1) for a, b in pairwise(numbers)) <= 2 + len(rows) // 10


def _has_tree(rows: list[list[str]], head: int, label: int) -> bool:
    whole = [row for row in rows if len(row) > label]
    heads = [row[head] for row in whole]
    is_rooted = "0" in heads or {*heads} == {"_"}
    fitting = sum(bool(_HEAD.fullmatch(row[head])) and not row[label].isdigit() for row in whole)
    return is_rooted and fitting >= 0.9 * len(whole)


def _has_numbers(rows: list[list[str]], columns: Sequence[int]) -> bool:
    """Whether a column that should hold words or tags has only figures, as in a table of data."""
    figure = re.compile(r"-?\d[\d.,]*")
    return any(all(figure.fullmatch(row[at]) for row in rows if len(row) > at) for at in columns)
