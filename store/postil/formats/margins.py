"""The rows that people put around a table: titles above it, and totals below."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from postil.arrays import Ints
from postil.formats.headers import STRUCTURE
from postil.formats.source import Source
from postil.wording import counted

MAX_TITLE_LINES = 20
TOTALS_NOTE = "a row of totals was left out."

_TOTALS = r"(?i)^\s*((grand |sub)?totals?|sum|summe|gesamt|somme|totale|totaal):?\s*$"
_FIGURE = r"^[\d\s.,'%]*$"


def note_titles(source: Source, count: int, above: str = "header") -> None:
    if count:
        source.note(f"Left out {counted(count, 'line')} above the {above}.")


def count_titles(rows: Sequence[Sequence[str]], width: int) -> int:
    """How many rows to skip in a table with no header: phrases that stand alone, and comments."""
    count = 0
    for number, row in enumerate(rows[:MAX_TITLE_LINES], 1):
        if not (filled := [cell.strip() for cell in row if cell.strip()]):
            continue
        is_phrase = width > 1 and len(filled) == 1 and " " in filled[0]
        if not (is_phrase or (row[0].startswith("#") and len(row) != width)):
            return count
        count = number
    return 0


def totals(frame: pl.DataFrame, lasts: Ints, above: Ints) -> Ints:
    """Which of the rows `lasts` are totals: a label, then only figures, unlike the rows `above`."""
    cells = pl.all().fill_null("")
    labels = frame[lasts].select(pl.coalesce(pl.all()).str.contains(_TOTALS).fill_null(False))
    labelled = labels.to_series().to_numpy()
    if not labelled.any():
        return lasts[:0]
    lasts, above = lasts[labelled], above[labelled]
    own, others = (frame[at].select(cells) for at in (lasts, above))
    is_text, was_text = (r.select(~cells.str.contains(_FIGURE)).to_numpy() for r in (own, others))
    # “Total” may be a word, with no tags if the others have none; or the name of a document.
    lost_text = (was_text & ~is_text & ~np.isin(frame.columns, STRUCTURE)).any(axis=1)
    is_new = (is_text & (own != others).to_numpy()).any(axis=1)
    is_word = is_text[:, frame.get_column_index("word")]
    found: Ints = lasts[(is_text.sum(axis=1) == 1) & np.where(is_word, lost_text, is_new)]
    return found
