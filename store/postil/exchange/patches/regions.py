"""The regions that a patch adds, removes or changes, or takes back."""

import json
from collections import defaultdict
from dataclasses import replace
from typing import Any

import polars as pl

from postil.annotation import region_layers
from postil.annotation.regions import Region
from postil.editing.origins import NOWHERE
from postil.editing.regions import RegionChange, change_regions
from postil.errors import PostilError
from postil.exchange.patches.receiver import Receiver
from postil.exchange.patches.report import as_cause
from postil.storage.regions import SENTENCE

_CHANGED = "the region has been changed here"


def set_regions(receiver: Receiver, edits: pl.DataFrame) -> pl.DataFrame:
    """One step. Returns the edits that now hold, with `was_made` for those that held before.

    A step that removes one region and adds another has moved it, and is made whole or not at all.
    """
    editor, report, name = receiver.editor, receiver.report, edits["attribute"][0]
    is_move = len(edits) == 2 and (edits["old"] == "").sum() == (edits["new"] == "").sum() == 1
    step = receiver.placed(edits).sort(pl.col("old") == "", maintain_order=True)
    step = step.with_columns(was_made=False)
    is_there = (step["position"] != NOWHERE) & (step["stop"] > step["position"])
    cause = "an end of the region is not there, or has been merged"
    if is_move and not is_there.all():
        report.refuse(step[1:], cause)
        return step.clear()
    if (step := report.keep(step, is_there, cause)).is_empty():
        return step
    starts, ends = step["position"].to_numpy(), step["stop"].to_numpy()
    present: defaultdict[tuple[int, int], list[Region]] = defaultdict(list)
    for region in region_layers.touching(editor.snapshot, name, int(starts.min()), int(ends.max())):
        present[region.start, region.end].append(region)
    are_own = receiver.protected.holds_regions(editor.snapshot, name, starts, ends)
    made: list[int] = []
    waiting: dict[int, RegionChange] = {}
    for at, row in enumerate(step.iter_rows(named=True)):
        try:
            change = None if row["is_made"] else _change(row, present[row["position"], row["stop"]])
            if change is not None and (are_own[at] or (is_move and made)):
                raise PostilError(_CHANGED)
        except PostilError as error:
            report.refuse(step[1:] if is_move else step[at], as_cause(str(error)))
            if is_move:
                return step.clear()
        else:
            made += [at] * (change is None)
            waiting |= {at: change} if change else {}
    if is_move := is_move and len(waiting) == 2:
        (old, _), (_, new) = waiting.values()
        assert old and new
        moved = replace(old, start=new.start, end=new.end, fields=new.fields)
        waiting = {1: RegionChange(old, moved)}
    done = receiver.make(
        step.with_row_index()[list(waiting)],
        lambda some: change_regions(editor, name, [waiting[at] for at in some["index"]]),
    )["index"].to_list()
    done += [0] if is_move and done else []
    return pl.concat([step[made].with_columns(was_made=True), step[done]])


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
        new = {k: v for k, v in {**was.fields, **new}.items() if v or k not in new}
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
