"""The panes that are not in view at the start. Building them then would delay the first page."""

lazy from postil_gui.concordance.pane import ConcordancePane
lazy from postil_gui.review.pane import ReviewPane
lazy from postil_gui.shell.welcome import Welcome
lazy from postil_gui.shell.window import Window
lazy from postil_gui.statistics.pane import StatisticsPane


def concordance(window: Window) -> ConcordancePane:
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


def statistics(window: Window) -> StatisticsPane:
    return StatisticsPane(window.session, window.search)


def review(window: Window) -> ReviewPane:
    pane = ReviewPane(window.session)
    pane.panel.split_wanted.connect(window.edits.split_token)
    pane.panel.correction_wanted.connect(window.edits.correct)
    pane.panel.text.addActions(window.reading.view.actions())
    return pane
