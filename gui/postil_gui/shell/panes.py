"""The panes that are not in view at the start. Building them then would delay the first page."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtWidgets import QWidget

lazy from postil_gui.concordance.pane import ConcordancePane
lazy from postil_gui.review.pane import ReviewPane
lazy from postil_gui.shell.welcome import Welcome
lazy from postil_gui.shell.window import Window
lazy from postil_gui.statistics.pane import StatisticsPane


def _concordance(window: Window) -> ConcordancePane:
    pane = ConcordancePane(window.session, window.search)
    pane.lines.row_activated.connect(lambda: window.show_tab(0))
    names = ("copy", "correct", "correct hits", "note", "leave out", "sort hits", "narrow hits")
    pane.lines.addAction("Show in the text", lambda: window.show_tab(0))
    pane.lines.addActions(
        [window.commands[name] for name in (*names, "sample hits", "export hits")]
    )
    return pane


def welcome(window: Window) -> Welcome:
    return Welcome(
        {
            "Import files…": window.files.ask_import,
            "Import a folder…": window.files.ask_import_folder,
            "Open a corpus…": window.files.ask_open,
            "Open the sample": window.library.open_sample,
        }
    )


def _review(window: Window) -> ReviewPane:
    pane = ReviewPane(window.session)
    pane.panel.split_wanted.connect(window.edits.split_token)
    pane.panel.correction_wanted.connect(window.edits.correct)
    pane.panel.text.addActions(window.reading.view.actions())
    return pane


class Tab(NamedTuple):
    """An & in the title marks its key in the View menu."""

    title: str
    make: Callable[[Any], QWidget]
    has_grid: bool = True
    has_inspector: bool = True


# These follow the reading pane. Statistics are about no one token, and the queue has its own text.
TABS = (
    Tab("&Concordance", _concordance),
    Tab("&Statistics", lambda w: StatisticsPane(w.session, w.search), False, False),
    Tab("Revie&w", _review, has_grid=False),
)
