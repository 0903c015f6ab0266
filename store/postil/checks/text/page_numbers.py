"""Page numbers that extraction has left in the prose: numbers that count up, a page apart."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.checks.evidence import Evidence, findings, numbers

_PAGE_TOKENS = (150, 1800)
_LEAST_PAGES = 3
# Before or after these, a number counts something else.
_LABELS = (
    r"(?i)[\[(\-–=./:×*+]|fig|figure|table|section|chapter|equation|eq|formula|step|layer|level"
    "|type|no|book"
)
_UNITS = r"[\])\-–%/:×*,.]"


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    at = e.where(e.matching("[1-9][0-9]{0,3}"))
    values = e.texts(at).cast(pl.Int64).to_numpy()
    # Small numbers are everywhere. Larger ones can follow a full stop, as pages often do.
    free = (values > 20) & e.matching(r"[.:)]")[e.word_at(at - 1)]
    loose = (free | ~e.matching(_LABELS)[e.word_at(at - 1)]) & ~e.matching(_UNITS)[
        e.word_at(at + 1)
    ]
    table = pl.DataFrame(
        {"position": at, "value": values, "document": e.snapshot.documents.at(at)}
    ).filter(loose)
    table = table.filter(
        pl.len().over("document", "value") <= pl.when(pl.col("value") > 20).then(3).otherwise(1)
    )
    table = table.with_row_index("row")
    following = table.select("document", value=pl.col("value") - 1, after="row", there="position")
    links = table.join(following, on=["document", "value"])
    links = links.filter((pl.col("there") - pl.col("position")).is_between(*_PAGE_TOKENS))
    links = (
        links.sort("there")
        .unique("row", keep="first")
        .sort("position")
        .unique("after", keep="last")
    )
    # Each number is traced back to the first of its series, by doubling.
    first = np.arange(len(table))
    first[links["after"].to_numpy()] = links["row"].to_numpy()
    for _ in range(14):
        first = first[first]
    series = table.with_columns(first=first).with_columns(
        pages=pl.len().over("first"),
        low=pl.col("value").min().over("first"),
        high=pl.col("value").max().over("first"),
    )
    series = series.filter(
        (pl.col("pages") >= _LEAST_PAGES)
        & (pl.col("pages") == pl.col("pages").max().over("document"))
    )
    series = series[e.few(series["position"].to_numpy())]
    run = numbers(series["low"].to_numpy()) + "–" + numbers(series["high"].to_numpy())
    names = pl.Series(e.snapshot.documents.names, dtype=pl.String).gather(series["document"])
    yield findings(
        "page number",
        series["position"].to_numpy(),
        attribute="text",
        action="leave out",
        suggestion="leave out",
        reason="one of the numbers " + run + ", which come in order about a page apart",
        group="pages " + run + " of " + names,
        score=np.minimum(0.45 + 0.08 * series["pages"].to_numpy(), 0.9),
    )
