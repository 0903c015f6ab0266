"""Giving ids to the marks of regions, as readers yield them."""

from dataclasses import replace

import numpy as np

from postil.arrays import MAX_TOKENS, Ints, chained
from postil.storage.passage import Marks
from postil.storage.regions import CLOSES, OPENS, SENTENCE, closing_order


class RegionIds:
    """Counts the regions of each name from 1. A region may run on from one batch into the next."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}
        self._unclosed: dict[str, Ints] = {}

    def given(self, marks: dict[str, Marks]) -> dict[str, Marks]:
        """Marks that have ids keep them. That is how a reader gives regions that cross."""
        marks = dict(marks)
        for name in region_names({layer: m for layer, m in marks.items() if m.ids is None}):
            count, starting = self._counts.get(name, 0), len(marks.get(OPENS + name, ()))
            self._counts[name] = count + starting
            if starting and marks[OPENS + name].ids is not None:
                # The reader has paired them, with ids that count from 1 in each batch.
                for layer in (OPENS + name, CLOSES + name):
                    if (own := marks[layer].ids) is not None:
                        marks[layer] = replace(marks[layer], ids=own + count)
                continue
            ids = count + 1 + np.arange(starting)
            self._unclosed[name] = give_ids(marks, name, ids, self._unclosed.get(name, ids[:0]))
        return marks


def region_names(marks: dict[str, Marks]) -> set[str]:
    """A sentence's mark only describes it, and needs no id."""
    return {layer[1:] for layer in marks if layer.startswith((OPENS, CLOSES))} - {SENTENCE}


def give_ids(marks: dict[str, Marks], name: str, ids: Ints, unclosed: Ints) -> Ints:
    """`ids` are for the opening marks, and `unclosed` those of the regions that are open already.

    Returns those of the regions that are still open afterwards, the outermost first.
    """
    opens, closes = (marks.get(side + name, Marks.of([])) for side in (OPENS, CLOSES))
    starts, every_id = chained(np.full(len(unclosed), -1), opens.offsets), chained(unclosed, ids)
    ends = chained(closes.offsets + 1, np.full(len(starts) - len(closes), MAX_TOKENS))
    closed = every_id[closing_order(starts, ends)]
    if len(opens):
        marks[OPENS + name] = replace(opens, ids=ids)
    if len(closes):
        own = closed[: len(closes)]
        marks[CLOSES + name] = replace(closes, ids=own[np.lexsort((own, closes.offsets))])
    return closed[len(closes) :][::-1]
