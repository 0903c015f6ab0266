"""Taking back the edits that came in an earlier patch, and that their author has undone since."""

import numpy as np
import polars as pl

from postil.editing import structure
from postil.editing.editor import FLAG_ACTIONS, PROVENANCE, Editor
from postil.editing.history import edits as log
from postil.editing.origins import NOWHERE, Origins, trace
from postil.exchange.patches import own_edits, placing
from postil.exchange.patches.attributes import by_feature
from postil.exchange.patches.descriptions import describe
from postil.exchange.patches.file import Patch, is_superseded
from postil.exchange.patches.own_edits import Protected
from postil.exchange.patches.regions import set_regions
from postil.exchange.patches.report import PatchReport, address, subject
from postil.exchange.patches.restoring import restore
from postil.exchange.patches.values import GONE, set_values
from postil.spans import Spans
from postil.storage.history import BUILT_IN
from postil.storage.snapshot import Snapshot
from postil.view import flagged

_ADDRESS = pl.col("address")


def retract(editor: Editor, origins: Origins, patch: Patch, report: PatchReport) -> pl.DataFrame:
    """Returns the summary of the edits that stay in force."""
    summaries, found = [own_edits.NO_EDITS], []
    for batch in trace(editor.snapshot, origins):
        edits = by_feature(batch, editor.snapshot.attributes)
        own = edits.filter(~pl.col("follows"))
        summaries.append(own_edits.summarised(own).hstack(own["address", "is_received"]))
        found.append(edits.filter(is_superseded(patch.turns)))
    ours = pl.concat(summaries)
    if not any(map(len, found)):
        return ours
    undone = pl.concat(found).with_columns(
        turns=pl.col("key").replace_strict(patch.turns, return_dtype=pl.Int64),
        alike=True,
        knows_history=True,
    )
    _list_built_in(editor.snapshot, origins, undone.filter(change=BUILT_IN), report)
    undone = undone.filter(pl.col("change") != BUILT_IN)
    for _, step in undone.sort("step", descending=True, maintain_order=True).group_by(
        "step", maintain_order=True
    ):
        later = ours.filter(step["address"].max() < _ADDRESS)
        protected = Protected(editor.snapshot, origins, later)
        if (taken := _take_back(editor, origins, protected, step, report)).is_empty():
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


def _take_back(
    editor: Editor, origins: Origins, protected: Protected, step: pl.DataFrame, report: PatchReport
) -> pl.DataFrame:
    action = step["action"][0]
    if action in structure.ACTIONS:
        return restore(editor, placing.placed(editor.snapshot, origins, step), report)
    if action in FLAG_ACTIONS.values():
        return _unflag(editor, protected, placing.placed(editor.snapshot, origins, step), report)
    inverse = step.with_columns(
        old="new",
        new="old",
        old_head="new_head",
        new_head="old_head",
        final=pl.lit(None, pl.UInt64),
    ).with_columns(sent_old="old", sent_new="new")
    if action in (log.RENAME, log.DESCRIBE):
        return describe(editor, protected, inverse, report)
    if action == log.REGION:
        return set_regions(editor, origins, protected, inverse.with_columns(is_made=False), report)
    return set_values(editor, origins, protected, inverse, report)


def _unflag(
    editor: Editor, protected: Protected, step: pl.DataFrame, report: PatchReport
) -> pl.DataFrame:
    """An edit that changed only some of its stretch has those parts in a step of their own."""
    snapshot, first = editor.snapshot, step.row(0, named=True)
    attribute, was_on = first["attribute"], first["old"] != ""
    if first["old"] == first["new"]:
        return step
    step = report.keep(step, (step["position"] != NOWHERE) & (step["stop"] != NOWHERE), GONE)
    runs = Spans(step["position"].to_numpy(), step["stop"].to_numpy())
    marked = flagged(snapshot, attribute)
    is_back = marked.before(runs.ends) - marked.before(runs.starts) == was_on * (
        runs.ends - runs.starts
    )
    is_own = protected.holds_flags(snapshot, attribute, not was_on, runs) & ~is_back
    step = report.keep(step, ~is_own, "some of the stretch has been marked here too")
    spans = Spans.of(step["position", "stop"].rows())
    editor.flag(spans, attribute, was_on, **{name: first[name] for name in PROVENANCE})
    return step
