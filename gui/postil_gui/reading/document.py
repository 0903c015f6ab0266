"""A document cut into paragraphs, which are read from the corpus a page at a time."""

from dataclasses import dataclass

import numpy as np

from postil.arrays import Ints, run_of
from postil.editing.states import TokenState, token_states
from postil.storage.snapshot import Snapshot
from postil.text.prose import entities_in, paragraph_bounds, read_prose
from postil.text.spacing import is_right_to_left


@dataclass(frozen=True, eq=False)
class Paragraph:
    """`forms` are the tokens as the text has them; `words` as the grid does."""

    start: int
    sid: int | None
    forms: list[str]
    gaps: list[int]
    words: list[str]
    lemmas: list[str]
    tags: list[str]
    right_to_left: bool
    # Ranges of tokens, counted from the paragraph's start.
    entities: list[tuple[int, int, str]]
    states: list[TokenState]

    @property
    def end(self) -> int:
        return self.start + len(self.forms)


@dataclass(frozen=True, eq=False)
class Document:
    snapshot: Snapshot
    index: int
    title: str
    bounds: Ints
    by_sentence: bool
    tags: list[str]
    is_reconstructed: bool

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def start(self) -> int:
        return int(self.bounds[0])

    @property
    def end(self) -> int:
        return int(self.bounds[-1])

    @property
    def page_size(self) -> int:
        """How many paragraphs are read together: about half a screen."""
        return 8 if self.by_sentence else 2

    def paragraph_at(self, position: int) -> int:
        return max(min(run_of(self.bounds, position), len(self) - 1), 0)

    def page(self, number: int) -> list[Paragraph]:
        snapshot = self.snapshot
        bounds = self.bounds[number * self.page_size :][: self.page_size + 1]
        start, end = int(bounds[0]), int(bounds[-1])
        prose = read_prose(snapshot, start, end)
        forms, gaps = prose.words(), prose.gaps.tolist()
        positions = np.arange(start, end)
        words, lemmas, tags = (snapshot.texts(name, positions) for name in ("word", "lemma", "pos"))
        sids = snapshot.sids.take(snapshot.sentences_at(bounds[:-1])).tolist()
        opens = set(prose.sentences.tolist())
        entities, states = entities_in(snapshot, start, end), token_states(snapshot, positions)
        paragraphs = []
        for at, sid in enumerate(sids):
            part = slice(int(bounds[at]) - start, int(bounds[at + 1]) - start)
            paragraphs.append(
                Paragraph(
                    start + part.start,
                    sid if part.start in opens else None,
                    forms[part],
                    gaps[part],
                    words[part],
                    lemmas[part],
                    tags[part],
                    is_right_to_left("".join(forms[part][:60])),
                    [
                        (max(first - part.start, 0), min(last, part.stop) - part.start, kind)
                        for first, last, kind in entities
                        if first < part.stop and last > part.start
                    ],
                    states[part],
                )
            )
        return paragraphs


def open_document(
    snapshot: Snapshot, position: int, by_sentence: bool, around: int
) -> tuple[Document, dict[int, list[Paragraph]]]:
    """The document at a position, with the pages that lie around a place in it."""
    documents = snapshot.documents
    index = documents.of(position)
    metadata = documents.metadata_of(index)
    title = metadata.get("title") or documents.names[index]
    bounds = paragraph_bounds(snapshot, index, by_sentence)
    start, end = documents.span(index)
    uses = np.bincount(snapshot.columns["pos"].between(start, min(end, start + 3000)))
    ids = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
    common = [tag for tag in snapshot.lexicons["pos"].texts(ids) if tag]
    document = Document(
        snapshot, index, title, bounds, by_sentence, common, "reconstructed" in metadata
    )
    here, (before, after) = document.paragraph_at(around), (6, 14) if by_sentence else (1, 2)
    first, last = max(here - before, 0), min(here + after, len(document) - 1)
    wanted = range(first // document.page_size, last // document.page_size + 1)
    return document, {page: document.page(page) for page in wanted}
