"""CoNLL-U says only where a paragraph starts. It ends at the next one, or with its document."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from postil.arrays import Ints, chained, distinct
from postil.formats.batch import Batch
from postil.storage.regions import PARAGRAPH, marks_of

NEW_PARAGRAPH = r"^#\s*newpar\b"


def with_paragraphs(pieces: Iterator[tuple[Batch, Ints]]) -> Iterator[Batch]:
    """Whether a batch's last paragraph ends with it shows only in the batch that follows."""
    filled = (piece for piece in pieces if len(piece[0]))
    piece, is_open = next(filled, None), False
    while piece is not None:
        (batch, starts), stops = piece, _stops(*piece)
        piece = next(filled, None)
        stops = chained(stops, len(batch))
        ends = stops[stops.searchsorted(chained(0, starts) if is_open else starts, "right")]
        is_open = len(batch) in ends[-1:] and piece is not None and 0 not in _stops(*piece)[:1]
        lasts = ends[: len(ends) - is_open] - 1
        yield replace(batch, marks=batch.marks | marks_of(PARAGRAPH, starts, lasts))


def _stops(batch: Batch, starts: Ints) -> Ints:
    return distinct(starts, np.array([opening.offset for opening in batch.openings], np.int64))
