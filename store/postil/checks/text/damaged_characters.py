"""Characters damaged by encoding or extraction: mojibake, the Symbol font's codes, and U+FFFD."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.checks.evidence import Evidence
from postil.editing.history.edits import SET
from postil.text.damage import SUSPECT, correction_of

# Each guess at a lost character searches the whole lexicon.
_MAX_GUESSES = 500


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    suspects = np.flatnonzero(e.word_values.str.contains(SUSPECT).to_numpy() & (e.word_counts > 0))
    lost = e.word_values.gather(suspects).str.contains("\ufffd").any()
    known = None
    if lost:
        alphabetic = np.flatnonzero(e.is_alphabetic)
        known = e.word_values.gather(alphabetic[np.argsort(-e.word_counts[alphabetic])])
    rows: list[tuple[int, str, str, bool]] = []
    for id, word in zip(suspects.tolist(), e.word_values.gather(suspects), strict=True):
        e.progress.check()
        if found := correction_of(word, known if len(rows) < _MAX_GUESSES else None):
            rows.append((id, found.text, found.reason, found.is_certain))
    schema = {"id": pl.Int64, "text": pl.String, "why": pl.String, "is_certain": pl.Boolean}
    table = e.uses(pl.DataFrame(rows, schema, orient="row"))
    for has_text in (True, False):
        yield e.findings(
            table.filter((pl.col("text") != "") == has_text),
            kind="damaged characters",
            attribute="word",
            action=SET if has_text else "",
            suggestion="{text}",
            reason="{why}",
            group="“{word:.40}” → {text}" if has_text else "“{word:.40}”",
            score=pl.when("is_certain").then(0.95).otherwise(0.6),
        )
