"""Ending the regions of which a source shows only the starts, such as paragraphs and pages."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

from postil.arrays import Ints, chained, distinct
from postil.formats.batch import Batch
from postil.storage.passage import Marks
from postil.storage.regions import CLOSES, OPENS


def with_ends(batches: Iterable[Batch], name: str) -> Iterator[Batch]:
    """Each region reaches to the next one, or to the end of its document."""

    def starts(batch: Batch) -> Ints:
        return batch.marks.get(OPENS + name, Marks.of([])).offsets

    def stops(batch: Batch) -> Ints:
        return distinct(starts(batch), batch.document_starts, chained(len(batch)))

    is_open = False
    # Whether a batch's last region ends with it shows only in the batch that follows.
    for batch, following in pairwise(chain((each for each in batches if len(each)), [None])):
        assert batch is not None
        firsts, own = chained(0, starts(batch)) if is_open else starts(batch), stops(batch)
        ends = own[own.searchsorted(firsts, "right")]
        is_open = len(batch) in ends[-1:] and following is not None and 0 not in stops(following)
        lasts = ends[: len(ends) - is_open] - 1
        closes = {CLOSES + name: Marks.blank(lasts)} if len(lasts) else {}
        yield replace(batch, marks=batch.marks | closes)
