"""Applying a colleague's corrections to this copy. Conflicts are never forced."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from postil.errors import PostilError
from postil.query.spans import Spans
from postil.review import placing, states, structure
from postil.review.editor import Editor
from postil.review.origins import NOWHERE, Origins, trace
from postil.wording import counted, quoted

_ANNOTATIONS = (states.NOTE, states.SENTENCE_NOTE)
_FLAGS = {"leave out": states.EXCLUDED, "review": states.REVIEWED}
_WHAT = ("owner", "start", "end", "action", "attribute")
_GONE = "the token is not there, or has been split or merged here"


@dataclass
class PatchReport:
    applied: int = 0
    already: int = 0
    conflicts: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return (
            f"Applied {counted(self.applied, 'edit')}; {self.already:,} already made; "
            f"{counted(len(self.conflicts), 'conflict')} left alone."
        )


def apply_patch(editor: Editor, table: pl.DataFrame) -> PatchReport:
    own, origins = trace(editor.snapshot)
    table = placing.with_owners(editor.snapshot, origins, table)
    # A token that already has the value which the patch ends with is no conflict on the way there.
    table = table.with_columns(final=pl.col("new").last().over(_WHAT))
    unmade = _without(table, own)
    report = PatchReport(already=len(table) - len(unmade))
    for (_, action, attribute), step in unmade.group_by(
        "step", "action", "attribute", maintain_order=True
    ):
        edits = placing.placed(editor.snapshot, origins, step)
        if action in structure.ACTIONS:
            _reshape(editor, origins, edits, report)
        elif action in _FLAGS:
            _flag(editor, edits, _FLAGS[action], report)
        elif attribute == states.SENTENCE_NOTE:
            edits = _keep(edits, edits["position"] != NOWHERE, _GONE, report)
            sentences = editor.snapshot.sentences_at(edits["position"].to_numpy())
            starts, _ = editor.snapshot.sentence_spans(sentences)
            _set(editor, edits.with_columns(position=starts), attribute, report)
        elif attribute == states.DISMISSED:
            _dismiss(editor, _keep(edits, edits["fits"], _GONE, report), report)
        else:
            edits = _keep(edits, edits["fits"], _GONE, report)
            if attribute == "head":
                edits = placing.with_own_heads(editor.snapshot, origins, edits)
                edits = edits.with_columns(final="new")
                gone = "its new head has been merged here, or is in another sentence"
                edits = _keep(edits, edits["new"].is_not_null(), gone, report)
            _set(editor, edits, attribute, report)
    return report


def _without(table: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """Less the edits of each value, from the first on, that this copy's history has too."""
    head = pl.col("new_head")
    of_sentence = pl.col("action").str.contains("sentence") | (
        pl.col("attribute") == states.SENTENCE_NOTE
    )
    same = [*_WHAT, "value"]
    theirs, ours = (
        each.select(
            "owner",
            "start",
            "action",
            "attribute",
            # A break is the same break, however the token after it has been split.
            end=pl.when(of_sentence).then("start").otherwise("end"),
            value=pl.when(head < 0).then("new").otherwise(head.cast(pl.String)),
        ).with_columns(nth=pl.int_range(pl.len()).over(same))
        for each in (table, own)
    )
    ours = ours.with_columns(is_new=False)
    theirs = theirs.join(ours, on=[*same, "nth"], how="left", maintain_order="left")
    from_first_new = pl.col("is_new").fill_null(True).cum_max().over(_WHAT)
    return table.filter(theirs.select(from_first_new).to_series() | ~table["alike"])


def _flag(editor: Editor, edits: pl.DataFrame, attribute: str, report: PatchReport) -> None:
    is_there = (edits["position"] != NOWHERE) & (edits["stop"] > edits["position"])
    edits = _keep(edits, is_there, "an end of the stretch is not there, or has been merged", report)
    spans = Spans.of(edits.select("position", "stop").rows())
    changed = editor.flag(spans, attribute, (edits["new"] != "").any())
    report.applied += len(edits) * bool(changed)
    report.already += len(edits) * (not changed)


