"""Page numbers that extraction has left in the prose: numbers that count up, a page apart."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.checks.evidence import Evidence, Kind
from postil.editing.history.edits import LEAVE_OUT

_PAGE_TOKENS = (150, 1800)
_LEAST_PAGES = 3
# Before or after these, a number counts something else.
_LABELS = (
    r"(?i)[\[(\-–=./:×*+]|fig|figure|table|section|chapter|equation|eq|formula|step|layer|level"
    "|type|no|book"
)
_UNITS = r"[\])\-–%/:×*,.]"


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    # Leaving out one page's number must not hide those of the other pages.
    e = e.with_left_out_text()
    at = e.where(e.matching("[1-9][0-9]{0,3}"))
    values = e.texts(at).cast(pl.Int64).to_numpy()
    # Small numbers are everywhere. Larger ones can follow a full stop, as pages often do.
    before, after = e.word_at(at - 1), e.word_at(at + 1)
    follows_stop = (values > 20) & e.matching(r"[.:)]")[before]
    stands_alone = (follows_stop | ~e.matching(_LABELS)[before]) & ~e.matching(_UNITS)[after]
    columns = {"position": at, "value": values, "document": e.snapshot.documents.at(at)}
    table = pl.DataFrame(columns).filter(stands_alone)
    table = table.filter(
        pl.len().over("document", "value") <= pl.when(pl.col("value") > 20).then(3).otherwise(1)
    )
    table = table.with_row_index("row")
    following = table.select("document", value=pl.col("value") - 1, after="row", there="position")
    links = table.join(following, on=["document", "value"])
    links = links.filter((pl.col("there") - pl.col("position")).is_between(*_PAGE_TOKENS))
    links = links.sort("there").unique("row", keep="first")
    links = links.sort("position").unique("after", keep="last")
    # Each number is traced back to the first of its series, by pointer doubling.
    first = np.arange(len(table))
    first[links["after"].to_numpy()] = links["row"].to_numpy()
    for _ in range(14):
        first = first[first]
    series = table.with_columns(first=first).with_columns(
        pages=pl.len().over("first"),
        low=pl.col("value").min().over("first"),
        high=pl.col("value").max().over("first"),
    )
    pages = pl.col("pages")
    series = series.filter(pages >= _LEAST_PAGES, pages == pages.max().over("document"))
    names = pl.Series(e.snapshot.documents.names, dtype=pl.String).gather(series["document"])
    yield e.findings(
        Kind("page number", "text", LEAVE_OUT, "leave out"),
        series.with_columns(document=names),
        evidence="one of the numbers {low}–{high}, which come in order about a page apart",
        group="pages {low}–{high} of {document}",
        score=(0.45 + 0.08 * pages).clip(upper_bound=0.9),
    )
