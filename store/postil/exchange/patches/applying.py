"""Applying a colleague's corrections to this copy. Conflicts are never forced."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from postil.editing import states, structure
from postil.editing.editor import FLAG_ACTIONS, PROVENANCE, Editor
from postil.editing.history import edits as log
from postil.editing.origins import NOWHERE, Origins
from postil.editing.reviewer import Reviewer
from postil.editing.rules.applying import present_values
from postil.errors import PostilError
from postil.exchange.patches import own_edits, placing
from postil.exchange.patches.attributes import by_feature, match_attributes
from postil.exchange.patches.descriptions import describe
from postil.exchange.patches.documents import match_documents
from postil.exchange.patches.file import Patch, is_superseded, known_turns
from postil.exchange.patches.own_edits import Protected
from postil.exchange.patches.regions import set_regions
from postil.exchange.patches.report import PatchReport, as_cause
from postil.exchange.patches.retracting import retract
from postil.exchange.patches.values import GONE, set_values
from postil.progress import Progress
from postil.spans import Spans
from postil.storage.regions import SENTENCE
from postil.view import flagged

_ACTION = pl.col("action")
# The edits that follow one of these may depend on it, so it keeps its place among them.
_MADE_ALONE = (*structure.ACTIONS, log.REGION)


def apply_patch(reviewer: Reviewer, path: Path) -> PatchReport:
    patch = Patch(path)
    first = next(patch.edits(), None)
    authors = [] if first is None else first["author"].unique(maintain_order=True)[:3].to_list()
    by = f", by {', '.join(authors)}" if authors else ""
    with reviewer.change(lambda: f"Apply {path.name}{by}") as editor:
        return _apply(editor, patch, reviewer.progress)


def _apply(editor: Editor, patch: Patch, progress: Progress) -> PatchReport:
    report, origins = PatchReport(), Origins()
    turns = known_turns(editor.snapshot, log.taken_back(editor.snapshot))
    ours = retract(editor, origins, patch, report)
    match_attributes(editor, patch, turns, report)
    documents = match_documents(editor.snapshot, origins, patch)
    report.differing = documents.filter("differs")["document"].to_list()
    attributes = editor.snapshot.attributes

    def batches() -> Iterator[pl.DataFrame]:
        for edits in patch.edits():
            yield by_feature(edits, attributes).join(
                documents, on="document", maintain_order="left"
            )

    if (theirs := _summary(batches(), turns)) is None:
        return report
    built_in = [key for key, count in patch.turns.items() if count % 2 == 0]
    verdicts, kept = own_edits.compare(theirs, ours, built_in)
    protected = Protected(editor.snapshot, origins, kept)
    del ours, theirs, kept
    applier, done = _Applier(editor, origins, protected, report), 0
    for batch in batches():
        edits = batch.hstack(verdicts.slice(done, len(batch))).with_columns(
            sent_old="old",
            sent_new="new",
            follows=False,
            knows_history=pl.col("alike") | bool(built_in),
        )
        alone = pl.when(_ACTION.is_in(_MADE_ALONE)).then(pl.struct("step", "action"))
        firsts = edits.select(alone.rle_id()).to_series().arg_unique()
        for start, end in pairwise([*firsts, len(edits)]):
            progress.report(done + start, len(verdicts))
            applier.apply(edits[start:end])
        done += len(edits)
    return report


def _summary(batches: Iterator[pl.DataFrame], turns: dict[str, int]) -> pl.DataFrame | None:
    """A row for each edit. This copy may have undone its change, or have it built in."""
    built_in = [key for key, count in turns.items() if count % 2 == 0]
    tables = []
    for edits in batches:
        more = edits.select(
            "alike",
            is_undone=is_superseded(turns),
            is_built_in=pl.col("key").is_in(built_in),
            token=pl.struct(
                "step", "owner", "start", pl.when(_ACTION != log.SET).then("attribute")
            ).hash(),
            final=pl.when(~pl.col("alike") & (pl.col("new_head") < 0)).then(pl.col("new").hash()),
        )
        tables.append(own_edits.summarised(edits).drop("end", "subject", "is_on").hstack(more))
    return pl.concat(tables) if tables else None


class _Applier:
    def __init__(
        self, editor: Editor, origins: Origins, protected: Protected, report: PatchReport
    ) -> None:
        self._editor, self._origins, self._protected = editor, origins, protected
        self._report = report

    def apply(self, edits: pl.DataFrame) -> None:
        """One step of splits, merges or regions; or any number of other steps."""
        report, is_made = self._report, pl.col("is_made")
        self._second(edits.filter("is_made", "is_second", action=log.SET))
        # Half of a move must not be made without the other half.
        is_made &= (_ACTION != log.REGION) | is_made.all()
        report.already += len(edits.filter(is_made))
        edits = edits.filter(~is_made)
        edits = report.keep(edits, ~edits["differs"], "the texts differ")
        edits = report.keep(edits, edits["owner"] != NOWHERE, "this corpus has no such document")
        if edits.is_empty():
            return
        if edits["action"][0] in structure.ACTIONS:
            self._reshape(self._placed(edits))
            return
        if edits["action"][0] == log.REGION:
            self._count(set_regions(self._editor, self._origins, self._protected, edits, report))
            return
        is_dismissal = (_ACTION == log.ANNOTATE) & (pl.col("attribute") == states.DISMISSED)
        self._set(edits.filter(_ACTION.is_in([log.SET, log.ANNOTATE]), ~is_dismissal))
        self._dismiss(edits.filter(is_dismissal))
        flags = edits.filter(_ACTION.is_in(FLAG_ACTIONS.values()))
        for _, step in flags.group_by("step", "action", "new", maintain_order=True):
            self._flag(self._placed(step))
        described = edits.filter(_ACTION.is_in([log.RENAME, log.DESCRIBE]))
        for _, step in described.group_by("step", "action", maintain_order=True):
            self._count(describe(self._editor, self._protected, step, report))

    def _second(self, edits: pl.DataFrame) -> None:
        """Record that this colleague has a value too, so that it stays if the first retracts it."""
        if edits.is_empty() or (edits := self._placed(edits).filter("fits")).is_empty():
            return
        here = present_values(self._editor.snapshot, edits)
        columns = {name: edits[name] for name in ("attribute", *PROVENANCE)}
        self._editor.log(log.SET, edits["position"].to_numpy(), None, old=here, new=here, **columns)
        self._editor.edits.must_be_kept = True

    def _placed(self, edits: pl.DataFrame) -> pl.DataFrame:
        return placing.placed(self._editor.snapshot, self._origins, edits)

    def _count(self, holding: pl.DataFrame) -> None:
        self._report.already += (made := int(holding["was_made"].sum()))
        self._report.applied += len(holding) - made

    def _set(self, edits: pl.DataFrame) -> None:
        """Every sentence's first step at once, then every second one, and so on."""
        places = edits["owner", "sid", "step"]
        places = places.with_columns(opens=pl.struct(pl.all()).is_first_distinct())
        turns = places.select(pl.col("opens").cum_sum().over("owner", "sid")).to_series()
        for turn in turns.unique().sort():
            some = edits.filter(turns == turn)
            self._count(
                set_values(self._editor, self._origins, self._protected, some, self._report)
            )

    def _dismiss(self, edits: pl.DataFrame) -> None:
        """Dismissals add up, so they never conflict."""
        if edits.is_empty():
            return
        edits = self._placed(edits)
        edits = self._report.keep(edits, edits["fits"], GONE)
        changed = sum(
            self._editor.dismiss(
                rows["position"].to_numpy(), doubts, **{name: rows[name] for name in PROVENANCE}
            )
            for (doubts,), rows in edits.group_by("new", maintain_order=True)
        )
        self._report.applied += changed
        self._report.already += len(edits) - changed

    def _flag(self, edits: pl.DataFrame) -> None:
        snapshot, report, first = self._editor.snapshot, self._report, edits.row(0, named=True)
        (attribute,) = (name for name, action in FLAG_ACTIONS.items() if action == first["action"])
        is_there = (edits["position"] != NOWHERE) & (edits["stop"] > edits["position"])
        edits = report.keep(
            edits, is_there, "an end of the stretch is not there, or has been merged"
        )
        on, marked = first["new"] != "", flagged(snapshot, attribute)
        spans = Spans.of(edits["position", "stop"].rows())
        turned = spans & (marked.complement(len(snapshot)) if on else marked)
        own = turned.pick(self._protected.holds_flags(snapshot, attribute, not on, turned))
        is_free = own.before(edits["stop"].to_numpy()) == own.before(edits["position"].to_numpy())
        edits = report.keep(edits, is_free, "some of the stretch has been marked otherwise here")
        provenance = {name: first[name] for name in PROVENANCE}
        spans = Spans.of(edits["position", "stop"].rows())
        changed = self._editor.flag(spans, attribute, on, **provenance)
        self._count(edits.with_columns(was_made=not changed))

    def _reshape(self, edits: pl.DataFrame) -> None:
        """Edits of one kind, made at once here too."""
        snapshot, report, action = self._editor.snapshot, self._report, edits["action"][0]
        if action in structure.TOKEN_ACTIONS:
            edits = report.keep(edits, edits["fits"], GONE)
            starts, ends = edits["position"].to_numpy(), edits["stop"].to_numpy()
            is_same = edits["old"] == pl.Series(
                structure.as_text(snapshot, starts, ends), dtype=pl.String
            )
            is_free = is_same.to_numpy() & ~self._protected.holds_tokens(snapshot, starts, ends)
            edits = report.keep(edits, is_free, "the tokens have been corrected here too")
        else:
            edits = report.keep(edits, edits["position"] != NOWHERE, GONE)
            at = edits["position"].to_numpy()
            opens = snapshot.sentence_spans(snapshot.sentences_at(at))[0] == at
            is_made = opens == (action == structure.SPLIT_SENTENCE)
            report.already += int(is_made.sum())
            edits, at = edits.filter(~is_made), at[~is_made]
            is_own = self._protected.holds(snapshot, own_edits.BREAK, at, at + 1)
            edits = report.keep(edits, ~is_own, "this sentence break has been corrected here")
            at = edits["position"].to_numpy()
            is_own = self._protected.holds_regions(snapshot, SENTENCE, at, at + 1)
            edits = report.keep(edits, ~is_own, "this sentence's fields have been corrected here")
        firsts = snapshot.documents.token_bounds[edits["owner"].to_numpy()]
        # From the last back, so that the positions of those to come stay right.
        edits = edits.with_columns(offset=edits["position"] - firsts, address=NOWHERE)
        waiting = [edits.sort("position", descending=True)] * bool(len(edits))
        while waiting:
            some = waiting.pop()
            requests = [
                structure.Reshape(*row)
                for row in some["action", "position", "length", "new"].rows()
            ]
            provenance = {name: some[name][0] for name in PROVENANCE}
            try:
                structure.reshape(self._editor, requests, self._spare_corrections, **provenance)
            except PostilError as error:
                if len(some) == 1:
                    report.refuse(some, as_cause(str(error)))
                else:
                    waiting += [some[len(some) // 2 :], some[: len(some) // 2]]
            else:
                self._origins.follow(some)
                report.applied += len(some)

    def _spare_corrections(self, changed: list[tuple[int, str]]) -> None:
        positions = np.array([position for position, _ in changed], np.int64)
        names = pl.Series([name for _, name in changed], dtype=pl.String)
        for subjects in (names, names.replace(own_edits.PARTNERS)):
            if self._protected.holds_cells(self._editor.snapshot, subjects, positions).any():
                raise PostilError("It would change what has been corrected here in this sentence.")
