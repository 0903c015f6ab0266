"""What the tree lists: nodes that make their children when they are first opened."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

import numpy as np

from postil.arrays import Ints
from postil.editing.states import REVIEWED
from postil.errors import CorpusError, StaleError
from postil.spans import Spans
from postil.storage.snapshot import Snapshot
from postil.view import flagged
from postil.wording import natural, shortened
from postil_gui.state.session import OpenCorpus

BY_FILE = "(source file)"
# Qt lays out every child of an open node, so more than this many are put into folders.
MAX_CHILDREN = 500


class Kind(Enum):
    CORPUS = auto()
    GROUP = auto()
    DOCUMENTS = auto()
    DOCUMENT = auto()
    SENTENCES = auto()
    SENTENCE = auto()


@dataclass(eq=False)
class Outline:
    """One corpus's documents, filtered and perhaps grouped. Made off the UI thread."""

    opened: OpenCorpus
    snapshot: Snapshot
    titles: list[str]
    documents: Ints
    groups: list[tuple[str, Ints]] | None
    keys: list[str]
    reviewed: Spans

    def has_the_rows_of(self, other: Outline) -> bool:
        """As it has after most corrections."""
        (ours, our_numbers), (theirs, their_numbers) = self._rows(), other._rows()
        return ours == theirs and all(map(np.array_equal, our_numbers, their_numbers, strict=True))

    def _rows(self) -> tuple[object, list[Ints]]:
        documents, groups = self.snapshot.documents, self.groups or []
        texts = (self.opened, self.titles, self.keys, [name for name, _ in groups])
        bounds = [documents.token_bounds, documents.sentence_bounds]
        marks = [self.reviewed.starts, self.reviewed.ends]
        return texts, [self.documents, documents.ids, *bounds, *marks, *(m for _, m in groups)]


def make_outline(opened: OpenCorpus, snapshot: Snapshot, wanted: str, group_by: str) -> Outline:
    """A corpus that has gone, or is damaged, is still listed. The session tells of its fault."""
    try:
        return _read_outline(opened, snapshot, wanted, group_by)
    except StaleError:
        raise
    except CorpusError:
        names = snapshot.documents.names
        return Outline(opened, snapshot, names, np.arange(len(names)), None, [], Spans.of([]))


def _read_outline(opened: OpenCorpus, snapshot: Snapshot, wanted: str, group_by: str) -> Outline:
    documents = snapshot.documents
    keys = documents.metadata_keys()
    titles = documents.names
    if "title" in keys:
        titles = [a or b for a, b in zip(documents.metadata["title"], titles, strict=True)]
    shown = np.arange(len(documents))
    if wanted := wanted.casefold():
        pairs = zip(documents.names, titles, strict=True)
        shown = np.flatnonzero([wanted in f"{name}\n{title}".casefold() for name, title in pairs])
    groups = None
    if group_by == BY_FILE:
        groups = _groups(
            [p.replace("\\", "/").rpartition("/")[2] for p, _ in documents.sources], shown
        )
    elif group_by in keys:
        groups = _groups(documents.metadata[group_by], shown)
    return Outline(opened, snapshot, titles, shown, groups, keys, flagged(snapshot, REVIEWED))


def _groups(values: list[str], shown: Ints) -> list[tuple[str, Ints]]:
    members: dict[str, list[int]] = {}
    for index in shown.tolist():
        members.setdefault(values[index], []).append(index)
    order = [value for value in sorted(members, key=natural) if value]
    order += [""] if "" in members else []
    return [(value or "(none)", np.array(members[value])) for value in order]


@dataclass(eq=False)
class Node:
    """`members` are the indexes of the documents, or of the sentences, that it stands for."""

    kind: Kind
    outline: Outline
    members: Ints | range
    label: str = ""
    parent: Node | None = None
    row: int = 0
    groups: list[tuple[str, Ints]] | None = field(default=None, repr=False)

    @property
    def holds_sentences(self) -> bool:
        return self.kind in (Kind.SENTENCES, Kind.SENTENCE)

    @cached_property
    def tokens(self) -> int:
        bounds, members = (
            self.outline.snapshot.documents.token_bounds,
            np.asarray(self.members, int),
        )
        return 0 if self.holds_sentences else int((bounds[members + 1] - bounds[members]).sum())

    @cached_property
    def reviewed(self) -> int:
        """How many of its tokens have been."""
        if self.holds_sentences or not len(self.outline.reviewed):
            return 0
        bounds, members = (
            self.outline.snapshot.documents.token_bounds,
            np.asarray(self.members, int),
        )
        before = self.outline.reviewed.before
        return int((before(bounds[members + 1]) - before(bounds[members])).sum())

    @cached_property
    def children(self) -> list[Node]:
        children = self._make_children()
        for row, child in enumerate(children):
            child.parent, child.row = self, row
        return children

    def take_apart(self) -> None:
        """Parents and children hold each other, and through the outline a snapshot's arrays."""
        for child in vars(self).pop("children", ()):
            child.take_apart()

    def child_holding(self, document: int, sentence: int | None) -> Node | None:
        for child in self.children:
            if (sentence if child.holds_sentences else document) in child.members:
                return child
        return None

    def _make_children(self) -> list[Node]:
        outline = self.outline
        if self.kind is Kind.SENTENCE:
            return []
        if self.groups is not None:
            return self._group_nodes(self.groups)
        if self.kind in (Kind.DOCUMENT, Kind.SENTENCES):
            return self._sentence_nodes()
        indexes = np.asarray(self.members)
        if len(indexes) <= MAX_CHILDREN:
            return [
                Node(Kind.DOCUMENT, outline, range(at, at + 1), outline.titles[at])
                for at in indexes.tolist()
            ]
        parts = [indexes[part] for part in _parts(len(indexes))]
        return [
            Node(
                Kind.DOCUMENTS,
                outline,
                part,
                _from_to(outline.titles[part[0]], outline.titles[part[-1]]),
            )
            for part in parts
        ]

    def _group_nodes(self, groups: list[tuple[str, Ints]]) -> list[Node]:
        if len(groups) <= MAX_CHILDREN:
            return [Node(Kind.GROUP, self.outline, members, name) for name, members in groups]
        parts = [groups[part] for part in _parts(len(groups))]
        return [
            Node(
                Kind.DOCUMENTS,
                self.outline,
                np.concatenate([members for _, members in part]),
                _from_to(part[0][0], part[-1][0]),
                groups=part,
            )
            for part in parts
        ]

    def _sentence_nodes(self) -> list[Node]:
        document = self
        while document.kind is not Kind.DOCUMENT and document.parent:
            document = document.parent
        everything = self.outline.snapshot.documents.sentences(document.members[0])
        sentences = everything if self is document else self.members
        assert isinstance(sentences, range)
        if len(sentences) <= MAX_CHILDREN:
            return [Node(Kind.SENTENCE, self.outline, range(at, at + 1)) for at in sentences]
        first = everything.start
        return [
            Node(
                Kind.SENTENCES,
                self.outline,
                r,
                f"Sentences {r.start - first + 1:,}–{r.stop - first:,}",
            )
            for r in (sentences[part] for part in _parts(len(sentences)))
        ]


def _parts(count: int) -> list[slice]:
    size = 100
    while count > size * 200:
        size *= 10
    return [slice(start, start + size) for start in range(0, count, size)]


def _from_to(first: str, last: str) -> str:
    return f"{shortened(first, 24)} – {shortened(last, 24)}"
