"""The corpus as every check sees it, and the one way in which a check reports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from postil import parallel
from postil.arrays import Bools, Ints
from postil.progress import Progress
from postil.query.engine.catalogue import DOCUMENT
from postil.query.engine.context import Context
from postil.spans import Spans
from postil.storage.regions import SENTENCE
from postil.storage.snapshot import Snapshot
from postil.view import View

# A reviewer will run the checks again long before getting through this many of one kind.
MAX_PER_KIND = 20_000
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
        "evidence": pl.String,
    }
)


@dataclass(frozen=True)
class Kind:
    """`action` is what accepting a finding does with its `suggestion`, unless that is empty."""

    name: str
    attribute: str
    action: str
    suggestion: str


class Evidence:
    """The corpus as arrays of ids. `*_values` turn an id into its text.

    Tokens that are left out have the empty word, lemma and tag here, so no statistic counts them.
    Findings are reported only inside `scope`.
    """

    def __init__(self, view: View, scope: Spans | None, progress: Progress) -> None:
        self._view, snapshot = view, view.snapshot
        self.snapshot, self.scope, self.progress = snapshot, scope, progress
        positions = view.left_out.positions()
        self.words, self.word_counts = _without(snapshot, "word", positions)
        self.tags, self.tag_counts = _without(snapshot, "pos", positions)
        self.lemmas, _ = _without(snapshot, "lemma", positions)
        self.word_values, self.lemma_values, self.tag_values = (
            snapshot.lexicons[n].values() for n in ("word", "lemma", "pos")
        )
        self.sentences = snapshot.sentence_starts.whole()
        context = Context(snapshot, progress)
        # Each has one more item than there are tokens, for the end of the corpus.
        self.opens_sentence = context.breaks(SENTENCE)
        self.opens_document = context.breaks(DOCUMENT)

    def with_left_out_text(self) -> Evidence:
        """The same, but the statistics count every token."""
        if not len(self._view.left_out):
            return self
        return Evidence(replace(self._view, include_excluded=True), self.scope, self.progress)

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

    def uses(self, words: pl.DataFrame) -> pl.DataFrame:
        """For a table with a row a word `id`: a row for each token, with its `position`."""
        wanted = np.zeros(len(self.word_values), bool)
        wanted[words["id"].to_numpy()] = True
        at = self.where(wanted)
        tokens = pl.DataFrame({"position": at, "id": self.words[at].astype(np.int64)})
        return tokens.join(words, on="id", maintain_order="left")

    def pieces(self) -> Iterator[slice]:
        """For work on every token, which takes less time and memory in pieces."""
        return self.progress.checked(parallel.slices(len(self), _PIECE))

    def has_several(self, column: Ints) -> Bools:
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

    def findings(
        self,
        kind: Kind,
        table: pl.DataFrame,
        *,
        evidence: str | pl.Expr,
        group: str | pl.Expr,
        score: float | pl.Expr,
        observed: str = "",
    ) -> pl.DataFrame:
        """A finding for each of the best rows in scope. Rows have a `position`, perhaps a `length`.

        Its reason is what was `observed`, if that needs saying, and then the `evidence` against it.
        These, `group` and the kind's suggestion are templates for `pl.format`. They may name the
        table's columns, and the `word`, `lemma` and `tag` at the position.
        """
        table = table.with_columns(score=score)
        if self.scope is not None:
            table = table.filter(self.scope.holds(table["position"].to_numpy()))
        if len(table) > MAX_PER_KIND:
            table = table.filter(pl.col("score").rank("ordinal", descending=True) <= MAX_PER_KIND)
        at = table["position"].to_numpy()
        table = table.with_columns(
            kind=pl.lit(kind.name),
            attribute=pl.lit(kind.attribute),
            length="length" if "length" in table else 1,
            word=self.texts(at),
            lemma=self.lemma_values.gather(self.lemmas[at]),
            tag=self.tag_values.gather(self.tags[at]),
        )
        texts = {"suggestion": kind.suggestion, "evidence": evidence, "group": group}
        table = table.with_columns(
            (pl.format(text) if isinstance(text, str) else text).alias(name)
            for name, text in texts.items()
        )
        table = table.with_columns(
            reason=pl.format(observed + "; {evidence}") if observed else "evidence",
            action=pl.when(pl.col("suggestion") != "").then(pl.lit(kind.action)),
        )
        return table.select(SCHEMA.names()).cast(SCHEMA).fill_null("")


def _without(snapshot: Snapshot, attribute: str, hidden: Ints) -> tuple[Ints, Ints]:
    """An attribute's ids, made empty at the `hidden` positions, and the count of each id."""
    ids, counts = snapshot.columns[attribute].whole(), snapshot.lexicons[attribute].counts()
    if len(hidden):
        counts = counts - np.bincount(ids[hidden], minlength=len(counts))
        ids = ids.copy()
        ids[hidden] = 0
    return ids, counts


def with_commonest(counts: pl.DataFrame, key: Sequence[str], column: str) -> pl.DataFrame:
    """Adds each key's commonest value as `usual`, and that value's count (`len`) as `most`."""
    commonest = counts.sort("len", column).unique(key, keep="last")
    return counts.join(commonest.select(*key, usual=column, most="len"), on=key)


def in_other_uses() -> pl.Expr:
    """Says that `agreeing` of a word's `others` uses have the suggested value."""
    several = pl.format("in {agreeing} of {others} other uses")
    return several.replace("in 1 of 1 other uses", "in its one other use")
