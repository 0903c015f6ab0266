"""Making one change to a corpus. Whatever is done through one editor is undone in one step."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from postil.arrays import Ints
from postil.errors import PostilError
from postil.query.catalogue import Catalogue
from postil.query.spans import Spans
from postil.review import conllu_text, states
from postil.review.history import Edits
from postil.review.operations import Replace, SetDocuments
from postil.review.transaction import Transaction
from postil.storage import layers
from postil.storage.entries import SUBCORPORA, read_entries
from postil.storage.models import Document, rows
from postil.storage.passage import Passage
from postil.storage.snapshot import Snapshot
from postil.wording import quoted, unknown

MAX_VALUE_CHARACTERS = 10_000
# The words on each side that are recorded with an edit, by which another copy finds the place.
CONTEXT = (-2, -1, 1, 2)
_FLAG_ACTIONS = {states.EXCLUDED: "leave out", states.REVIEWED: "review"}


class Editor:
    def __init__(self, transaction: Transaction) -> None:
        self.transaction = transaction
        self.steps: list[Edits] = []

    @property
    def snapshot(self) -> Snapshot:
        return self.transaction.snapshot

    def set(self, positions: Ints, attribute: str, values: str | Sequence[str]) -> int:
        """Correct an attribute, to one value or to one a position. Returns how many changed."""
        snapshot = self.snapshot
        name = Catalogue.of(snapshot).field_name(attribute)
        if name not in snapshot.attributes:
            raise PostilError(unknown("attribute", attribute, snapshot.attributes))
        positions, new, old = self._differing(positions, name, values)
        if not len(positions):
            return 0
        if name == "head":
            conllu_text.check_heads(snapshot, positions, new)
        self.log("set", positions, attribute=name, old=old.to_list(), new=new.to_list())
        marked = pl.Series(snapshot.texts(states.WAS + name, positions), dtype=pl.String)
        first = marked.zip_with(marked != "", "=" + old)
        spelling = conllu_text.spelling_changes(snapshot, positions, name, new)
        self.put(name, positions, new)
        self.put(states.WAS + name, positions, first.set(first == "=" + new, ""))
        for hidden, where, texts in spelling:
            self.put(hidden, where, texts)
        if name in ("word", "misc"):
            conllu_text.rewrite_texts(self.transaction, snapshot, positions)
        return len(positions)

    def annotate(self, positions: Ints, attribute: str, texts: str | Sequence[str]) -> int:
        """Set a note, or the dismissals, on tokens."""
        positions, new, old = self._differing(positions, attribute, texts)
        if len(positions):
            self.log(
                "annotate", positions, attribute=attribute, old=old.to_list(), new=new.to_list()
            )
            self.put(attribute, positions, new)
        return len(positions)

    def dismiss(self, positions: Ints, doubts: str) -> int:
        """Add to the doubts, which have commas between them, that are dismissed on tokens."""
        known = pl.Series(self.snapshot.texts(states.DISMISSED, positions), dtype=pl.String)
        more = {
            text: ",".join(sorted({*f"{text},{doubts}".split(",")} - {""}))
            for text in known.unique()
        }
        return self.annotate(positions, states.DISMISSED, known.replace(more).to_list())

    def flag(self, spans: Spans, attribute: str, on: bool) -> int:
        """Mark tokens as excluded or as reviewed, or take the mark off."""
        snapshot = self.snapshot
        have = states.flagged(snapshot, attribute)
        # All that was asked for is recorded, since another copy may lack more of it.
        spans = spans & Spans.between(snapshot.documents.token_bounds)
        new = states.YES if on else ""
        if len(spans):
            lengths = spans.ends - spans.starts
            self.log(_FLAG_ACTIONS[attribute], spans.starts, lengths, attribute=attribute, new=new)
        spans = spans & (have.complement(len(snapshot)) if on else have)
        if len(spans):
            id = self.transaction.tokens.lexicon(attribute).encode(pl.Series([new]))
            self.transaction.set_numbers(
                layers.IDS + attribute, spans.positions(), np.repeat(id, len(spans))
            )
        return len(spans)

    def rename(self, name: str, new_name: str) -> None:
        documents = self.snapshot.documents
        index = documents.index(name)
        if not new_name.strip() or re.search("[\t\r\n\0]", new_name):
            raise PostilError("A document's name cannot be empty, or hold a tab or a line break.")
        if documents.by_name.get(new_name, index) != index:
            raise PostilError(f"There is already a document named {quoted(new_name)}.")
        if new_name in read_entries(self.snapshot.reading, SUBCORPORA):
            raise PostilError(f"There is already a subcorpus named {quoted(new_name)}.")
        self.log("rename", documents.token_bounds[[index]], old=name, new=new_name)
        id = int(documents.ids[index])
        self.transaction.apply(SetDocuments([id], [{"name": name}], [{"name": new_name}]))

    def describe(self, indexes: list[int], values: Mapping[str, str]) -> None:
        documents = self.snapshot.documents
        if any(layers.is_hidden(key) or not key or "\0" in key + values[key] for key in values):
            raise PostilError("A metadata key cannot be empty, or start with #.")
        known = {key: documents.metadata.get(key) or [""] * len(documents) for key in values}
        for key, value in values.items():
            old = [known[key][at] for at in indexes]
            self.log("describe", documents.token_bounds[indexes], attribute=key, old=old, new=value)
        self.transaction.apply(
            SetDocuments(
                documents.ids[indexes].tolist(),
                [{"metadata": {key: known[key][at] for key in values}} for at in indexes],
                [{"metadata": dict(values)}] * len(indexes),
            )
        )

    def remove(self, indexes: list[int]) -> None:
        snapshot, fields = self.snapshot, ("name", "imported_name", "source", "tokens", "sentences")
        documents = snapshot.documents
        if not indexes:
            return
        table = rows(
            self.transaction.db,
            Document.select(*(getattr(Document, f) for f in fields)).order_by(Document.id),
        )
        old: list[dict[str, Any] | None] = [
            dict(zip(fields, table[at], strict=True))
            | {"metadata": {k: v[at] for k, v in documents.all_metadata.items() if v[at]}}
            for at in indexes
        ]
        runs = Spans.between(documents.token_bounds).pick(np.array(indexes))
        self.log("remove", runs.starts, runs.ends - runs.starts)
        runs = runs.joined()
        passages = [snapshot.passage(*span) for span in runs.pairs()]
        self.transaction.apply(
            Replace(runs.starts, passages, [Passage.join([])] * len(passages)),
            SetDocuments(documents.ids[indexes].tolist(), old, [None] * len(indexes)),
        )

    def replace(self, starts: list[int], old: list[Passage], new: list[Passage]) -> None:
        """Put other tokens in place of runs that each lie in one document."""
        documents = self.snapshot.documents
        before: dict[int, dict[str, Any] | None] = {}
        after: dict[int, dict[str, Any] | None] = {}
        for start, was, now in zip(starts, old, new, strict=True):
            index = documents.of(start)
            id, (first, last) = int(documents.ids[index]), documents.span(index)
            sizes = {"tokens": last - first, "sentences": len(documents.sentences(index))}
            before[id], sizes = sizes, after.get(id) or sizes
            after[id] = {
                "tokens": sizes["tokens"] + len(now) - len(was),
                "sentences": sizes["sentences"] + len(now.sids) - len(was.sids),
            }
        self.transaction.apply(
            Replace(np.array(starts), old, new),
            SetDocuments(list(before), list(before.values()), list(after.values())),
        )

    def put(self, attribute: str, positions: Ints, texts: pl.Series) -> None:
        """Store values at sorted positions, with no mark and no record of their own."""
        ids = self.transaction.tokens.lexicon(attribute).encode(texts)
        self.transaction.set_numbers(layers.IDS + attribute, positions, ids)

    def log(
        self,
        action: str | list[str],
        positions: Ints,
        lengths: Ints | None = None,
        **columns: object,
    ) -> None:
        """Record edits that are about to be made. Each column is one value, or a list of them."""
        snapshot, count = self.snapshot, len(positions)
        documents = snapshot.documents
        owners = documents.at(positions)
        edits: dict[str, Any] = {
            "action": action,
            "document": [documents.names[at] for at in owners.tolist()],
            "offset": (positions - documents.token_bounds[owners]).tolist(),
            "length": 1 if lengths is None else lengths.tolist(),
            "sid": snapshot.sids.take(snapshot.sentences_at(positions)).tolist(),
            "tid": snapshot.tids.take(positions).tolist(),
            "word": snapshot.texts("word", positions),
            "context": contexts(snapshot, positions, lengths),
            **dict.fromkeys(("attribute", "old", "new"), ""),
            **columns,
        }
        self.steps.append(
            {name: v if isinstance(v, list) else [v] * count for name, v in edits.items()}
        )

    def _differing(
        self, positions: Ints, attribute: str, values: str | Sequence[str]
    ) -> tuple[Ints, pl.Series, pl.Series]:
        """The positions, in order and each once, whose value would change; the new; the old."""
        positions = checked(self.snapshot, positions)
        new = pl.Series([values] if isinstance(values, str) else values, dtype=pl.String)
        check_values(attribute, new)
        positions, firsts = np.unique(positions, return_index=True)
        new = new.gather(firsts * (not isinstance(values, str)))
        old = pl.Series(self.snapshot.texts(attribute, positions), dtype=pl.String)
        differs = (new != old).to_numpy()
        return positions[differs], new.filter(differs), old.filter(differs)


def check_values(attribute: str, values: pl.Series) -> None:
    forbidden = "\0" if layers.is_hidden(attribute) else "[\0\t\r\n]"
    if (values.str.contains(forbidden) | (values.str.len_chars() > MAX_VALUE_CHARACTERS)).any():
        raise PostilError(
            f"A value is one line with no tab, of {MAX_VALUE_CHARACTERS:,} characters at most."
        )
    if attribute == "word" and (values == "").any():
        raise PostilError("A word cannot be empty. Merge it with its neighbour, or leave it out.")


def checked(snapshot: Snapshot, positions: Ints) -> Ints:
    if len(positions) and not 0 <= positions.min() <= positions.max() < len(snapshot):
        raise PostilError(f"This corpus's positions run from 0 to {len(snapshot) - 1:,}.")
    return positions.astype(np.int64)


def contexts(snapshot: Snapshot, positions: Ints, lengths: Ints | None) -> list[str]:
    """The words around each position, empty past its document; then the last of a longer run."""
    bounds = snapshot.documents.token_bounds
    owners = snapshot.documents.at(positions)

    def words(there: Ints) -> list[str]:
        inside = (there >= bounds[owners]) & (there < bounds[owners + 1])
        return snapshot.lexicons["word"].texts(
            snapshot.columns["word"].take(there * inside) * inside
        )

    cells = [words(positions + distance) for distance in CONTEXT]
    if lengths is None:
        cells.append([""] * len(positions))
    else:
        cells.append(words(np.where(lengths > 1, positions + lengths - 1, -1)))
    return list(map("\t".join, zip(*cells, strict=True)))
