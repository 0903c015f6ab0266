"""The words that set one body of text apart from another."""

import numpy as np
import polars as pl

from postil.analysis import measures
from postil.analysis.counted import Analysis, Counted
from postil.query.ordering import order_by


def keywords(focus: Counted, reference: Counted, min_count: int = 1) -> Analysis:
    """The most typical of the focus come first, and the most typical of the reference last."""
    ours, theirs, values = focus.counts(), reference.counts(), focus.values
    if reference.snapshot is not focus.snapshot:
        both = pl.DataFrame({"value": values, "ours": ours}).join(
            pl.DataFrame({"value": reference.values, "theirs": theirs}),
            on="value",
            how="full",
            coalesce=True,
            maintain_order="left_right",
        )
        values, ours, theirs = (
            both["value"],
            *(both[n].fill_null(0).to_numpy() for n in ("ours", "theirs")),
        )
    ids = np.flatnonzero(np.maximum(ours, theirs) >= max(min_count, 1))
    size, other_size = len(focus.scope), len(reference.scope)
    # A large vocabulary has few different pairs of counts, so each is worked out once.
    pairs = pl.Series(ours[ids] << 32 | theirs[ids])
    kinds = pairs.unique().sort().to_numpy()
    counts = (kinds >> 32, size, kinds & 0xFFFFFFFF, other_size)
    scores = pl.DataFrame(
        {
            "count": counts[0],
            "log_likelihood": measures.log_likelihood(*counts),
            "log_ratio": measures.log_ratio(*counts),
            "simple_maths": measures.simple_maths(*counts),
            "per_million": measures.per_million(*counts[:2]),
            "reference_count": counts[2],
            "reference_per_million": measures.per_million(*counts[2:]),
        }
    )
    which = kinds.searchsorted(pairs.to_numpy())
    ranks = scores["log_likelihood"].rank("dense", descending=True).to_numpy()
    order = order_by([ranks[which]], len(which))
    table = scores[which[order]].insert_column(0, values.gather(ids[order]).alias(focus.name))
    return Analysis(table, lambda row: focus.uses(row[focus.name]))
