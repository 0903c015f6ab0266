"""How hits are spread over documents, or over the values of their metadata."""

import numpy as np
import polars as pl

from postil.analysis import measures
from postil.analysis.counted import Analysis, Counted, Row
from postil.query.catalogue import Catalogue
from postil.query.counting import count_ids, count_in
from postil.query.executor import Matches


def distribution(counted: Counted, matches: Matches, key: str) -> Analysis:
    """Every value that the scope has is listed, even with no hit."""
    field = Catalogue.of(counted.snapshot).field(key)
    values, owners = field.vocabulary.values, field.take(matches.starts)
    sizes, counts = count_in(field, counted.within), count_ids(owners, len(values))
    ids = np.flatnonzero(sizes)
    ids = ids[np.argsort(field.vocabulary.ranks()[ids], kind="stable")]
    name = f"{key}_" if key in ("count", "tokens", "per_million") else key
    table = pl.DataFrame(
        {
            name: values.gather(ids),
            "count": counts[ids],
            "per_million": measures.per_million(counts[ids], sizes[ids]),
            "tokens": sizes[ids],
        }
    )

    def examples(row: Row) -> Matches:
        return matches.pick(np.flatnonzero((values == row[name]).to_numpy()[owners]))

    return Analysis(table, examples)
