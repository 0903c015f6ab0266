"""Finding, in this copy, the tokens that a colleague's edits were made on."""

from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints
from postil.review import states
from postil.review.editor import contexts
from postil.review.origins import NOWHERE, Origins
from postil.storage.snapshot import Snapshot

# In a text that was imported otherwise, a token is looked for this far from its place.
_DRIFT = 300
# Wider than a context, into which the colleague's merges bring further words.
_NEARBY = range(-8, 9)


def imported_sizes(snapshot: Snapshot, origins: Origins) -> Ints:
    sizes = np.diff(snapshot.documents.token_bounds)
    return origins.of(np.arange(len(sizes)), sizes).astype(np.int64)


def with_owners(snapshot: Snapshot, origins: Origins, edits: pl.DataFrame) -> pl.DataFrame:
    """Adds each edit's document here, `owner`, and whether both copies imported it `alike`."""
    documents, sizes = snapshot.documents, imported_sizes(snapshot, origins).tolist()
    namesakes: defaultdict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(documents.imported_names):
        namesakes[name].append(index)

    def find(name: str, imported_as: str, first_name: str, size: int) -> tuple[int, bool]:
        found = sorted(
            namesakes[imported_as],
            key=lambda at: (sizes[at] != size, origins.first_names[at] != first_name),
        )
        owner = found[0] if found else documents.by_name.get(name, NOWHERE)
        return owner, owner != NOWHERE and sizes[owner] == size

    named = edits.select("document", "imported_as", "first_name", "imported_tokens").unique()
    schema = {"owner": pl.Int64, "alike": pl.Boolean}
    owners = pl.DataFrame([find(*row) for row in named.rows()], schema, orient="row")
    return edits.join(named.hstack(owners), on=named.columns, maintain_order="left")


def placed(snapshot: Snapshot, origins: Origins, edits: pl.DataFrame) -> pl.DataFrame:
    """Adds the `position` and `stop` of each edit's tokens; either may be NOWHERE.

    `fits` says that they are as many as the colleague's, and begin with the same word, or with
    one that was corrected here. `alike` is cleared where the texts prove to differ after all.
    """
    owners, alike = edits["owner"].to_numpy(), edits["alike"].to_numpy().copy()
    starts, stops = (_positions(snapshot, origins, edits, side) for side in ("start", "end"))
    starts[starts >= snapshot.documents.token_bounds[owners + 1]] = NOWHERE
    rows, fits = np.flatnonzero(starts != NOWHERE), np.zeros(len(edits), bool)

    def texts(attribute: str) -> pl.Series:
        return pl.Series(snapshot.texts(attribute, starts[rows]), dtype=pl.String)

    same_word, lengths = texts("word") == edits["word"][rows], (stops - starts)[rows]
    fits[rows] = same_word | (texts(states.WAS + "word") != "")
    around = pl.Series(contexts(snapshot, starts[rows], lengths), dtype=pl.String)
    differing = rows[~(same_word & (around == edits["context"][rows])).to_numpy()]
    alike[differing] = _were_changed(snapshot, starts[differing], stops[differing])
    for at in np.flatnonzero(~alike & (owners != NOWHERE)).tolist():
        starts[at], stops[at] = _by_context(snapshot, edits.row(at, named=True))
        fits[at] = starts[at] != NOWHERE
    fits &= stops - starts == edits["length"].to_numpy()
    return edits.with_columns(position=starts, stop=stops, fits=fits, alike=alike)


def with_own_heads(snapshot: Snapshot, origins: Origins, edits: pl.DataFrame) -> pl.DataFrame:
    """`old` and `new` as this copy numbers their governors. `new` is null if it lacks that one."""
    positions = edits["position"].to_numpy()
    tids = snapshot.tids.take(positions).astype(np.int64)
    first, end = snapshot.sentence_spans(snapshot.sentences_at(positions))

    def renumbered(side: str) -> pl.Series:
        distance = (edits[side].cast(pl.Int32, strict=False) - edits["tid"]).fill_null(0)
        traced = _positions(snapshot, origins, edits, f"{side}_head")
        heads = np.where(edits["alike"], traced, positions + distance.to_numpy())
        is_inside: Bools = (first <= heads) & (heads < end)
        numbers = (
            pl.Series(tids + heads - positions).cast(pl.String).set(pl.Series(~is_inside), None)
        )
        return edits[side].zip_with(edits[f"{side}_head"] < 0, numbers)

    return edits.with_columns(old=renumbered("old").fill_null(edits["old"]), new=renumbered("new"))


def _were_changed(snapshot: Snapshot, starts: Ints, stops: Ints) -> Bools:
    """Whether this copy's own edits explain that some tokens, or their neighbours, differ."""
    places = np.stack([stops - 1, *(starts + distance for distance in _NEARBY)])
    changed: Bools = stops == NOWHERE
    # A corrected tag counts too: it keeps the colleague's split of that token from being made.
    for name in (n for n in snapshot.columns if n == states.RESHAPED or n.startswith(states.WAS)):
        marks = snapshot.columns[name].take(places.clip(0, len(snapshot) - 1).ravel())
        changed |= marks.reshape(places.shape).any(axis=0)
    return changed


def _positions(snapshot: Snapshot, origins: Origins, edits: pl.DataFrame, column: str) -> Ints:
    owners, bounds = edits["owner"].to_numpy(), snapshot.documents.token_bounds
    offsets = origins.offsets(owners, edits[column].to_numpy())
    positions = bounds[owners] + offsets
    is_there = edits["alike"].to_numpy() & (offsets >= 0) & (positions <= bounds[owners + 1])
    found: Ints = np.where(is_there, positions, NOWHERE)
    return found


def _by_context(snapshot: Snapshot, edit: dict[str, Any]) -> tuple[int, int]:
    """The one nearby token with the word and all its context, or the one in its very place."""
    first, end = snapshot.documents.span(edit["owner"])
    wanted = first + edit["offset"]
    near = np.arange(max(wanted - _DRIFT, first), min(wanted + _DRIFT, end))
    near = near[np.array(snapshot.texts("word", near), object) == edit["word"]]
    around = contexts(snapshot, near, np.full(len(near), edit["length"]))
    found = [at for at, text in zip(near.tolist(), around, strict=True) if text == edit["context"]]
    if len(found) != 1 and wanted not in found:
        return NOWHERE, NOWHERE
    start = wanted if wanted in found else found[0]
    return start, min(start + edit["length"], end)
