"""Finding, in this copy, the tokens that some edits were made on."""

from typing import Any

import numpy as np
import polars as pl

from postil.annotation.relations import head_distances
from postil.arrays import Ints
from postil.editing import states
from postil.editing.history.edits import contexts
from postil.editing.origins import NOWHERE, Origins
from postil.storage.snapshot import Snapshot

# In a text that was imported otherwise, a token is looked for this far from its place.
_MAX_DISTANCE = 300


def placed(snapshot: Snapshot, origins: Origins, edits: pl.DataFrame) -> pl.DataFrame:
    """Adds the `position` and `stop` of each edit's tokens; either may be NOWHERE.

    `fits` says that they are the same tokens: as many, and cut from the same place.
    """
    owners, alike = edits["owner"].to_numpy(), edits["alike"].to_numpy()
    starts, stops = (_positions(snapshot, origins, edits, side) for side in ("start", "end"))
    starts[starts >= snapshot.documents.token_bounds[owners + 1]] = NOWHERE
    is_whole = ((edits["start"] % 1 == 0) & (edits["end"] % 1 == 0)).to_numpy()
    fits = (starts != NOWHERE) & is_whole
    # The parts of a token that was split at other letters have the same origins.
    rows = np.flatnonzero((starts != NOWHERE) & ~is_whole)
    words = edits["word"].gather(rows)
    fits[rows] = (snapshot.series("word", starts[rows]) == words) | (
        snapshot.series(states.WAS + "word", starts[rows]) == "=" + words
    )
    for at in np.flatnonzero(~alike).tolist():
        starts[at], stops[at] = _by_context(snapshot, edits.row(at, named=True))
        fits[at] = starts[at] != NOWHERE
    fits &= stops - starts == edits["length"].to_numpy()
    return edits.with_columns(position=starts, stop=stops, fits=fits)


def with_own_numbers(snapshot: Snapshot, origins: Origins, edits: pl.DataFrame) -> pl.DataFrame:
    """Heads as this copy numbers them. `new` is null where it cannot be put in those numbers."""
    if not edits["attribute"].is_in(["head", "deps"]).any():
        return edits
    positions = edits["position"].to_numpy()
    tids = snapshot.tids.take(positions).astype(np.int64)
    first, end = snapshot.sentences_around(positions)

    def renumbered(side: str) -> pl.Series:
        distances, _ = head_distances(edits[side], edits["tid"])
        traced = _positions(snapshot, origins, edits, f"{side}_head")
        heads = np.where(edits["alike"], traced, positions + distances)
        is_outside = pl.Series((heads < first) | (heads >= end))
        numbers = pl.Series(tids + heads - positions).cast(pl.String).set(is_outside, None)
        return edits[side].zip_with(edits[f"{side}_head"] < 0, numbers)

    lengths = edits["sentence_length"]
    is_shifted = (edits["tid"] != tids) | ((lengths != end - first) & (lengths > 0))
    new = renumbered("new").set((edits["attribute"] == "deps") & is_shifted, None)
    return edits.with_columns(old=renumbered("old"), new=new)


def _positions(snapshot: Snapshot, origins: Origins, edits: pl.DataFrame, column: str) -> Ints:
    positions = origins.positions(snapshot, edits["owner"].to_numpy(), edits[column].to_numpy())
    positions[~edits["alike"].to_numpy()] = NOWHERE
    return positions


def _by_context(snapshot: Snapshot, edit: dict[str, Any]) -> tuple[int, int]:
    """The one nearby token with the word and all its context, or the one in its very place."""
    first, end = snapshot.documents.span(edit["owner"])
    wanted = first + edit["offset"]
    near = np.arange(max(wanted - _MAX_DISTANCE, first), min(wanted + _MAX_DISTANCE, end))
    near = near[(snapshot.series("word", near) == edit["word"]).to_numpy()]
    around = contexts(snapshot, near, np.full(len(near), edit["length"]))
    found = near[(around == edit["context"]).to_numpy()].tolist()
    if len(found) != 1 and wanted not in found:
        return NOWHERE, NOWHERE
    start = wanted if wanted in found else found[0]
    return start, min(start + edit["length"], end)
