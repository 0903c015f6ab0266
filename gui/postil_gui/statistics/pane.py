"""The statistics pane: a table and its chart, in which every row leads to its examples."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QLineEdit,
    QScrollArea,
    QSpinBox,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from postil.analysis.counted_tokens import Counted
from postil.errors import PostilError
from postil.hits import Hits
from postil.progress import Progress
from postil.storage.snapshot import Snapshot
from postil_gui.state.search import Request, SearchState
from postil_gui.state.session import Session
from postil_gui.statistics.bars import Bars
from postil_gui.statistics.charts import Chart
from postil_gui.statistics.columns import TITLES
from postil_gui.statistics.figures import coverage, figure_of, is_ordered
from postil_gui.statistics.network import Network
from postil_gui.statistics.options import OptionsBar
from postil_gui.statistics.page import Analyse, Outcome, Page
from postil_gui.statistics.pages import PAGES, CollocatesPage, DistributionPage, ProfilePage
from postil_gui.statistics.profile_view import ProfileView
from postil_gui.widgets.basics import ElidedLabel, button, named, own_viewport, row, stack, switch
from postil_gui.widgets.deferred import Deferred
from postil_gui.widgets.frame_table import FrameTable
from postil_gui.widgets.pictures import save_picture

_USUAL_BARS, _MOST_BARS = 20, 500


class StatisticsPane(QWidget):
    def __init__(self, session: Session, state: SearchState) -> None:
        super().__init__()
        self._session, self._state = session, state
        self._outcome: Outcome | None = None
        # What gave the outcome, to give it again after an edit.
        self._again: Analyse | None = None
        self._outdated, self._split_by_user = True, False
        self.pages = [kind(session, state) for kind in PAGES]
        self.page_buttons, self._controls = QButtonGroup(self), QStackedWidget()
        for number, page in enumerate(self.pages):
            self.page_buttons.addButton(switch(page.title, lambda: None), number)
        self.page_buttons.button(0).setChecked(True)
        self.options = OptionsBar(session, state)
        self.table, self.chart, self.profile = (
            FrameTable(session.tasks, "Statistics"),
            Chart(),
            Deferred(self._make_profile),
        )
        self.row_filter = named(
            QLineEdit(placeholderText="Filter rows", clearButtonEnabled=True), "Filter rows"
        )
        self.row_filter.setFixedWidth(130)
        self.summary = ElidedLabel("muted")
        self._split = QSplitter(handleWidth=1)
        self._split.addWidget(self.table)
        self._chart_area = QScrollArea(widgetResizable=True)
        self._chart_area.setFrameShape(QFrame.Shape.NoFrame)
        own_viewport(self._chart_area)
        self._chart_area.setWidget(self.chart)
        self._chart_area.setMinimumWidth(self.chart.minimumWidth() + 16)
        self._chart_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._split.addWidget(self._chart_area)
        self.bars = named(QSpinBox(minimum=1, maximum=_MOST_BARS, suffix=" bars"), "Bars")
        self.bars.setValue(_USUAL_BARS)
        self.bars.setKeyboardTracking(False)
        self._split.setSizes([6000, 4000])
        self.chart_button = button("Save chart…", self.save_chart)
        self._export = button("Export as CSV or xlsx", self.export, "export")
        stack(
            self,
            row(*self.page_buttons.buttons(), None, margins=(6, 4, 8, 0)),
            self.options,
            row(self._controls, self.row_filter, margins=(8, 6, 8, 6)),
            self._split,
            self.profile,
            row(
                self.summary,
                None,
                self.bars,
                self.chart_button,
                self._export,
                margins=(10, 2, 8, 2),
            ),
        ).setStretch(3, 1)
        self.layout().setStretchFactor(self.profile, 1)  # type: ignore[union-attr]
        self.profile.hide()
        self.setFocusProxy(self.table)

        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._run)
        changes = (
            self.options.changed,
            session.snapshot_changed,
            session.exclusion_changed,
            self.page_buttons.idClicked,
        )
        for signal in (*changes, *(page.changed for page in self.pages)):
            signal.connect(self.refresh)
        state.changed.connect(lambda: self.refresh() if self.is_about_hits else None)
        self._split.splitterMoved.connect(lambda: setattr(self, "_split_by_user", True))
        self.row_filter.textChanged.connect(self.table.keep_containing)
        self.table.shown_changed.connect(self._draw)
        self.bars.valueChanged.connect(self._draw)
        self.table.opened.connect(self._open)
        self.chart.bar_clicked.connect(self.table.row_activated.emit)
        self.chart.word_clicked.connect(self._expand)

    @property
    def page(self) -> Page:
        return self.pages[self.page_buttons.checkedId()]

    @property
    def is_about_hits(self) -> bool:
        """Not for hits that one of its rows opened: the page should be there to come back to."""
        request = self._state.request
        return self.page.is_about_hits and not (request and request.is_link)

    def turn_to(self, title: str) -> None:
        self.page_buttons.button([page.title for page in self.pages].index(title)).click()

    def refresh(self) -> None:
        self._outdated = True
        self._soon.start()

    def export(self) -> None:
        if outcome := self._outcome:
            self.table.export(outcome.counted.snapshot, outcome.page.title.lower())

    def save_chart(self) -> None:
        if outcome := self._outcome:
            title, snapshot = outcome.page.title, outcome.counted.snapshot
            size, paint = self.chart.picture(title, f"{outcome.choices}.  {outcome.about}")
            save_picture(self, self._session.tasks, snapshot, title.lower(), size, paint)

    def showEvent(self, event: QShowEvent) -> None:
        self._soon.start()

    def _make_profile(self) -> ProfileView:
        view = ProfileView()
        view.opened.connect(self._open)
        return view

    def _run(self) -> None:
        snapshot = self._session.snapshot
        if snapshot is None or not (self._outdated and self.isVisible()):
            return
        self._outdated = False
        if self._controls.indexOf(self.page.controls) < 0:
            self._controls.addWidget(self.page.controls)
        self._controls.setCurrentWidget(self.page.controls)
        self.options.set_choosing(self.page.chooses_tokens)
        work, options, scope = (
            self.page.work(),
            self.options.options(),
            self.options.scope.resolver(),
        )
        include, left_out = self._session.include_excluded, self.page.left_out(options)
        searched = self._state.typed_hits() if self.page.is_about_hits else None
        page, choices = self.page, self.options.description()
        search = self._state.typed[0].label if self._state.typed else ""

        def analyse(snapshot: Snapshot, progress: Progress) -> Outcome:
            chosen = scope(snapshot)
            counted = Counted(
                snapshot,
                chosen if include else without_excluded(snapshot, chosen),
                options,
                progress,
            )
            gone = len(snapshot if chosen is None else chosen) - len(counted.scope)
            names = left_out + [f"{gone:,} excluded tokens"] * bool(gone)
            if searched and (part := searched(snapshot, progress).scope) is not None:
                # Text in which no hit was looked for would count as text that has none.
                part &= counted.scope
                names += ["what was not searched"] * (len(part) < len(counted.scope))
                counted = replace(counted, within=part)
            analysis, about = work(counted)
            about += f".  Left out: {', '.join(names)}." if names else ""
            is_series = isinstance(page, DistributionPage) and is_ordered(analysis.table[:, 0])
            return Outcome(page, counted, analysis, about, choices, search, is_series)

        def fail(error: PostilError) -> None:
            self.table.empty_text = str(error)
            self._show(None, None)

        self.table.empty_text = "Nothing is left to count with these choices."
        self._session.tasks.read(
            self, lambda p: analyse(snapshot, p), partial(self._show, analyse), fail, "Counting"
        )

    def _show(self, again: Analyse | None, outcome: Outcome | None) -> None:
        self._again, self._outcome = again, outcome
        table = outcome.analysis.table if outcome else None
        is_profile = outcome is not None and isinstance(outcome.page, ProfilePage)
        shown, had_focus = self.profile if is_profile else self.table, self.hasFocus()
        self._split.setVisible(not is_profile)
        self.profile.setVisible(is_profile)
        self.setFocusProxy(shown)
        if had_focus:
            shown.setFocus()
        self._chart_area.setVisible(table is not None and len(table) > 0)
        self.chart_button.setEnabled(not (self._chart_area.isHidden() or is_profile))
        self._export.setEnabled(table is not None)
        self.row_filter.setEnabled(not is_profile)
        self.summary.setText(outcome.about if outcome else "")
        if table is not None and is_profile:
            self.profile.content.show_profile(table)
        self.table.show_frame(table, TITLES)
        if not self._split_by_user:
            self._fit_table()

    def _fit_table(self) -> None:
        """A wide table takes room from its chart before it scrolls sideways."""
        room = self.width()
        wanted = min(max(self.table.header.length() + 16, room * 0.55), room * 0.8)
        self._split.setSizes([round(wanted), round(room - wanted)])

    def _draw(self) -> None:
        table, outcome = self.table.shown, self._outcome
        if table is None or outcome is None or isinstance(outcome.page, ProfilePage):
            self.chart.show_figure(None)
            self.bars.hide()
            return
        page, order = outcome.page, self.table.header.sorted
        by_number = order and order[0] != table.columns[0] and table[order[0]].dtype.is_numeric()
        is_network = isinstance(page, CollocatesPage) and page.look.currentIndex() == 0
        figure, drawn = figure_of(
            table,
            order[0] if order and by_number else page.measure,
            self.bars.value(),
            outcome.is_series and not by_number,
            outcome.search.lower() if is_network else None,
        )
        self.chart.show_figure(figure, coverage(drawn, len(table), self.row_filter.text()))
        can_be_cut = isinstance(figure, Bars) and not (outcome.is_series and not by_number)
        self.bars.setVisible(can_be_cut and len(table) > min(drawn, _USUAL_BARS))

    def _expand(self, word: str) -> None:
        if self._outcome is None or not isinstance(self._outcome.page, CollocatesPage):
            return
        before, around = self._outcome.counted, self._outcome.page.around()

        def work(progress: Progress) -> list[Any]:
            counted = replace(before, progress=progress)
            return (
                around(counted, counted.uses(word))
                .table.head(10)
                .select(counted.name, "log_dice")
                .rows()
            )

        def add(found: list[Any]) -> None:
            if isinstance(network := self.chart.figure, Network) and word in network.places:
                network.add(word, found)
                self.chart.update()

        self._session.tasks.read("expand", work, add, label="Counting")

    def _open(self, cells: dict[str, Any]) -> None:
        outcome, again = self._outcome, self._again
        if outcome is None or again is None:
            return
        include = self._session.include_excluded

        def find(snapshot: Snapshot, progress: Progress) -> Hits:
            is_fresh = outcome.counted.snapshot is snapshot
            now = outcome if is_fresh else again(snapshot, progress)
            return Hits(snapshot, now.analysis.examples(cells), now.counted.within, include)

        section = cells.get("section", outcome.page.title.lower())
        what = cells.get("value", next(iter(cells.values())))
        self._state.search(Request(f"{section}: {what}", find, is_link=True))
