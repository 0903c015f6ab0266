"""Taking back the edits that came in an earlier patch, and that their author has undone since."""

from itertools import chain

import numpy as np
import polars as pl

from postil.editing import structure
from postil.editing.editor import FLAG_ACTIONS, PROVENANCE, Editor
from postil.editing.history import edits as log
from postil.editing.origins import NOWHERE, Origins, no_edits, trace
from postil.exchange.patches import own_edits
from postil.exchange.patches.attributes import by_feature
from postil.exchange.patches.descriptions import describe
from postil.exchange.patches.file import Patch, is_superseded
from postil.exchange.patches.marks import unflag
from postil.exchange.patches.own_edits import Protected
from postil.exchange.patches.receiver import Receiver
from postil.exchange.patches.regions import set_regions
from postil.exchange.patches.report import PatchReport, address, subject
from postil.exchange.patches.reshapes import restore
from postil.exchange.patches.values import set_values
from postil.storage.history import BUILT_IN
from postil.storage.snapshot import Snapshot

_ADDRESS = pl.col("address")


def retract(editor: Editor, origins: Origins, patch: Patch, report: PatchReport) -> pl.DataFrame:
    """Returns the summary of the edits that stay in force."""
    summaries, found = [], []
    for batch in chain([no_edits()], trace(editor.snapshot, origins)):
        edits = by_feature(batch, editor.snapshot.attributes)
        own = edits.filter(~pl.col("follows"))
        summaries.append(own_edits.summarised(own).hstack(own["address", "is_received"]))
        found.append(edits.filter(is_superseded(patch.turns)))
    ours = pl.concat(summaries)
    if not (found := [each for each in found if len(each)]):
        return ours
    undone = pl.concat(found).with_columns(
        turns=pl.col("key").replace_strict(patch.turns, return_dtype=pl.Int64),
        alike=True,
        knows_history=True,
    )
    _list_built_in(editor.snapshot, origins, undone.filter(change=BUILT_IN), report)
    for step in undone.filter(pl.col("change") != BUILT_IN).partition_by("step")[::-1]:
        later = ours.filter(step["address"].max() < _ADDRESS)
        receiver = Receiver(editor, origins, report, Protected(editor.snapshot, origins, later))
        if (taken := _take_back(receiver, step)).is_empty():
            continue
        editor.edits.add(taken.select(*PROVENANCE, action=pl.lit(log.TAKE_BACK), reverts="address"))
        origins.restore(taken["address"])
        report.taken_back += len(taken.filter(~pl.col("follows")))
        ours = ours.filter(~_ADDRESS.is_in(taken["address"].implode()))
    return ours


def _list_built_in(
    snapshot: Snapshot, origins: Origins, edits: pl.DataFrame, report: PatchReport
) -> None:
    """A copy does not know what those corrections replaced."""
    owners = edits["owner"].to_numpy()
    at = origins.positions(snapshot, owners, edits["start"].to_numpy())
    at = np.where(at == NOWHERE, snapshot.documents.token_bounds[owners], at)
    places = log.places(snapshot, at).hstack(edits["action", "attribute"]) if len(at) else edits
    for row in places.iter_rows(named=True):
        report.conflicts.append(
            f"{address(row)}: the sender has undone “{subject(row) or row['action']}”, "
            "which this copy was made with and cannot take back"
        )


def _take_back(receiver: Receiver, step: pl.DataFrame) -> pl.DataFrame:
    action = step["action"][0]
    if action in structure.ACTIONS:
        return restore(receiver, step)
    if action in FLAG_ACTIONS.values():
        return unflag(receiver, step)
    inverse = step.with_columns(old="new", new="old", old_head="new_head", new_head="old_head")
    inverse = inverse.with_columns(sent_old="old", sent_new="new", final=pl.lit(None, pl.UInt64))
    if action in (log.RENAME, log.DESCRIBE):
        return describe(receiver, inverse)
    if action == log.REGION:
        return set_regions(receiver, inverse.with_columns(is_made=False))
    return set_values(receiver, inverse)
