"""Setting the values that a patch brings, or takes back. Those of one token go in together."""

import numpy as np
import polars as pl

from postil.annotation.features import Feature
from postil.arrays import Bools
from postil.editing import states
from postil.editing.editor import Editor
from postil.editing.history import edits as log
from postil.editing.origins import NOWHERE, Origins
from postil.editing.rules import applying
from postil.editing.rules.names import can_set
from postil.editing.rules.sentences import Sentences, mask
from postil.exchange.patches import placing
from postil.exchange.patches.own_edits import PARTNERS, Protected
from postil.exchange.patches.report import PatchReport, as_cause
from postil.storage import layers
from postil.storage.snapshot import Snapshot

GONE = "the token is not there, or has been split or merged here"
_NOTES = (states.NOTE, states.SENTENCE_NOTE, states.DISMISSED)


def set_values(
    editor: Editor, origins: Origins, protected: Protected, edits: pl.DataFrame, report: PatchReport
) -> pl.DataFrame:
    """Returns the edits that now hold, with `was_made` for those that held before.

    Those of one sentence must have been made at once. `final` is the hash of the value that the
    patch ends with, where a token that has that value is to be left as it is.
    """
    snapshot = editor.snapshot
    edits = placing.with_own_numbers(snapshot, origins, _located(snapshot, origins, edits, report))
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
        is_disputed=~is_done & (here.ne_missing(pl.col("old")) | pl.lit(pl.Series(is_own))),
        has_partner=~is_done
        & pl.lit(pl.Series(protected.holds_cells(snapshot, partners, positions))),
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
    # What had followed from an edit is put back where it can be. The rules see to the rest.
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
    guard = _Guard(snapshot, protected, report)
    are_exempt = _are_exempt(snapshot, protected, waiting)
    for is_exempt in are_exempt.unique().sort():
        editor.correct(waiting.filter(are_exempt == is_exempt), guard, is_exempt)
    return pl.concat([made, waiting.filter(~pl.col("position").is_in(guard.positions))])


def _are_exempt(snapshot: Snapshot, protected: Protected, edits: pl.DataFrame) -> pl.Series:
    """Edits from before the rules are made as they were, unless this copy has changed the tree."""
    if (found := edits.select(log.PREDATES_RULES).to_series()).any():
        names = edits["attribute"]
        features = [name for name in names.unique() if Feature.named(name, snapshot.attributes)]
        spans = snapshot.sentence_spans(snapshot.sentences_at(edits["position"].to_numpy()))
        found &= ~names.is_in(features) & pl.Series(~protected.holds(snapshot, "head", *spans))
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
    return edits.filter(~edits["position"].is_in(refused["position"].implode()))


def _located(
    snapshot: Snapshot, origins: Origins, edits: pl.DataFrame, report: PatchReport
) -> pl.DataFrame:
    edits = placing.placed(snapshot, origins, edits)
    of_sentence = (edits["attribute"] == states.SENTENCE_NOTE).to_numpy()
    is_there = edits["fits"].to_numpy() | (of_sentence & (edits["position"] != NOWHERE).to_numpy())
    report.refuse(edits.filter(~is_there, ~pl.col("follows")), GONE)
    edits, of_sentence = edits.filter(is_there), of_sentence[is_there]
    positions = edits["position"].to_numpy()
    if of_sentence.any():
        starts, _ = snapshot.sentence_spans(snapshot.sentences_at(positions))
        edits = edits.with_columns(position=np.where(of_sentence, starts, positions))
    names = edits["attribute"].unique()
    settable = [n for n in names if n == layers.SURFACE or can_set(snapshot, n)]
    allowed = pl.when(pl.col("action") == log.SET).then(pl.col("attribute").is_in(settable))
    is_allowed = edits.select(allowed.otherwise(pl.col("attribute").is_in(_NOTES))).to_series()
    return report.keep(edits, is_allowed, "this corpus has no such attribute")


class _Guard:
    """What follows from an edit must not change a correction either."""

    def __init__(self, snapshot: Snapshot, protected: Protected, report: PatchReport) -> None:
        self._snapshot, self._protected, self._report = snapshot, protected, report
        self.positions: list[int] = []

    def inspect(self, sentences: Sentences) -> None:
        for name in sentences.new:
            tokens = sentences.changed(name) & ~(
                sentences.is_asked(name) | sentences.is_restated(name)
            )
            at = sentences.positions[tokens]
            subjects = filter(None, (name, PARTNERS.get(name)))
            tokens[tokens] = np.logical_or.reduce(
                [self._protected.holds(self._snapshot, each, at, at + 1) for each in subjects]
            )
            sentences.refuse(
                tokens, f"It would undo a correction of {states.shown_name(name)} here."
            )

    def refused(self, cells: pl.DataFrame, reason: str) -> None:
        own = cells.filter(~pl.col("follows")).unique("position", keep="first", maintain_order=True)
        self._report.refuse(own, as_cause(reason))
        self.positions += cells["position"].to_list()
