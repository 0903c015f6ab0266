"""Where a token lay in its document as imported, which two copies agree on whatever each has done.

The boundaries of imported tokens are 0, 1, 2 and so on. A split adds fractions, and a merge takes
boundaries away, so a token is known by the two that it lies between.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.arrays import Floats, Ints
from postil.review import history, structure
from postil.storage.snapshot import Snapshot

NOWHERE = -1


class Origins:
    """Documents are given by index, and tokens by their offset in one."""

    def __init__(self, first_names: list[str]) -> None:
        # What each document was called before any renaming, which tells namesakes apart.
        self.first_names = first_names
        # Only as far as the last split or merge. Whole numbers follow.
        self._bounds: dict[int, Floats] = {}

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

    def follow(self, edits: pl.DataFrame) -> None:
        """Take account of splits and merges that were made at once."""
        edits = edits.sort("offset", descending=True)
        columns = ("owner", "action", "offset", "length", "new")
        for document, action, offset, length, text in edits.select(columns).rows():
            if action in (structure.SPLIT_TOKEN, structure.MERGE_TOKENS):
                count = len(structure.parts_of(text)) if action == structure.SPLIT_TOKEN else 1
                bounds, end = self._bounds.get(document, np.zeros(1)), offset + length
                bounds = np.concatenate(
                    (bounds, bounds[-1] + np.arange(1, end + 2 - len(bounds))), axis=None
                )
                new = np.linspace(bounds[offset], bounds[end], count, endpoint=False)
                self._bounds[document] = np.concatenate([bounds[:offset], new, bounds[end:]])

    def _reshaped(self, documents: Ints) -> Iterator[tuple[Floats, Ints]]:
        for document in self._bounds.keys() & set(documents.tolist()):
            yield self._bounds[document], np.flatnonzero(documents == document)


def trace(snapshot: Snapshot) -> tuple[pl.DataFrame, Origins]:
    """The edits in force, each with its `owner` and its `start` and `end` as imported.

    Where a head is corrected, `old_head` and `new_head` are the origins of the two governors.
    """
    steps, first_names = _with_owners(snapshot)
    origins, tables = Origins(first_names), []
    no_edits = pl.DataFrame(schema={**history.EDIT_SCHEMA, "change": pl.Int64, "owner": pl.Int64})
    for number, table in enumerate([no_edits, *steps]):
        owners, offsets = table["owner"].to_numpy(), table["offset"].to_numpy()
        table = table.with_columns(
            step=pl.lit(number, pl.Int64),
            start=origins.of(owners, offsets),
            end=origins.of(owners, offsets + table["length"].to_numpy()),
            old_head=_heads(table, "old", origins),
            new_head=_heads(table, "new", origins),
        )
        tables.append(table)
        if len(table) and table["action"][0] in structure.ACTIONS:
            origins.follow(table)
    return pl.concat(tables), origins


def _with_owners(snapshot: Snapshot) -> tuple[list[pl.DataFrame], list[str]]:
    """An edit names its document as it was called then, so names are followed backwards."""
    owners, tables = dict(snapshot.documents.by_name), []
    first_names, reread = list(snapshot.documents.names), {NOWHERE}
    for change, edits in reversed(list(history.steps(snapshot))):
        if edits["action"][0] == "rename":
            owner = owners[edits["old"][0]] = owners.pop(edits["new"][0], NOWHERE)
            if owner != NOWHERE:
                first_names[owner] = edits["old"][0]
        elif edits["action"][0] == "read again":
            reread.add(owners.get(edits["document"][0], NOWHERE))
        elif edits["action"][0] == "remove":
            owners |= dict.fromkeys(edits["document"], NOWHERE)
        else:
            table = pl.DataFrame(edits, history.EDIT_SCHEMA).with_columns(
                change=pl.lit(change, pl.Int64),
                owner=pl.Series([owners.get(name, NOWHERE) for name in edits["document"]]),
            )
            tables.append(table.filter(~pl.col("owner").is_in(reread)))
    return tables[::-1], first_names


def _heads(table: pl.DataFrame, side: str, origins: Origins) -> Floats:
    if "head" not in table["attribute"][:1].to_list():
        return np.full(len(table), float(NOWHERE))
    numbers = table[side].cast(pl.Int32, strict=False).fill_null(0)
    offsets = (table["offset"] + numbers - table["tid"]).to_numpy()
    return np.where(numbers > 0, origins.of(table["owner"].to_numpy(), offsets), NOWHERE)
