"""The several rows that an edit is meant for, where the grid or the concordance has the focus."""

from collections.abc import Callable

import numpy as np

from postil.arrays import Ints, distinct, expand
lazy from postil_gui.shell.window import Window
lazy from postil_gui.widgets.virtual_table import VirtualTable


def chosen_rows(window: Window) -> Callable[[], Ints] | None:
    """Gives their positions in order, off the UI thread. None unless they are several."""
    rows, result, pane = window.rows.current, window.search.current, window.concordance
    if rows and (ranges := _several(window.grid.table)):
        return lambda: distinct(rows.positions(_numbers(ranges)))
    shown = result and pane.isVisible() and pane.content.lines.result is result
    if result and shown and (ranges := _several(pane.content.lines)):
        return lambda: distinct(result.hits[_numbers(ranges)].edited_positions())
    return None


def _several(table: VirtualTable) -> list[range]:
    ranges = table.selected_ranges() if table.hasFocus() else []
    return ranges if sum(map(len, ranges)) > 1 else []


def _numbers(ranges: list[range]) -> Ints:
    return expand(*np.array([[part.start, part.stop] for part in ranges]).T)
