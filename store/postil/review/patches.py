"""Corrections as a file, for a colleague to apply to their own copy. Conflicts are never forced."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from postil.arrays import Ints
from postil.errors import InputError, PostilError
from postil.query.spans import Spans
from postil.review import history, states, structure
from postil.review.editor import Editor, neighbours
from postil.storage.snapshot import Snapshot
from postil.wording import counted, quoted

_FIRST_LINE = {"postil patch": 1}
_SHARED = ("set", "annotate", "leave out", "review", *structure.ACTIONS)
_ANNOTATIONS = (states.NOTE, states.SENTENCE_NOTE, states.DISMISSED)
_FLAGS = {"leave out": states.EXCLUDED, "review": states.REVIEWED}
# The colleague's own splits and merges may have moved a token this far.
_DRIFT = 300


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


def write_patch(snapshot: Snapshot, path: Path) -> int:
    """JSON lines: a mark, then an edit a line. Edits of one `step` were made at once."""
    changes = {row[0]: row for row in history.changes(snapshot).rows()}
    original = dict(zip(snapshot.documents.names, snapshot.documents.imported_names, strict=True))
    count = 0
    with path.open("wb") as out:
        out.write(json.dumps(_FIRST_LINE).encode() + b"\n")
        for number, (id, edits) in enumerate(history.steps(snapshot)):
            if edits["action"][0] in _SHARED:
                table = pl.DataFrame(edits, history.EDIT_SCHEMA).with_columns(
                    imported_as=pl.col("document").replace(original),
                    step=number,
                    time=pl.lit(changes[id][1]),
                    author=pl.lit(changes[id][2]),
                )
                out.write(table.write_ndjson().encode())
                count += len(table)
    return count


def read_patch(path: Path) -> pl.DataFrame:
    schema: dict[str, Any] = {
        **history.EDIT_SCHEMA,
        "imported_as": pl.String,
        "step": pl.Int64,
        "author": pl.String,
    }
    try:
        first, _, rest = path.read_bytes().partition(b"\n")
        if json.loads(first) != _FIRST_LINE:
            raise ValueError
        table = pl.read_ndjson(rest, schema=schema) if rest.strip() else pl.DataFrame(schema=schema)
    except OSError as error:
        raise InputError(path.name, None, str(error.strerror).lower()) from error
    except (ValueError, RecursionError, pl.exceptions.PolarsError) as error:
        raise InputError(path.name, None, "this is not a Postil patch, or it is damaged") from error
    broken = pl.any_horizontal(pl.all().is_null()) | ~pl.col("action").is_in(_SHARED)
    broken |= ~pl.col("offset").is_between(0, 2**31) | ~pl.col("length").is_between(1, 2**31)
    for row in table.select(broken).to_series().arg_true()[:1]:
        raise InputError(path.name, row + 2, "this edit is incomplete, or of an unknown kind")
    return table


def apply_patch(editor: Editor, table: pl.DataFrame) -> PatchReport:
    report = PatchReport()
    # A token that already has the value which the patch ends with is no conflict on the way there.
    table = table.with_columns(final=pl.col("new").last().over("document", "offset", "attribute"))
    for _, edits in table.group_by("step", "action", "attribute", maintain_order=True):
        positions = _locate(editor.snapshot, edits)
        action, attribute = edits.item(0, "action"), edits.item(0, "attribute")
        if action in structure.ACTIONS:
            _reshape(editor, edits, positions, report)
            continue
        _conflict(
            report, edits.filter(positions < 0), "the token is not there, or reads differently"
        )
        edits, positions = edits.filter(positions >= 0), positions[positions >= 0]
        if action in _FLAGS:
            documents = editor.snapshot.documents
            ends = np.minimum(
                positions + edits["length"].to_numpy(),
                documents.token_bounds[documents.at(positions) + 1],
            )
            spans = Spans.of(zip(positions.tolist(), ends.tolist(), strict=True))
            changed = editor.flag(spans, _FLAGS[action], (edits["new"] != "").any())
            report.applied += len(edits) * bool(changed)
            report.already += len(edits) * (not changed)
        else:
            _set(editor, edits, positions, attribute, report)
    return report


def _set(
    editor: Editor, edits: pl.DataFrame, positions: Ints, attribute: str, report: PatchReport
) -> None:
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
        _conflict(report, edits.filter(free), str(error))


def _reshape(editor: Editor, edits: pl.DataFrame, positions: Ints, report: PatchReport) -> None:
    for row, position in zip(edits.iter_rows(named=True), positions.tolist(), strict=True):
        snapshot, action = editor.snapshot, row["action"]
        if position < 0:
            report.conflicts.append(
                f"{_address(row)}: {action}: the tokens have changed, perhaps in this very way"
            )
            continue
        starts_sentence = snapshot.sentence_span(snapshot.sentence_of(position))[0] == position
        if action == (structure.SPLIT_SENTENCE if starts_sentence else structure.MERGE_SENTENCES):
            report.already += 1
            continue
        touched = np.arange(position, min(position + row["length"], len(snapshot)))
        try:
            if "token" in action and row["old"] != structure.fingerprint(snapshot, touched):
                raise PostilError("the tokens have been corrected here too")
            structure.reshape(
                editor, [structure.Reshape(action, position, row["length"], row["new"])]
            )
            report.applied += 1
        except PostilError as error:
            report.conflicts.append(f"{_address(row)}: {action}: {error}")


def _locate(snapshot: Snapshot, edits: pl.DataFrame) -> Ints:
    """Where each edit's token is in this copy, or -1."""
    documents = snapshot.documents
    imported = {name: at for at, name in reversed(list(enumerate(documents.imported_names)))}
    names = zip(edits["document"], edits["imported_as"], strict=True)
    owners = np.array([documents.by_name.get(name, imported.get(old, -1)) for name, old in names])
    found = np.full(len(edits), -1)
    if not len(documents):
        return found
    lows, highs = documents.token_bounds[owners], documents.token_bounds[owners + 1]
    wanted = lows + edits["offset"].to_numpy()
    inside = np.flatnonzero((owners >= 0) & (wanted < highs))
    contexts = map("\t".join, zip(*neighbours(snapshot, wanted[inside]), strict=True))
    words = snapshot.texts("word", wanted[inside])
    exact = (edits["context"][inside] == pl.Series(contexts, dtype=pl.String)) & (
        edits["word"][inside] == pl.Series(words, dtype=pl.String)
    )
    found[inside[exact.to_numpy()]] = wanted[inside[exact.to_numpy()]]
    for at in np.flatnonzero((found < 0) & (owners >= 0)).tolist():
        near = np.arange(max(wanted[at] - _DRIFT, lows[at]), min(wanted[at] + _DRIFT, highs[at]))
        found[at] = _search(snapshot, edits.row(at, named=True), near, int(wanted[at]))
    return found


def _search(snapshot: Snapshot, edit: dict[str, Any], near: Ints, wanted: int) -> int:
    """The one nearby token that has the word and most of its neighbours."""
    same_word = np.array(snapshot.texts("word", near), object) == edit["word"]
    agreeing = np.zeros(len(near), int)
    for words, expected in zip(
        neighbours(snapshot, near), edit["context"].split("\t"), strict=False
    ):
        agreeing += np.array(words, object) == expected
    # A word that was corrected is still known by all four of its neighbours.
    is_value = edit["action"] == "set" and edit["attribute"] == "word"
    scores = np.where(same_word, agreeing + 1, agreeing * (agreeing == 4) * is_value)
    best = near[scores == scores.max(initial=0)]
    if scores.max(initial=0) < 3:
        return -1
    return wanted if wanted in best else int(best[0]) if len(best) == 1 else -1


def _conflict(report: PatchReport, edits: pl.DataFrame, cause: str) -> None:
    report.conflicts += [f"{_address(row)}: {cause}" for row in edits.iter_rows(named=True)]


def _address(row: dict[str, Any]) -> str:
    return f"{row['document']} {row['sid']}:{row['tid']} {quoted(row['word'])}"
