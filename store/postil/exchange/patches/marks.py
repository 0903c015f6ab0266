"""The stretches that a patch leaves out or marks as reviewed, and its dismissals."""

import polars as pl

from postil.editing.editor import FLAG_ACTIONS, PROVENANCE
from postil.editing.origins import NOWHERE
from postil.exchange.patches.receiver import Receiver
from postil.exchange.patches.report import GONE
from postil.spans import Spans
from postil.view import flagged

_ATTRIBUTES = {action: attribute for attribute, action in FLAG_ACTIONS.items()}


def dismiss(receiver: Receiver, edits: pl.DataFrame) -> None:
    """Dismissals add up, so they never conflict."""
    if edits.is_empty():
        return
    report, edits = receiver.report, receiver.placed(edits)
    edits = report.keep(edits, edits["fits"], GONE)
    changed = receiver.editor.dismiss(edits.select("position", *PROVENANCE, doubts="new"))
    report.applied += changed
    report.already += len(edits) - changed


def flag(receiver: Receiver, step: pl.DataFrame) -> pl.DataFrame:
    """Returns the edits that now hold, with `was_made` if they all held before."""
    snapshot, report, step = receiver.editor.snapshot, receiver.report, receiver.placed(step)
    attribute, on = _ATTRIBUTES[step["action"][0]], step["new"][0] != ""
    is_there = (step["position"] != NOWHERE) & (step["stop"] > step["position"])
    step = report.keep(step, is_there, "an end of the stretch is not there, or has been merged")
    marked = flagged(snapshot, attribute)
    turned = _spans(step) & (marked.complement(len(snapshot)) if on else marked)
    own = turned.pick(receiver.protected.holds_flags(snapshot, attribute, not on, turned))
    is_free = own.before(step["stop"].to_numpy()) == own.before(step["position"].to_numpy())
    step = report.keep(step, is_free, "some of the stretch has been marked otherwise here")
    step = step.with_columns(was_made=not len(_spans(step) & turned))
    return receiver.make(step, lambda some: receiver.editor.flag(_spans(some), attribute, on))


def unflag(receiver: Receiver, step: pl.DataFrame) -> pl.DataFrame:
    """An edit that changed only some of its stretch has those parts in a step of their own."""
    if step["old"][0] == step["new"][0]:
        return step
    snapshot, report, step = receiver.editor.snapshot, receiver.report, receiver.placed(step)
    attribute, on = step["attribute"][0], step["old"][0] != ""
    step = report.keep(step, (step["position"] != NOWHERE) & (step["stop"] != NOWHERE), GONE)
    starts, ends = step["position"].to_numpy(), step["stop"].to_numpy()
    marked = flagged(snapshot, attribute)
    is_back = marked.before(ends) - marked.before(starts) == on * (ends - starts)
    is_own = receiver.protected.holds_flags(snapshot, attribute, not on, Spans(starts, ends))
    step = report.keep(step, ~is_own | is_back, "some of the stretch has been marked here too")
    return receiver.make(step, lambda some: receiver.editor.flag(_spans(some), attribute, on))


def _spans(edits: pl.DataFrame) -> Spans:
    return Spans.of(edits["position", "stop"].rows())
