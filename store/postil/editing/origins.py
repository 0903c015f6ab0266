"""Where a token lay in its document as imported, which two copies agree on whatever each has done.

The boundaries of imported tokens are 0, 1, 2 and so on. A split adds fractions, and a merge takes
boundaries away, so a token is known by the two that it lies between.
"""

from collections import deque
from collections.abc import Container, Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from postil.annotation.relations import head_distances
from postil.arrays import Floats, Ints
from postil.editing import structure
from postil.editing.history import edits as log
from postil.editing.history import parts
from postil.progress import Progress
from postil.storage.entries import ORIGINS, read_entries
from postil.storage.history import BUILT_IN
from postil.storage.snapshot import Snapshot

NOWHERE = -1
_START = np.zeros(1)


class Origins:
    """Documents are given by index, and tokens by their offset in one."""

    def __init__(self) -> None:
        # Each document's boundaries up to its last split or merge. The later ones rise by 1.
        self._bounds: dict[int, Floats] = {}
        # By its address, what each split or merge replaced: document, boundaries and end.
        self._replaced: dict[int, tuple[int, Floats, float]] = {}

    def of(self, documents: Ints, offsets: Ints) -> Floats:
        """The boundary before each token."""
        origins = offsets.astype(float)
        for bounds, rows in self._reshaped(documents):
            known = offsets[rows].clip(0, len(bounds) - 1)
            origins[rows] = bounds[known] + (offsets[rows] - known)
        return origins

    def offsets(self, documents: Ints, origins: Floats) -> Ints:
        """The token after each boundary; NOWHERE if this copy has no such boundary."""
        offsets = origins.astype(np.int64)
        for bounds, rows in self._reshaped(documents):
            beyond = np.maximum(origins[rows] - bounds[-1], 0).astype(np.int64)
            offsets[rows] = bounds.searchsorted(origins[rows].clip(max=bounds[-1])) + beyond
        return np.where(self.of(documents, offsets) == origins, offsets, NOWHERE)

    def positions(self, snapshot: Snapshot, documents: Ints, origins: Floats) -> Ints:
        """Like `offsets`, but counted through the corpus. A document's end is a boundary too."""
        bounds, offsets = snapshot.documents.token_bounds, self.offsets(documents, origins)
        positions = bounds[documents] + offsets
        is_there = (documents >= 0) & (offsets >= 0) & (positions <= bounds[documents + 1])
        found: Ints = np.where(is_there, positions, NOWHERE)
        return found

    def imported_sizes(self, snapshot: Snapshot) -> Ints:
        sizes = np.diff(snapshot.documents.token_bounds)
        return self.of(np.arange(len(sizes)), sizes).astype(np.int64)

    def to_entries(self, snapshot: Snapshot) -> dict[str, Any]:
        """For a copy, by document id: the boundaries that have gone, and those that have come."""
        entries = {}
        for document, bounds in self._bounds.items():
            gone = np.setdiff1d(np.arange(np.ceil(bounds[-1])), bounds)
            entries[str(snapshot.documents.ids[document])] = {
                "gone": gone.tolist(),
                "new": bounds[bounds % 1 != 0].tolist(),
                "last": float(bounds[-1]),
            }
        return entries

    def load_entries(self, snapshot: Snapshot, read_again: Container[int]) -> None:
        """A copy starts from the splits and merges that it was made with."""
        indexes = {str(id): at for at, id in enumerate(snapshot.documents.ids.tolist())}
        for id, entry in read_entries(snapshot.reading, ORIGINS).items():
            if id in indexes and int(id) not in read_again:
                whole = np.setdiff1d(np.arange(entry["last"] + 1), entry["gone"])
                self._bounds[indexes[id]] = np.union1d(whole, entry["new"])

    def follow(self, edits: pl.DataFrame) -> None:
        """Take account of splits and merges that were made at once."""
        edits = edits.filter(pl.col("action").is_in(structure.TOKEN_ACTIONS))
        edits = edits["owner", "action", "offset", "length", "new", "address"]
        edits = edits.sort("offset", descending=True)
        for document, action, offset, length, text, address in edits.rows():
            count = structure.tokens_made(action, text)
            bounds, end = self._bounds.get(document, _START), offset + length
            if end >= len(bounds):
                bounds = np.concatenate([bounds, bounds[-1] + np.arange(1, end + 2 - len(bounds))])
            self._replaced[address] = document, bounds[offset:end].copy(), bounds[end]
            new = bounds[offset] + np.arange(count) * ((bounds[end] - bounds[offset]) / count)
            self._bounds[document] = np.concatenate([bounds[:offset], new, bounds[end:]])

    def restore(self, addresses: Iterable[int]) -> None:
        """Take account of those splits and merges, among some edits, that were taken back."""
        for address in addresses:
            if address in self._replaced:
                document, inner, end = self._replaced.pop(address)
                bounds = self._bounds[document]
                kept = bounds[bounds < inner[0]], bounds[bounds >= end]
                self._bounds[document] = np.concatenate([kept[0], inner, kept[1]])

    def _reshaped(self, documents: Ints) -> Iterator[tuple[Floats, Ints]]:
        for document in self._bounds.keys() & set(documents.tolist()):
            yield self._bounds[document], np.flatnonzero(documents == document)


