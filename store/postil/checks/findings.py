"""Running every check, and ranking what they find."""

from collections.abc import Callable, Iterable
from functools import partial

import polars as pl

from postil import parallel
from postil.checks.annotation import lemmas, phrases, shapes, unlikely_tags
from postil.checks.evidence import SCHEMA, Evidence
from postil.checks.text import (
    back_matter,
    damaged_characters,
    glued_tokens,
    page_numbers,
    running_heads,
    sentence_breaks,
)
from postil.editing import states
from postil.editing.history.edits import SET
from postil.editing.structure import MERGE_SENTENCES, SPLIT_SENTENCE
from postil.progress import Progress
from postil.query.tables import address_table
from postil.storage.layers import EXCLUDED
from postil.storage.snapshot import Snapshot
from postil.view import View, flagged

Check = Callable[[Evidence], Iterable[pl.DataFrame]]

# The slowest first, so that two cores finish together.
CHECKS: tuple[Check, ...] = (
    unlikely_tags.check,
    phrases.check,
    running_heads.check,
    glued_tokens.check,
    lemmas.check,
    shapes.check,
    sentence_breaks.check,
    page_numbers.check,
    damaged_characters.check,
    back_matter.check,
)


def find(view: View, progress: Progress) -> pl.DataFrame:
    """The statistics are those of all that is not left out. The scope limits only the findings."""
    snapshot = view.snapshot
    if len(reviewed := flagged(snapshot, states.REVIEWED)):
        view = view.narrowed(reviewed.complement(len(snapshot)))
    tables = [pl.DataFrame(schema=SCHEMA)]
    if len(snapshot):
        evidence = Evidence(view, view.limits, progress)
        finished: list[Check] = []

        def run(check: Check) -> list[pl.DataFrame]:
            progress.report(len(finished), len(CHECKS))
            found = list(check(evidence))
            finished.append(check)
            return found

        tables += [table for found in parallel.each(run, CHECKS) for table in found]
    table = still_open(snapshot, pl.concat(tables))
    table = table.sort("score", "position", descending=[True, False], maintain_order=True)
    # Of several findings on one attribute of one token, only the best is kept.
    table = table.unique(["position", "attribute"], keep="first", maintain_order=True)
    positions = table["position"].to_numpy()
    words = snapshot.series("word", positions)
    return table.hstack(address_table(snapshot, positions)).with_columns(words)


def still_open(snapshot: Snapshot, table: pl.DataFrame) -> pl.DataFrame:
    """Without the findings that have been dismissed, corrected or left out."""
    positions = table["position"].to_numpy()
    values = partial(snapshot.series, positions=positions)
    action, attribute = pl.col("action"), pl.col("attribute")
    opens = snapshot.sentence_starts.take(snapshot.sentences_at(positions)) == positions
    settled = action == pl.Series([MERGE_SENTENCES, SPLIT_SENTENCE]).gather(opens.view("u1"))
    settled |= (values(EXCLUDED) != "") | (values(states.REVIEWED) != "")
    # A break that a reviewer has put in, or taken away, is not reported again.
    decided = values(states.RESHAPED).is_in([states.BREAK_PUT, states.BREAK_TAKEN])
    settled |= action.is_in([MERGE_SENTENCES, SPLIT_SENTENCE]) & decided
    if "word" in table:
        settled |= pl.col("word") != values("word")
    for name in snapshot.attributes:
        if states.WAS + name in snapshot.columns:
            settled |= (attribute == name) & (action == SET) & (values(states.WAS + name) != "")
    # A dismissal holds for every check's findings on that attribute of the token.
    settled |= pl.lit(values(states.DISMISSED)).str.split(",").list.contains(attribute)
    return table.filter(~settled)
