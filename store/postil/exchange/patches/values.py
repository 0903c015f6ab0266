"""Setting the values that a patch brings, or takes back. Those of one token go in together."""

from functools import partial

import numpy as np
import polars as pl

from postil.arrays import Bools
from postil.editing import states
from postil.editing.history import edits as log
from postil.editing.origins import NOWHERE
from postil.editing.rules import applying
from postil.editing.rules.names import can_set
from postil.editing.rules.sentences import Sentences, mask
from postil.exchange.patches import placing
from postil.exchange.patches.own_edits import PARTNERS, Protected
from postil.exchange.patches.receiver import Receiver
from postil.exchange.patches.report import GONE, as_cause
from postil.storage import layers
from postil.storage.snapshot import Snapshot

_NOTES = (states.NOTE, states.SENTENCE_NOTE, states.DISMISSED)


def set_values(receiver: Receiver, edits: pl.DataFrame) -> pl.DataFrame:
    """Returns the edits that now hold, with `was_made` for those that held before.

    Those of one sentence must have been made at once. Where `final` is given, it is the hash of the
    patch's last value for that cell, and a token that has that value already is left as it is.
    """
    snapshot, protected, report = receiver.editor.snapshot, receiver.protected, receiver.report
    edits = placing.with_own_numbers(snapshot, receiver.origins, _located(receiver, edits))
    edits = edits.with_columns(here=applying.present_values(snapshot, edits))
    here, positions = pl.col("here"), edits["position"].to_numpy()
    is_done = here.eq_missing(pl.col("new")) | (
        here.hash().eq_missing(pl.col("final")) & here.ne_missing(pl.col("old"))
    )
    is_own = protected.holds_cells(snapshot, edits["attribute"], positions)
    is_own &= ~_may_have_seen(snapshot, edits)
    partners = edits["attribute"].replace_strict(PARTNERS, default="")
    edits = edits.with_columns(
        was_made=is_done,
        is_disputed=here.ne_missing(pl.col("old")) | pl.lit(pl.Series(is_own)),
        has_partner=protected.holds_cells(snapshot, partners, positions),
    )
    made, waiting = edits.filter("was_made"), edits.filter(~pl.col("was_made"))
    is_repeat = ~pl.struct("position", "attribute").is_first_distinct()
    faults = {
        "it points at a token that has been split or merged here, or lies in another sentence": (
            pl.col("new").is_null()
        ),
        "its head or relation has been corrected here": pl.col("has_partner"),
        "two sentences with notes have been joined here": is_repeat,
    }
    # In an undo, a value that a rule had set is skipped if it conflicts. The rules set it anew.
    waiting = waiting.filter(
        ~pl.col("follows") | ~pl.any_horizontal("is_disputed", *faults.values())
    )
    report.dispute(refused := waiting.filter("is_disputed"))
    waiting = _without_tokens(waiting, refused)
    for cause, fault in faults.items():
        report.refuse(refused := waiting.filter(fault), cause)
        waiting = _without_tokens(waiting, refused)
    if waiting["follows"].any():
        waiting = waiting.filter(~pl.col("follows").all().over("owner", "sid"))
    left_out: list[int] = []
    are_exempt = _are_exempt(snapshot, protected, waiting)
    for is_exempt in are_exempt.unique().sort():
        guard = partial(_guarded, receiver, is_exempt, left_out)
        receiver.editor.correct(waiting.filter(are_exempt == is_exempt), guard)
    return pl.concat([made, waiting.filter(~pl.col("position").is_in(left_out))])


def _are_exempt(snapshot: Snapshot, protected: Protected, edits: pl.DataFrame) -> pl.Series:
    """Edits from before the rules are made as they were, unless this copy has changed the tree."""
    if (found := edits.select(log.PREDATES_RULES).to_series()).any():
        spans = snapshot.sentences_around(edits["position"].to_numpy())
        found &= pl.Series(~protected.holds(snapshot, "head", *spans))
    return found


def _may_have_seen(snapshot: Snapshot, edits: pl.DataFrame) -> Bools:
    """Another version of the text may be an export with this copy's corrections in it.

    But an edit that only leads back to the imported value, or starts from it, disputes them.
    """
    if edits["knows_history"].all():
        return np.zeros(len(edits), bool)
    was = applying.imported_marks(snapshot, edits)
    return mask(~edits["knows_history"] & (was != "") & (was != "=" + edits["new"]))


def _without_tokens(edits: pl.DataFrame, refused: pl.DataFrame) -> pl.DataFrame:
    """What was set together is one correction, and one conflict: none of it is made alone."""
    if refused.is_empty():
        return edits
    return edits.filter(~edits["position"].is_in(refused["position"].implode()))


def _located(receiver: Receiver, edits: pl.DataFrame) -> pl.DataFrame:
    snapshot, report, edits = receiver.editor.snapshot, receiver.report, receiver.placed(edits)
    of_sentence = (edits["attribute"] == states.SENTENCE_NOTE).to_numpy()
    is_there = edits["fits"].to_numpy() | (of_sentence & (edits["position"] != NOWHERE).to_numpy())
    report.refuse(edits.filter(~is_there, ~pl.col("follows")), GONE)
    edits, of_sentence = edits.filter(is_there), of_sentence[is_there]
    positions = edits["position"].to_numpy()
    if of_sentence.any():
        starts, _ = snapshot.sentences_around(positions)
        edits = edits.with_columns(position=np.where(of_sentence, starts, positions))
    names = edits["attribute"].unique()
    settable = [n for n in names if n == layers.SURFACE or can_set(snapshot, n)]
    allowed = pl.when(pl.col("action") == log.SET).then(pl.col("attribute").is_in(settable))
    is_allowed = edits.select(allowed.otherwise(pl.col("attribute").is_in(_NOTES))).to_series()
    return report.keep(edits, is_allowed, "this corpus has no such attribute")


def _guarded(
    receiver: Receiver, is_exempt: bool, refused: list[int], cells: pl.DataFrame
) -> Sentences | None:
    """Leaves out the tokens that a rule refuses, and adds their positions to `refused`."""
    while len(cells):
        if not (s := applying.corrected(receiver.editor.snapshot, cells, is_exempt)).refusals:
            _spare_corrections(receiver, s)
        if not s.refusals:
            return s
        positions, reason = s.refusals[0]
        is_refused = pl.col("position").is_in(pl.Series(positions).implode())
        own = cells.filter(is_refused, follows=False)
        receiver.report.refuse(own.filter(pl.col("position").is_first_distinct()), as_cause(reason))
        refused += positions.tolist()
        cells = cells.filter(~is_refused)
    return None


def _spare_corrections(receiver: Receiver, s: Sentences) -> None:
    """What follows from an edit must not change a correction either."""
    snapshot, holds = receiver.editor.snapshot, receiver.protected.holds
    for name in s.new:
        tokens = s.changed(name) & ~s.is_asked(name) & ~s.is_restated(name)
        at, subjects = s.positions[tokens], {name, PARTNERS.get(name, name)}
        tokens[tokens] = np.logical_or.reduce([holds(snapshot, n, at, at + 1) for n in subjects])
        s.refuse(tokens, f"It would undo a correction of {states.shown_name(name)} here.")
