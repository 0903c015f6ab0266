"""Characters damaged by encoding or extraction: mojibake, the Symbol font's codes, and U+FFFD."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.checks.evidence import Evidence, Kind
from postil.editing.history.edits import SET
from postil.text.damage import SUSPECT, correction_of

# Each guess at a lost character searches the whole lexicon.
_MAX_GUESSES = 500


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    suspects = np.flatnonzero(e.word_values.str.contains(SUSPECT).to_numpy() & (e.word_counts > 0))
    known = None
    if e.word_values.gather(suspects).str.contains("\ufffd").any():
        alphabetic = np.flatnonzero(e.is_alphabetic)
        known = e.word_values.gather(alphabetic[np.argsort(-e.word_counts[alphabetic])])
    rows: list[tuple[int, str, str, bool]] = []
    for id, word in zip(suspects.tolist(), e.word_values.gather(suspects), strict=True):
        e.progress.check()
        if found := correction_of(word, known if len(rows) < _MAX_GUESSES else None):
            # A word cannot be corrected to white space, such as a no-break space.
            text = "" if found.text.isspace() else found.text
            rows.append((id, text, found.reason, found.is_certain))
    schema = {"id": pl.Int64, "text": pl.String, "why": pl.String, "is_certain": pl.Boolean}
    yield e.findings(
        Kind("damaged characters", "word", SET, "{text}"),
        e.uses(pl.DataFrame(rows, schema, orient="row")),
        evidence="{why}",
        group=pl.format("“{word:.40}”{}", (" → " + pl.col("text")).replace(" → ", "")),
        score=pl.when("is_certain").then(0.95).otherwise(0.6),
    )
