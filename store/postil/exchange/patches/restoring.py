"""Taking back a split or a merge, though other changes have been made since."""

from dataclasses import replace

import numpy as np
import polars as pl

from postil.arrays import Ints, bounds_of
from postil.editing import states, structure
from postil.editing.editor import Editor
from postil.editing.history import parts
from postil.editing.history.operations import Operation, Replace, SetNumbers
from postil.editing.origins import NOWHERE
from postil.editing.rules import span_labels
from postil.exchange.patches.report import PatchReport
from postil.storage import history, layers
from postil.storage.passage import Passage
from postil.storage.snapshot import Snapshot

# A later correction of one of these bears on the rest of its sentence.
_BOUND = {
    "word",
    "head",
    "deprel",
    "deps",
    "misc",
    layers.SPACE,
    layers.SURFACE,
    states.SENTENCE_NOTE,
}


def restore(editor: Editor, step: pl.DataFrame, report: PatchReport) -> pl.DataFrame:
    """Put back the sentences that a step replaced. Returns the edits that were taken back."""
    snapshot, db, change = editor.snapshot, editor.transaction.db, step["change"][0]
    step = report.keep(step, step["replaced"].is_not_null(), "it is too old to be taken back")
    if step.is_empty():
        return step
    (row,) = history.change(db, change)
    replacement, _, *following = parts.operations(db, row)[step["replaced"][0][0] :]
    assert isinstance(replacement, Replace)
    starts, lengths, news, taken = [], [], [], [step.clear()]
    refused: set[int] = set()
    runs = step.sort("owner", "start").with_columns(run=pl.col("replaced").list.get(1))
    for (run,), edits in runs.group_by("run", maintain_order=True):
        was, made = replacement.old[run], replacement.new[run]
        start = edits["position"][0] - edits["replaced"][0][2]
        now = None if edits["position"][0] == NOWHERE else _sentences(snapshot, start, len(made))
        restored = now and _with_later_values(snapshot, was, made, now, _unmoved(edits, len(was)))
        if now and restored:
            starts.append(start)
            news.append(restored)
            lengths.append(len(made))
            taken.append(edits.drop("run"))
        else:
            report.refuse(edits, "the sentence has been changed here since")
            refused.update(edits["owner"])
    if starts:
        whole = step.filter(~pl.col("owner").is_in(refused))
        _restore_numbers(editor, whole, following[:1])
        _put_back(editor, starts, lengths, news)
    return pl.concat(taken)


def _put_back(editor: Editor, starts: list[int], lengths: list[int], news: list[Passage]) -> None:
    snapshot = editor.snapshot
    olds = [snapshot.passage(at, at + length) for at, length in zip(starts, lengths, strict=True)]
    news = [
        replace(new, sids=new.sids.astype(np.int64) + int(old.sids[0]) - int(new.sids[0]))
        for old, new in zip(olds, news, strict=True)
    ]
    editor.replace(starts, olds, news)
    growth = bounds_of([len(new) - len(old) for old, new in zip(olds, news, strict=True)])
    has_more = [len(new.sids) > len(old.sids) for old, new in zip(olds, news, strict=True)]
    structure.keep_numbers_rising(editor, (starts + growth[:-1])[has_more])


def _sentences(snapshot: Snapshot, start: int, length: int) -> Passage | None:
    """None unless these tokens are whole sentences."""
    if start < 0 or start + length > len(snapshot):
        return None
    _, end = snapshot.sentence_span(snapshot.sentence_of(start + length - 1))
    return snapshot.passage(start, end) if end == start + length else None


def _unmoved(edits: pl.DataFrame, length: int) -> tuple[Ints, Ints]:
    """The tokens that were neither split nor merged: their offsets before, and after."""
    growth, kept = np.zeros(length, np.int64), np.ones(length, bool)
    for action, (_, _, at, _), count, text in edits["action", "replaced", "length", "new"].rows():
        if action in structure.TOKEN_ACTIONS:
            kept[at : at + count] = False
            made = len(structure.parts_of(text)) if action == structure.SPLIT_TOKEN else 1
            growth[at] = made - count
    before = np.flatnonzero(kept)
    return before, before + growth.cumsum()[before]


def _with_later_values(
    snapshot: Snapshot, was: Passage, made: Passage, now: Passage, unmoved: tuple[Ints, Ints]
) -> Passage | None:
    """The sentences as they were, with what has been set on other tokens since; if that is all."""
    if not replace(now, columns={}, sids=made.sids).same_as(replace(made, columns={})):
        return None
    (before, after), columns = unmoved, dict(was.columns)
    bound = _BOUND | {name for each in span_labels.of(snapshot) for name in each.column.names}
    for name in now.columns | made.columns:
        differs = now.ids(name) != made.ids(name)
        if differs.any():
            if name in bound or differs.sum() > differs[after].sum():
                return None
            columns[name] = was.ids(name).astype(np.uint32)
            columns[name][before[differs[after]]] = now.ids(name)[after[differs[after]]]
    return replace(was, columns=columns)


def _restore_numbers(editor: Editor, edits: pl.DataFrame, following: list[Operation]) -> None:
    """The sentences after a split were renumbered. Where they still are, that is taken back."""
    match following:
        case [SetNumbers(layers.SIDS, indexes, old, new)]:
            firsts = edits.select("owner", pl.col("replaced").list.get(3)).unique().sort("owner")
            for owner, first in firsts.rows():
                snapshot = editor.snapshot
                own = snapshot.documents.sentences(owner)
                inside = (first <= indexes) & (indexes < first + len(own))
                there = indexes[inside] - first + own.start
                if np.array_equal(snapshot.sids.take(there), new[inside]):
                    editor.transaction.set_numbers(layers.SIDS, there, old[inside])
