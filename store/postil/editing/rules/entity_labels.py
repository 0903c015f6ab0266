"""The labels that follow when the entities of a column are added, removed or changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from postil.annotation.labels import IOB1, TYPE_ONLY, Label, LabelColumn
from postil.annotation.regions import Region
from postil.errors import PostilError
from postil.storage.regions import TYPE
from postil.storage.snapshot import Snapshot
from postil.wording import quoted

type Changes = Sequence[tuple[Region | None, Region | None]]
_CELLS = pl.Schema({"position": pl.Int64, "attribute": pl.String, "new": pl.String})


def relabelled(snapshot: Snapshot, column: LabelColumn, changes: Changes) -> pl.DataFrame:
    """`position`, `attribute` and `new`, in the scheme of each document."""
    by_document: defaultdict[int, tuple[list[Region], list[Region]]] = defaultdict(lambda: ([], []))
    for change in changes:
        for side, entity in enumerate(change):
            if entity is not None:
                by_document[snapshot.documents.of(entity.start)][side].append(entity)
    cells = []
    for document, (gone, added) in by_document.items():
        _check(snapshot, column, added)
        scheme = column.scheme(snapshot, snapshot.documents.span(document))
        labels: dict[int, Label | None] = {at: None for e in gone for at in range(e.start, e.end)}
        labels.update(_labels(snapshot, column, scheme.letters, gone, added))
        for at, label in labels.items():
            values = column.cells(label) if label else [scheme.outside, ""]
            cells += [(at, *cell) for cell in zip(column.names, values, strict=False)]
    return pl.DataFrame(cells, _CELLS, orient="row").sort("position", maintain_order=True)


def _refusal(column: LabelColumn, what: str) -> PostilError:
    return PostilError(
        f"Entities are kept in the column {quoted(column.name)}, which cannot {what}."
    )


def _check(snapshot: Snapshot, column: LabelColumn, added: list[Region]) -> None:
    for key in {key for entity in added for key in entity.fields} - {TYPE}:
        raise _refusal(column, f"hold the field {quoted(key)}")
    for kind in {entity.fields[TYPE] for entity in added}:
        read_back = column.parse(column.spell(Label("B", kind)))
        is_kept = column.types or (read_back and read_back.type == kind)
        if not is_kept or "|" in kind or any(map(str.isspace, kind)):
            raise _refusal(column, f"hold the type {quoted(kind)}" if kind else "do without a type")
    edges = np.array([(entity.start, entity.end - 1) for entity in added], np.int64).ravel()
    if np.diff(snapshot.sentences_at(edges))[::2].any():
        raise _refusal(column, "hold one that runs on into another sentence")


def _labels(
    snapshot: Snapshot, column: LabelColumn, letters: str, gone: list[Region], added: list[Region]
) -> Iterator[tuple[int, Label]]:
    """Those of the added entities, and of each that starts where a changed one ends."""
    low, high = min(e.start for e in gone + added), max(e.end for e in gone + added)
    removed, new = ({entity.start for entity in each} for each in (gone, added))
    present = [e for e in column.read(snapshot, low, high).rows() if e.start not in removed]
    ends = {entity.end for entity in gone + added}
    in_order = sorted(present + added, key=lambda entity: entity.start)
    for before, entity in pairwise([Region(-1, -1), *in_order]):
        if entity.start < before.end:
            raise _refusal(column, "hold two that nest or overlap")
        if entity.start not in new and entity.start not in ends:
            continue
        kind, last = entity.fields[TYPE], entity.end - 1
        has_like_neighbour = (before.end, before.fields) == (entity.start, entity.fields) and (
            snapshot.sentence_of(before.start) == snapshot.sentence_of(entity.start)
        )
        if has_like_neighbour and column.template == TYPE_ONLY:
            raise _refusal(column, "tell two neighbours of one type apart")
        for at in range(entity.start, entity.end):
            yield at, Label(letters[(at == entity.start) + 2 * (at == last)], kind)
        if has_like_neighbour and letters == IOB1:
            yield entity.start, Label("B", kind)
