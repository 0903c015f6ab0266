"""Which figure suits a table, and what must be said about the rows that it leaves out."""

import polars as pl

from postil.wording import quoted
from postil_gui.statistics.bars import Bars, Histogram, Series
from postil_gui.statistics.charts import Figure
from postil_gui.statistics.columns import TITLES
from postil_gui.statistics.network import FIRST_NEIGHBOURS, Network


def is_ordered(values: pl.Series) -> bool:
    """Years, dates, decades, or names that differ only in their numbers, such as `chapter 2`."""
    known = values.filter(values != "")
    beginnings = known.str.extract(r"^(\D*)\d")
    return len(known) > 0 and not beginnings.null_count() and beginnings.n_unique() == 1


def figure_of(
    table: pl.DataFrame, measure: str, bars: int, is_series: bool, centre: str | None
) -> tuple[Figure, int]:
    """With the number of rows that it shows. A network is drawn around a `centre`."""
    name = table.columns[0]
    across, up = (TITLES.get(column, (column,))[0] for column in (measure, name))
    if table[name].dtype.is_numeric():
        counts, lengths = table["count"].to_list(), table[name].to_list()
        return Histogram(counts, "tokens in the sentence", "sentences", lengths), len(table)
    if centre is not None:
        top = table.head(FIRST_NEIGHBOURS)
        return Network(centre, top.select(name, "log_dice").rows()), len(top)
    if is_series and len(table) > bars:
        return Series(table[measure].to_list(), up, across, table[name].to_list()), len(table)
    top = table.head(bars)
    return Bars(top[measure].to_list(), across, up, top[name].to_list()), len(top)


def coverage(drawn: int, listed: int, wanted: str) -> str:
    """`wanted` is the text that the rows were filtered by."""
    which = f"First {drawn:,} of {listed:,}" if drawn < listed else ""
    return f"{which or f'The {listed:,}'} with {quoted(wanted)}" if wanted else which
