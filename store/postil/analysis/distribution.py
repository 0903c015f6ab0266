"""How hits are spread over documents, or over the values of their metadata."""

import numpy as np
import polars as pl

from postil.analysis import measures
from postil.analysis.counted import Analysis, Counted, Row
from postil.query.catalogue import Catalogue
from postil.query.counting import count_at, count_ids, count_in
from postil.query.executor import Matches


def distribution(
    counted: Counted, matches: Matches, key: str, population: Matches | None = None
) -> Analysis:
    """Every value that the scope has is listed, even with no hit.

    If the matches are a sample, the rates are those of its `population`, counted in `all_hits`.
    """
    counted.progress.report(0, 1)
    field = Catalogue.of(counted.snapshot).field(key)
    values, owners = field.vocabulary.values, field.take(matches.starts)
    sizes, counts = count_in(field, counted.within), count_ids(owners, len(values))
    ids = np.flatnonzero(sizes)
    ids = ids[np.argsort(field.vocabulary.ranks()[ids], kind="stable")]
    name = f"{key}_" if key in ("count", "all_hits", "tokens", "per_million") else key
    every = counts if population is None else count_at(field, population.starts)
    table = pl.DataFrame(
        {
            name: values.gather(ids),
            "count": counts[ids],
            **({} if population is None else {"all_hits": every[ids]}),
            "per_million": measures.per_million(every[ids], sizes[ids]),
            "tokens": sizes[ids],
        }
    )

    def examples(row: Row) -> Matches:
        return matches.pick(np.flatnonzero((values == row[name]).to_numpy()[owners]))

    return Analysis(table, examples)
