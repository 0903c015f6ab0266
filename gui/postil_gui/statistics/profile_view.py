"""A word's profile as one page of short lists, in which each count is a link."""

import html
from collections.abc import Callable
from itertools import groupby, islice
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTextBrowser

from postil.wording import shortened
from postil_gui.theme import colours
from postil_gui.widgets.in_engine import visible

_ACROSS = 4
_LINES = 8


class ProfileView(QTextBrowser):
    def __init__(self, opened: Callable[[dict[str, Any]], object]) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Word profile")
        self.setFrameShape(QTextBrowser.Shape.NoFrame)
        self._rows: list[dict[str, Any]] = []
        self.anchorClicked.connect(lambda url: opened(self._rows[int(url.fragment())]))
        # Qt rounds its columns up to a pixel more than there is room for.
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_profile(self, rows: list[dict[str, Any]]) -> None:
        theme, self._rows = colours(self), rows
        lists = []
        for title, section in groupby(enumerate(rows), lambda each: each[1]["section"]):
            lines = "".join(
                f"<tr><td>{html.escape(shortened(visible(row['value']), 22))}</td><td align=right>"
                f"<a href='#{at}' style='color:{theme.accent}'>{row['count']:,}</a></td></tr>"
                for at, row in islice(section, _LINES)
            )
            heading = f"<b style='color:{theme.muted}'>{str(title).capitalize()}</b>"
            lists.append(
                f"<td width='{100 // _ACROSS}%'>{heading}"
                f"<table width='100%' cellpadding=1>{lines}</table></td>"
            )
        grid = (
            f"<tr>{''.join(lists[at : at + _ACROSS])}</tr>" for at in range(0, len(lists), _ACROSS)
        )
        self.setHtml(
            f"<table width='100%' cellpadding=12>{''.join(grid)}</table>"
            if lists
            else "It does not occur here."
        )
