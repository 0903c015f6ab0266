"""The regions that a patch adds, removes or changes, or takes back."""

import json
from collections import defaultdict
from dataclasses import replace
from typing import Any

import polars as pl

from postil.annotation import region_layers
from postil.annotation.regions import Region
from postil.editing.editor import PROVENANCE, Editor
from postil.editing.origins import NOWHERE, Origins
from postil.editing.regions import RegionChange, change_regions
from postil.errors import PostilError
from postil.exchange.patches import placing
from postil.exchange.patches.own_edits import Protected
from postil.exchange.patches.report import PatchReport, as_cause
from postil.storage.regions import SENTENCE

_CHANGED = "the region has been changed here"


def set_regions(
    editor: Editor, origins: Origins, protected: Protected, edits: pl.DataFrame, report: PatchReport
) -> pl.DataFrame:
    """One step. Returns the edits that now hold, with `was_made` for those that held before.

    A step that removes one region and adds another has moved it, and is made whole or not at all.
    """
    snapshot, name = editor.snapshot, edits["attribute"][0]
    is_move = len(edits) == 2 and (edits["old"] == "").sum() == (edits["new"] == "").sum() == 1
    step = placing.placed(snapshot, origins, edits).sort(pl.col("old") == "", maintain_order=True)
    is_there = (step["position"] != NOWHERE) & (step["stop"] > step["position"])
    cause = "an end of the region is not there, or has been merged"
    if is_move and not is_there.all():
        report.refuse(step[1:], cause)
        return step.clear().with_columns(was_made=False)
    if (step := report.keep(step, is_there, cause)).is_empty():
        return step.with_columns(was_made=False)
    starts, ends = step["position"].to_numpy(), step["stop"].to_numpy()
    present: defaultdict[tuple[int, int], list[Region]] = defaultdict(list)
    for region in region_layers.touching(snapshot, name, int(starts.min()), int(ends.max())):
        present[region.start, region.end].append(region)
    are_own = protected.holds_regions(snapshot, name, starts, ends)
    made: list[int] = []
    waiting: list[tuple[list[int], RegionChange]] = []
    for at, row in enumerate(step.iter_rows(named=True)):
        try:
            change = None if row["is_made"] else _change(row, present[row["position"], row["stop"]])
            if change is not None and (are_own[at] or (is_move and made)):
                raise PostilError(_CHANGED)
        except PostilError as error:
            report.refuse(step[1:] if is_move else step[at], as_cause(str(error)))
            if is_move:
                return step.clear().with_columns(was_made=False)
        else:
            made += [at] * (change is None)
            waiting += [([at], change)] if change else []
    if is_move and len(waiting) == 2:
        (_, (old, _)), (_, (_, new)) = waiting
        assert old and new
        moved = replace(old, start=new.start, end=new.end, fields=new.fields)
        waiting = [([0, 1], RegionChange(old, moved))]
    done = _make(editor, step, waiting, report)
    return pl.concat(
        [step[made].with_columns(was_made=True), step[done].with_columns(was_made=False)]
    )


def _change(row: dict[str, Any], here: list[Region]) -> RegionChange | None:
    """What an edit comes to among the regions on its very tokens. None if it holds already."""
    old, new = _fields(row["old"]), _fields(row["new"])
    # Of a sentence, only the fields that changed are recorded.
    is_partial = row["attribute"] == SENTENCE

    def having(fields: dict[str, str] | None) -> Region | None:
        for region in here if fields is not None else ():
            own = {key: region.fields.get(key, "") for key in fields or ()}
            if fields == (own if is_partial else region.fields):
                return region
        return None

    if (was := having(old)) is None:
        if having(new) or (new is None and not here):
            return None
        if old is not None or new is None:
            raise PostilError(_CHANGED)
        return RegionChange(None, Region(row["position"], row["stop"], new, row["region"] or 0))
    here.remove(was)
    if new is not None and is_partial:
        new = {
            key: value for key, value in {**was.fields, **new}.items() if value or key not in new
        }
    return RegionChange(was, None if new is None else replace(was, fields=new))


def _fields(text: str) -> dict[str, str] | None:
    if not text:
        return None
    try:
        fields: dict[str, str] = json.loads(text)
        if all(isinstance(value, str) for value in fields.values()):
            return fields
    except ValueError, AttributeError, RecursionError:
        pass
    raise PostilError("the patch gives the region's fields in a form that cannot be read")


def _make(
    editor: Editor,
    step: pl.DataFrame,
    changes: list[tuple[list[int], RegionChange]],
    report: PatchReport,
) -> list[int]:
    """Each change comes with its rows of the step. Returns those that were not refused."""
    provenance = {name: step[name][0] for name in PROVENANCE}
    try:
        change_regions(editor, step["attribute"][0], [change for _, change in changes], provenance)
    except PostilError as error:
        if half := len(changes) // 2:
            halves = changes[:half], changes[half:]
            return [at for some in halves for at in _make(editor, step, some, report)]
        report.refuse(step[changes[0][0][-1]], as_cause(str(error)))
        return []
    return [at for rows, _ in changes for at in rows]
