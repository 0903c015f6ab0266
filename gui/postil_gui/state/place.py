"""Where the user is. It names documents by id, so it stays good when the corpus changes."""

from dataclasses import dataclass, replace

import numpy as np

from postil.editing.moves import Move
from postil.query.syntax.filters import ColumnFilter
from postil.spans import Spans
from postil.storage.snapshot import Snapshot


def document_index(snapshot: Snapshot, id: int) -> int | None:
    ids = snapshot.documents.ids
    index = int(ids.searchsorted(id))
    return index if index < len(ids) and ids[index] == id else None


@dataclass(frozen=True)
class Scope:
    """The tree's selection; empty for the whole corpus. A sentence is (document, index in it)."""

    label: str = ""
    documents: tuple[int, ...] = ()
    sentences: tuple[tuple[int, int], ...] = ()

    def __bool__(self) -> bool:
        return bool(self.documents or self.sentences)

    def spans(self, snapshot: Snapshot) -> Spans:
        if not self:
            return Spans.of([(0, len(snapshot))])
        documents = snapshot.documents
        chosen = Spans.between(documents.token_bounds).pick(np.isin(documents.ids, self.documents))
        if not self.sentences:
            return chosen.joined()
        indexes = [
            documents.sentences(at)[number]
            for id, number in self.sentences
            if (at := document_index(snapshot, id)) is not None
            and number < len(documents.sentences(at))
        ]
        sentences = Spans(*snapshot.sentence_spans(np.array(indexes, np.int64)))
        return Spans.of(chosen.pairs() + sentences.pairs()).joined()

    @staticmethod
    def of_document(snapshot: Snapshot, index: int) -> Scope:
        documents = snapshot.documents
        return Scope(documents.names[index], (int(documents.ids[index]),))

    @staticmethod
    def of_sentence(snapshot: Snapshot, sentence: int) -> Scope:
        documents = snapshot.documents
        index = documents.of(snapshot.sentence_span(sentence)[0])
        address = (int(documents.ids[index]), sentence - documents.sentences(index).start)
        label = f"{documents.names[index]}, sentence {snapshot.sids.at(sentence)}"
        return Scope(label, sentences=(address,))


@dataclass(frozen=True)
class Selection:
    """`length` tokens of a document. With none, it is only the place to show."""

    document: int
    offset: int = 0
    length: int = 0

    def span(self, snapshot: Snapshot) -> tuple[int, int] | None:
        index = document_index(snapshot, self.document)
        if index is None:
            return None
        first, end = snapshot.documents.span(index)
        start = min(first + max(self.offset, 0), end - 1)
        return start, min(start + self.length, end)

    def moved(self, old: Snapshot, new: Snapshot, moves: list[Move]) -> Selection:
        """On the same token, after splits and merges before it."""
        span, index = self.span(old), document_index(new, self.document)
        if span is None or index is None:
            return self
        start = span[0]
        for move in moves:
            start = move.follow(start)
        return replace(self, offset=max(start - new.documents.span(index)[0], 0))

    @staticmethod
    def at(snapshot: Snapshot, start: int, end: int) -> Selection:
        documents = snapshot.documents
        index = documents.of(start)
        return Selection(int(documents.ids[index]), start - documents.span(index)[0], end - start)


@dataclass(frozen=True)
class Place:
    scope: Scope = Scope()
    filters: tuple[ColumnFilter, ...] = ()
    selection: Selection | None = None
