"""Where the user is. It names documents by id, so it stays good when the corpus changes."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from postil.documents import DocumentList
from postil.editing.moves import Move
from postil.query.scopes import Excerpt
from postil.query.syntax.filters import ColumnFilter


class Span(NamedTuple):
    """Positions, with the number of the revision that they belong to."""

    revision: int
    start: int
    end: int


def whole_document(documents: DocumentList, index: int) -> Excerpt:
    return Excerpt((int(documents.ids[index]),), label=documents.names[index])


def one_sentence(documents: DocumentList, sentence: int, sid: int) -> Excerpt:
    index = int(documents.sentence_bounds.searchsorted(sentence, "right")) - 1
    address = (int(documents.ids[index]), sentence - documents.sentences(index).start)
    return Excerpt((), (address,), f"{documents.names[index]}, sentence {sid}")


@dataclass(frozen=True)
class Selection:
    """`length` tokens of a document. With none, it is only the place to show."""

    document: int
    offset: int = 0
    length: int = 0

    def span(self, documents: DocumentList) -> tuple[int, int] | None:
        index = documents.with_id(self.document)
        if index is None:
            return None
        first, end = documents.span(index)
        start = min(first + max(self.offset, 0), end - 1)
        return start, min(start + self.length, end)

    def moved(self, old: DocumentList, new: DocumentList, moves: list[Move]) -> Selection:
        """On the same token, after splits and merges before it."""
        span, index = self.span(old), new.with_id(self.document)
        if span is None or index is None:
            return self
        start = span[0]
        for move in moves:
            start = move.follow(start)
        return replace(self, offset=max(start - new.span(index)[0], 0))

    @staticmethod
    def at(documents: DocumentList, start: int, end: int) -> Selection:
        index = documents.of(start)
        return Selection(int(documents.ids[index]), start - documents.span(index)[0], end - start)


@dataclass(frozen=True)
class Place:
    """`scope` is what the tree has selected."""

    scope: Excerpt = field(default_factory=Excerpt)
    filters: tuple[ColumnFilter, ...] = ()
    selection: Selection | None = None

    def among(self, documents: DocumentList) -> Place:
        """Without a scope whose documents have gone, and with a renamed document's new name."""
        wanted = [*self.scope.documents, *(id for id, _ in self.scope.sentences)]
        if wanted and not np.isin(wanted, documents.ids).all():
            return replace(self, scope=Excerpt())
        if len(wanted) == 1 and self.scope.documents:
            return replace(self, scope=whole_document(documents, documents.with_id(wanted[0]) or 0))
        return self
