"""The edits that are made at the selection, and what their forms show."""

from collections.abc import Callable
from functools import partial

import numpy as np

from postil.arrays import Bools, Ints
from postil.editing import states
from postil.errors import PostilError
from postil.progress import Progress
from postil.query.completion import common_values
from postil.query.scopes import Excerpt
from postil.spans import Spans
from postil.text.tagsets import UNIVERSAL
from postil_gui.concordance.in_engine import in_context
from postil_gui.engine.corpus import Revision
from postil_gui.engine.messages import Held
from postil_gui.widgets.in_engine import Page
lazy from postil.annotation.regions import FORM, contractions
lazy from postil.corpus import Corpus
lazy from postil.editing.reviewer import Reviewer
lazy from postil.editing.rules.names import can_set
lazy from postil.query.engine.catalogue import Catalogue
lazy from postil.view import flagged

# Finds the positions that an edit is meant for, in order.
type Positions = Callable[[Progress], Ints]
type Edit[T] = Callable[[Reviewer], T]
# An attribute with more values than this is no tag set, and its values are not offered.
_CLOSED_SET = 500
_MOST_SENT = 1_000_000


def between(start: int, end: int, _: Progress) -> Ints:
    return np.arange(start, end)


def make[T](seen: Revision, edit: Edit[T], corpus: Corpus, progress: Progress) -> tuple[T, str]:
    """With the change's description, which is empty if nothing changed."""
    return edit(reviewer := corpus.reviewer(seen.view(), progress)), reviewer.description


def step(back: bool, corpus: Corpus, progress: Progress) -> tuple[str, int]:
    """With the number of documents that have come, or gone."""
    before = len(corpus.view().snapshot.documents)
    description = corpus.reviewer(progress=progress).step(back)
    return description, len(corpus.view().snapshot.documents) - before


def add_attribute(name: str, reviewer: Reviewer) -> None:
    reviewer.add_attribute(name)


def reshape(action: str, position: int, text: str, reviewer: Reviewer) -> None:
    reviewer.reshape(action, position, text=text)


def merge_tokens(find: Positions, reviewer: Reviewer) -> int:
    positions = find(reviewer.progress)
    if positions[-1] - positions[0] >= len(positions):
        raise PostilError("Only tokens that stand side by side can be merged.")
    reviewer.reshape("merge tokens", int(positions[0]), len(positions))
    return int(positions[0])


def note(sentence: bool, position: int, text: str, reviewer: Reviewer) -> None:
    reviewer.note(position, text, sentence)


def toggle(seen: Revision, attribute: str, where: Spans | Positions, reviewer: Reviewer) -> None:
    if not isinstance(where, Spans):
        where = Spans(positions := where(reviewer.progress), positions + 1).joined()
    on = len(where & flagged(seen.view().snapshot, attribute)) < len(where)
    (reviewer.exclude if attribute == states.EXCLUDED else reviewer.mark_reviewed)(where, on)


def value_at(revision: Revision, attribute: str, position: int, _: Progress) -> str:
    snapshot = revision.view().snapshot
    if attribute == states.SENTENCE_NOTE:
        position = snapshot.sentence_span(snapshot.sentence_of(position))[0]
    return snapshot.texts(attribute, np.array([position]))[0]


class Correction(Held):
    """`values` are the first token's. `offers` are the values to complete to, for tag sets."""

    def __init__(
        self, revision: Revision, find: Positions, wanted: str, progress: Progress
    ) -> None:
        self._positions = positions = find(progress)
        self.revision, self.total = revision, len(positions)
        self.positions = positions if len(positions) <= _MOST_SENT else None
        snapshot, first = (view := revision.view()).snapshot, positions[:1]
        # The attribute to start at, which may be a single feature.
        self.first = wanted if can_set(snapshot, wanted) else "pos"
        fields = {n: Catalogue.of(snapshot).field(n) for n in (*snapshot.attributes, self.first)}
        self.offers = offers = {
            name: [value for value, _ in common_values(view, field, "", _CLOSED_SET)]
            for name, field in fields.items()
            if name not in ("word", "lemma", "head") and len(field.counts()) <= _CLOSED_SET
        }
        if set(offers.get("pos", "?")) <= UNIVERSAL.keys():
            offers["pos"] += [
                tag for tag in UNIVERSAL if tag not in offers["pos"] and tag != "CONJ"
            ]
        self.values = {name: "".join(revision.texts(name, first)) for name in fields}
        if len(positions) == 1:
            for found in contractions(snapshot, int(first[0]), int(first[0]) + 1).rows():
                self.values.setdefault(states.CONTRACTION, found.fields[FORM])
        self.context = "".join(f"{at}:  {words}" for at, words in in_context(revision, first))

    def rows(self, attribute: str, first: int, last: int) -> Page:
        """The first cell is the row's number, by which the form finds its tick."""
        at = self._positions[first:last]
        old, lines = (
            self.revision.texts(attribute, at),
            in_context(self.revision, at),
        )
        return [(first + n, address, old[n], words) for n, (address, words) in enumerate(lines)]

    def uses_of_word(self, scope: Excerpt, progress: Progress) -> Ints:
        """The token, and those with its word in the scope."""
        view = self.revision.view(scope)
        words = view.snapshot.columns["word"]
        alike = words.positions_of(words.at(int(self._positions[0])), progress)
        return np.union1d(view.spans.restrict(alike), self._positions)

    def ticked(self, ticks: Bools, _: Progress) -> Ints:
        return self._positions[ticks]

    def finder(self, ticks: Bools) -> Positions:
        """For the window. Unless they are very many, it works in a new engine too."""
        if self.positions is None:
            return partial(self.ticked, ticks)
        return partial(_given, self.positions[ticks])


def _given(positions: Ints, _: Progress) -> Ints:
    return positions


def set_values(find: Positions, values: dict[str, str], confirm: bool, reviewer: Reviewer) -> None:
    reviewer.set(find(reviewer.progress), values, confirm)