def _dismiss(editor: Editor, edits: pl.DataFrame, report: PatchReport) -> None:
    """Dismissals add up, so they never conflict."""
    changed = sum(
        editor.dismiss(rows["position"].to_numpy(), str(doubts))
        for (doubts,), rows in edits.group_by("new", maintain_order=True)
    )
    report.applied += changed
    report.already += len(edits) - changed


def _set(editor: Editor, edits: pl.DataFrame, attribute: str, report: PatchReport) -> None:
    positions = edits["position"].to_numpy()
    here = pl.Series(editor.snapshot.texts(attribute, positions), dtype=pl.String)
    done = (here == edits["new"]) | ((here == edits["final"]) & (here != edits["old"]))
    free = (here == edits["old"]) & ~done
    report.already += int(done.sum())
    for row, value in zip(
        edits.filter(~(done | free)).iter_rows(named=True), here.filter(~(done | free)), strict=True
    ):
        change = f"{quoted(row['old'])} to {quoted(row['new'])}"
        what = f"{attribute.lstrip('#')} is {quoted(value)} here"
        report.conflicts.append(f"{_address(row)}: {what}; {row['author']} changed {change}")
    edit = editor.annotate if attribute in _ANNOTATIONS else editor.set
    try:
        report.applied += edit(
            positions[free.to_numpy()], attribute, edits["new"].filter(free).to_list()
        )
    except PostilError as error:
        _keep(edits, ~free, str(error), report)


def _reshape(editor: Editor, origins: Origins, edits: pl.DataFrame, report: PatchReport) -> None:
    """Edits of one kind, made at once here too."""
    snapshot, action = editor.snapshot, edits.item(0, "action")
    if "token" in action:
        edits = _keep(edits, edits["fits"], f"{action}: {_GONE}", report)
        here = structure.fingerprints(snapshot, *edits["position", "stop"].to_numpy().T)
        is_same = edits["old"] == pl.Series(here, dtype=pl.String)
        edits = _keep(edits, is_same, f"{action}: the tokens have been corrected here too", report)
    else:
        edits = _keep(edits, edits["position"] != NOWHERE, f"{action}: {_GONE}", report)
        positions = edits["position"].to_numpy()
        opens = snapshot.sentence_spans(snapshot.sentences_at(positions))[0] == positions
        is_made = opens == (action == structure.SPLIT_SENTENCE)
        report.already += int(is_made.sum())
        edits = edits.filter(~is_made)
    firsts = snapshot.documents.token_bounds[edits["owner"].to_numpy()]
    # From the last back, so that the positions of those to come stay right.
    edits = edits.with_columns(offset=edits["position"] - firsts).sort("position", descending=True)
    waiting = [edits] * bool(len(edits))
    while waiting:
        some = waiting.pop()
        rows = some.select("action", "position", "length", "new").rows()
        try:
            structure.reshape(editor, [structure.Reshape(*row) for row in rows])
        except PostilError as error:
            if len(some) == 1:
                report.conflicts.append(f"{_address(some.row(0, named=True))}: {action}: {error}")
            else:
                waiting += [some[len(some) // 2 :], some[: len(some) // 2]]
        else:
            origins.follow(some)
            report.applied += len(some)


def _keep(edits: pl.DataFrame, wanted: pl.Series, cause: str, report: PatchReport) -> pl.DataFrame:
    """The others are conflicts."""
    others = edits.filter(~wanted).iter_rows(named=True)
    report.conflicts += [f"{_address(row)}: {cause}" for row in others]
    return edits.filter(wanted)


def _address(row: dict[str, Any]) -> str:
    return f"{row['document']} {row['sid']}:{row['tid']} {quoted(row['word'])}"