@cache
def no_edits() -> pl.DataFrame:
    """An empty table with the columns that `trace` gives."""
    numbers = dict.fromkeys(("address", "change", "owner"), "row")
    return log.SCHEMA.to_frame().with_columns(
        **numbers, is_received=True, old_head=0.0, new_head=0.0
    )


def document_edits(snapshot: Snapshot) -> pl.DataFrame:
    """The edits of whole documents that are in force."""

    def read() -> pl.DataFrame:
        if not (found := list(log.batches(snapshot, [parts.DOCUMENTS]))):
            return no_edits()
        edits = pl.concat([no_edits(), *found], how="diagonal")
        return log.in_force(edits, log.taken_back(snapshot))

    return snapshot.derived.get("document edits", read)


def last_readings(snapshot: Snapshot) -> dict[int, int]:
    """By the id of each document that was read again, the address of that edit."""
    edits = document_edits(snapshot)["action", "document_id", "address"].rows()
    return {id: address for action, id, address in edits if action == log.READ_AGAIN}


def origins_of(snapshot: Snapshot) -> Origins:
    origins = Origins()
    deque(trace(snapshot, origins, (parts.STRUCTURE, parts.TAKEN_BACK)), maxlen=0)
    return origins


def trace(
    snapshot: Snapshot,
    origins: Origins,
    kinds: Iterable[str] = parts.EDITS,
    progress: Progress | None = None,
) -> Iterator[pl.DataFrame]:
    """The edits in force, each with its `owner` and its `start` and `end` as imported.

    Where a head is corrected, `old_head` and `new_head` are the origins of the two governors.
    `origins` is brought up to the present on the way.
    """
    reverted, ids = log.taken_back(snapshot), snapshot.documents.ids
    read_at = last_readings(snapshot)
    origins.load_entries(snapshot, read_at.keys())
    document, action = pl.col("document_id"), pl.col("action")
    owners = pl.DataFrame({"document_id": ids, "owner": np.arange(len(ids))})
    # A document that was read again has other tokens, and only its description is left.
    read = document.replace_strict(read_at, default=-1, return_dtype=pl.Int64)
    is_wanted = pl.col("owner").is_not_null() & ((pl.col("address") > read) | log.IS_DESCRIPTION)
    is_wanted &= ~action.is_in([log.REMOVE, log.READ_AGAIN])
    for batch in log.batches(snapshot, kinds, progress=progress):
        batch = batch.join(owners, on="document_id", how="left", maintain_order="left")
        batch = batch.filter(is_wanted | (action == log.TAKE_BACK))
        moves = action.is_in([*structure.TOKEN_ACTIONS, log.TAKE_BACK])
        found = []
        for edits in log.runs(batch, pl.when(moves.any().over("step")).then("step")):
            if edits["action"][0] == log.TAKE_BACK:
                origins.restore(edits["reverts"])
            else:
                found.append(_with_origins(edits, origins))
                origins.follow(edits.filter(pl.col("change") != BUILT_IN))
        if found:
            yield log.in_force(pl.concat(found), reverted)


def _with_origins(edits: pl.DataFrame, origins: Origins) -> pl.DataFrame:
    owners, offsets = edits["owner"].to_numpy(), edits["offset"].to_numpy()
    is_head = ((edits["attribute"] == "head") & (edits["action"] == log.SET)).to_numpy()

    def governors(side: str) -> Floats:
        if not is_head.any():
            return np.full(len(edits), float(NOWHERE))
        distances, is_token = head_distances(edits[side], edits["tid"])
        return np.where(is_head & is_token, origins.of(owners, offsets + distances), NOWHERE)

    return edits.with_columns(
        start=pl.coalesce("start", pl.Series(origins.of(owners, offsets))),
        end=pl.coalesce("end", pl.Series(origins.of(owners, offsets + edits["length"].to_numpy()))),
        old_head=governors("old"),
        new_head=governors("new"),
    )
