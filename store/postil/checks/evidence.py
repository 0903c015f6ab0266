"""What every check is given, and the one way in which it reports."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from postil import parallel
from postil.arrays import Bools, Floats, Ints
from postil.progress import Progress
from postil.query.engine.catalogue import DOCUMENT
from postil.query.engine.context import Context
from postil.spans import Spans
from postil.storage.regions import SENTENCE
from postil.storage.snapshot import Snapshot

# No reviewer gets further than this through one kind of finding before checking again.
MOST_OF_A_KIND = 20_000
_PIECE = 1 << 18
SCHEMA = pl.Schema(
    {
        "position": pl.Int64,
        "kind": pl.String,
        "attribute": pl.String,
        "suggestion": pl.String,
        "reason": pl.String,
        "score": pl.Float64,
        "action": pl.String,
        "length": pl.Int64,
        "group": pl.String,
    }
)

type Texts = str | pl.Series | Sequence[str]


class Evidence:
    """The corpus as arrays of ids. `*_values` turn an id into its text.

    The `hidden` tokens have no word, lemma or tag here, so they speak for nothing.
    """

    def __init__(
        self, snapshot: Snapshot, scope: Spans | None, hidden: Spans, progress: Progress
    ) -> None:
        self.snapshot, self.scope, self.progress = snapshot, scope, progress
        positions = hidden.positions()
        self.words, self.word_counts = _without(snapshot, "word", positions)
        self.tags, self.tag_counts = _without(snapshot, "pos", positions)
        self.lemmas, _ = _without(snapshot, "lemma", positions)
        self.word_values, self.lemma_values, self.tag_values = (
            snapshot.lexicons[n].values() for n in ("word", "lemma", "pos")
        )
        self.sentences = snapshot.sentence_starts.whole()
        context = Context(snapshot, progress)
        # Each has a place for the end of the corpus too.
        self.opens_sentence, self.opens_document = (
            context.breaks(SENTENCE),
            context.breaks(DOCUMENT),
        )

    def __len__(self) -> int:
        return len(self.words)

    def matching(self, pattern: str) -> Bools:
        """For each word id, whether the whole word matches."""
        return self.word_values.str.contains(f"^(?:{pattern})$").to_numpy()

    def where(self, wanted: Bools) -> Ints:
        """The positions of the words whose ids are wanted."""
        if not self.word_counts[wanted].any():
            return np.zeros(0, np.int64)
        return np.concatenate([self.where_in(piece, wanted) for piece in self.pieces()])

    def where_in(self, piece: slice, wanted: Bools) -> Ints:
        found: Ints = np.flatnonzero(wanted.take(self.words[piece])) + piece.start
        return found

    def pieces(self) -> Iterator[slice]:
        """What is worked out for every token takes less time and memory a piece at a time."""
        for piece in parallel.slices(len(self), _PIECE):
            self.progress.check()
            yield piece

    def varying(self, column: Ints) -> Bools:
        """For each word id, whether the word has more than one of the column's values."""
        some_value = np.zeros(len(self.word_values), column.dtype)
        varies = np.zeros(len(self.word_values), bool)
        for piece in self.pieces():
            some_value[self.words[piece]] = column[piece]
        for piece in self.pieces():
            words = self.words[piece]
            varies[words[some_value.take(words) != column[piece]]] = True
        return varies

    def word_at(self, positions: Ints) -> Ints:
        return self.words.take(positions, mode="clip")

    def texts(self, positions: Ints) -> pl.Series:
        return self.word_values.gather(self.word_at(positions))

    @cached_property
    def is_alphabetic(self) -> Bools:
        return self.matching(r"\p{L}[\p{L}\p{M}]*")

    def few(self, positions: Ints, scores: Floats | None = None) -> Ints:
        """Which of some findings are in the scope, and among the best of their kind."""
        kept = np.arange(len(positions))
        if self.scope is not None:
            kept = kept[self.scope.holds(positions)]
        if scores is not None and len(kept) > MOST_OF_A_KIND:
            kept = np.sort(kept[np.argsort(-scores[kept], kind="stable")[:MOST_OF_A_KIND]])
        return kept[:MOST_OF_A_KIND]


def _without(snapshot: Snapshot, attribute: str, hidden: Ints) -> tuple[Ints, Ints]:
    """An attribute's ids with some made empty, and how often each id is left."""
    ids, counts = snapshot.columns[attribute].whole(), snapshot.lexicons[attribute].counts()
    if len(hidden):
        counts = counts - np.bincount(ids[hidden], minlength=len(counts))
        ids = ids.copy()
        ids[hidden] = 0
    return ids, counts


def findings(
    kind: str,
    positions: Ints,
    *,
    attribute: str,
    action: str,
    suggestion: Texts,
    reason: Texts,
    group: Texts,
    score: float | Floats,
    length: int | Ints = 1,
) -> pl.DataFrame:
    """`action` says what accepting does; it is empty where there is nothing to suggest."""
    given: tuple[Any, ...] = (
        positions,
        kind,
        attribute,
        suggestion,
        reason,
        score,
        action,
        length,
        group,
    )
    columns = []
    for (name, dtype), value in zip(SCHEMA.items(), given, strict=True):
        column = (
            pl.repeat(value, len(positions), eager=True)
            if isinstance(value, str | int | float)
            else pl.Series(value)
        )
        columns.append(column.cast(dtype).alias(name))
    return pl.DataFrame(columns)


def in_quotes(texts: pl.Series) -> pl.Series:
    return "“" + texts.str.slice(0, 40) + "”"


def numbers(values: Ints) -> pl.Series:
    return pl.Series(values).cast(pl.String)


def in_other_uses(agreeing: Ints, uses: Ints) -> pl.Series:
    several = " in " + numbers(agreeing) + " of " + numbers(uses) + " other uses"
    return several.replace(" in 1 of 1 other uses", " in its one other use")
