"""The statistics pane: a table and its chart, in which every row leads to its examples."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QSplitter, QStackedWidget, QWidget

from postil.analysis.counted import Analysis, Counted
from postil.errors import PostilError
from postil.hits import Hits
from postil.progress import Progress
from postil.review.states import without_excluded
from postil.storage.snapshot import Snapshot
from postil_gui.state.search import Request, SearchState
from postil_gui.state.session import Session
from postil_gui.statistics.bars import Bars, Histogram
from postil_gui.statistics.charts import MAX_BARS, Chart
from postil_gui.statistics.columns import TITLES
from postil_gui.statistics.network import Network
from postil_gui.statistics.options import OptionsBar
from postil_gui.statistics.pages import PAGES, CollocatesPage, Page, ProfilePage
from postil_gui.statistics.profile_view import ProfileView
from postil_gui.widgets.basics import ElidedLabel, button, named, row, stack, switch
from postil_gui.widgets.deferred import Deferred
from postil_gui.widgets.frame_table import FrameTable
from postil_gui.widgets.pictures import save_picture

Outcome = tuple[Counted, Analysis, str]


class StatisticsPane(QWidget):
    def __init__(self, session: Session, state: SearchState) -> None:
        super().__init__()
        self._session, self._state = session, state
        self._outcome: Outcome | None = None
        self._again: Callable[[Snapshot, Progress], Outcome] | None = None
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
        self._split.addWidget(self.chart)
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
            row(self.summary, None, self.chart_button, self._export, margins=(10, 2, 8, 2)),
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
        if self._outcome:
            self.table.export(self._outcome[0].snapshot, self.page.title.lower())

    def save_chart(self) -> None:
        if self._outcome:
            name, snapshot = self.page.title.lower(), self._outcome[0].snapshot
            size, paint = self.chart.picture(self.page.title, self._outcome[2])
            save_picture(self, self._session.tasks, snapshot, name, size, paint)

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
            return counted, analysis, about

        def fail(error: PostilError) -> None:
            self.table.empty_text = str(error)
            self._show(None)

        self._again, self.table.empty_text = analyse, "Nothing is left to count with these choices."
        self._session.tasks.read(self, lambda p: analyse(snapshot, p), self._show, fail, "Counting")

    def _show(self, outcome: Outcome | None) -> None:
        self._outcome = outcome
        table = outcome[1].table if outcome else None
        is_profile = table is not None and isinstance(self.page, ProfilePage)
        shown, had_focus = self.profile if is_profile else self.table, self.hasFocus()
        self._split.setVisible(not is_profile)
        self.profile.setVisible(is_profile)
        self.setFocusProxy(shown)
        if had_focus:
            shown.setFocus()
        self.chart.setVisible(table is not None and len(table) > 0)
        self.chart_button.setEnabled(not (self.chart.isHidden() or is_profile))
        self._export.setEnabled(table is not None)
        self.row_filter.setEnabled(not is_profile)
        self.summary.setText(outcome[2] if outcome else "")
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
        table, page = self.table.shown, self.page
        if table is None or self._outcome is None or self._outdated or page.measure not in table:
            return
        name, order = table.columns[0], self.table.header.sorted
        measure = (
            order[0]
            if order and table[order[0]].dtype.is_numeric() and order[0] != name
            else page.measure
        )
        top = table.head(MAX_BARS)
        if table[name].dtype.is_numeric():
            counts, lengths = table["count"].to_list(), table[name].to_list()
            self.chart.show_figure(
                Histogram(counts, "tokens in the sentence", "sentences", lengths)
            )
        elif (
            isinstance(page, CollocatesPage) and page.look.currentIndex() == 0 and self._state.typed
        ):
            word = self._state.typed[0].label.lower()
            self.chart.show_figure(Network(word, top.select(name, "log_dice").rows()))
        else:
            across, up = (TITLES.get(column, (column,))[0] for column in (measure, name))
            self.chart.show_figure(Bars(top[measure].to_list(), across, up, top[name].to_list()))

    def _expand(self, word: str) -> None:
        if self._outcome is None or not isinstance(self.page, CollocatesPage):
            return
        before, around = self._outcome[0], self.page.around()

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

        def find(snapshot: Snapshot, progress: Progress) -> Hits:
            counted, analysis, _ = (
                outcome if outcome[0].snapshot is snapshot else again(snapshot, progress)
            )
            return Hits(snapshot, analysis.examples(cells), counted.within)

        what = cells.get("value", next(iter(cells.values())))
        self._state.search(
            Request(f"{cells.get('section', self.page.title.lower())}: {what}", find, is_link=True)
        )
