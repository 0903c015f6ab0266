"""Which figure suits a table, and what must be said about the rows that it leaves out."""

from collections.abc import Callable
from functools import partial
from typing import Any

from postil.wording import quoted
from postil_gui.statistics.bars import Bars, Histogram, Series
from postil_gui.statistics.charts import Figure
from postil_gui.statistics.columns import TITLES
from postil_gui.statistics.network import FIRST_NEIGHBOURS, Network
from postil_gui.widgets.in_engine import Frame


def plan_figure(
    frame: Frame, measure: str, bars: int, is_series: bool, centre: str | None
) -> tuple[list[str], int, Callable[[list[Any], list[Any]], Figure]]:
    """Two columns, how many of their rows are drawn, and what makes the figure from those.

    A network is drawn around a `centre`.
    """
    name, is_numeric = next(iter(frame.columns.items()))
    across, up = (TITLES.get(column, (column,))[0] for column in (measure, name))
    if is_numeric:
        titles = "tokens in the sentence", "sentences"
        return ["count", name], frame.total, lambda ys, xs: Histogram(ys, *titles, xs)
    if centre is not None:
        return [name, "log_dice"], FIRST_NEIGHBOURS, partial(Network, centre)
    if is_series and frame.total > bars:
        return [measure, name], frame.total, lambda ys, xs: Series(ys, up, across, xs)
    return [measure, name], bars, lambda ys, xs: Bars(ys, across, up, xs)


def coverage(drawn: int, listed: int, wanted: str) -> str:
    """`wanted` is the text that the rows were filtered by."""
    which = f"First {drawn:,} of {listed:,}" if drawn < listed else ""
    return f"{which or f'The {listed:,}'} with {quoted(wanted)}" if wanted else which
