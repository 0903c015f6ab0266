"""The token grid, with its chips, count and filters."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from postil.errors import PostilError
from postil.progress import Progress
from postil.query.rows import Sorting, TokenRows, value_counts
from postil.query.syntax.filters import ColumnFilter, FilterError
from postil.wording import counted
from postil_gui.grid import cells
from postil_gui.grid.filter_box import FilterBox
from postil_gui.grid.header import FilterHeader
from postil_gui.grid.value_list import LISTED, ValueList
from postil_gui.settings import Settings
from postil_gui.state.place import Scope
from postil_gui.state.rows import RowState
from postil_gui.state.session import Session
from postil_gui.widgets.basics import ElidedLabel, label, mark_invalid, menu_text, row, stack
from postil_gui.widgets.chips import Chips
from postil_gui.widgets.virtual_table import VirtualTable

_WIDTHS = {"document": 10.0, "sid": 5.2, "tid": 5.2, "word": 10.5, "lemma": 10.5, "feats": 16.0}


class GridPane(QWidget):
    def __init__(self, session: Session, state: RowState, settings: Settings) -> None:
        super().__init__()
        self._session, self._state, self._settings = session, state, settings
        self._hidden = set(settings.texts("hidden columns"))
        self._shown_for: object = None
        self._derived: list[str] = []
        self._corpus: object = None
        self._followed: tuple[int, int] | None = None
        self.header = FilterHeader()
        self.table = VirtualTable(session.tasks, "Tokens", self.header)
        self.table.set_cells(cells.TokenCells(self.table.rows, self.table))
        self.count = label()
        self.chips = Chips()
        self.problem = ElidedLabel("error")
        bar = row(self.count, self.chips, self.problem, None)
        bar.setMinimumHeight(self.fontMetrics().height() + 14)
        stack(self, bar, self.table)
        self.setFocusProxy(self.table)

        self.columns_menu = QMenu("Columns", self)
        self.columns_menu.aboutToShow.connect(self._list_columns)
        self.header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.header.customContextMenuRequested.connect(self._offer_columns)
        self.header.sectionClicked.connect(self.sort_by)
        self.header.box_made.connect(self._connect_box)
        self.table.horizontalScrollBar().valueChanged.connect(self.header.place_boxes)
        self.table.row_chosen.connect(self._choose)
        state.changed.connect(self._show_rows)
        state.refused.connect(self._explain)
        session.selection_changed.connect(self._follow)
        session.scope_changed.connect(self._show_place)
        session.filters_changed.connect(self._show_place)

    def focus_filter(self) -> None:
        shown = [box for box in self.header.boxes.values() if box.isVisibleTo(self)]
        for box in sorted(shown, key=lambda box: box.filter.column != "word")[:1]:
            box.setFocus()
            box.selectAll()

    def sort_by(self, column: int | None = None) -> None:
        """Up, then down, then back to corpus order."""
        column = max(self.table.currentIndex().column(), 0) if column is None else column
        for heading in self.table.rows.headings[column : column + 1]:
            order = [Sorting(heading.name), Sorting(heading.name, True), None]
            present = self._state.sorting
            self._state.sort(order[order.index(present) + 1 if present and present in order else 0])

    def current_column(self) -> str | None:
        column = self.table.currentIndex().column()
        return self.table.rows.headings[column].name if column >= 0 else None

    def _connect_box(self, box: FilterBox) -> None:
        box.edited.connect(self._filter)
        box.list_wanted.connect(partial(self._list_values, box))
        box.left.connect(self._enter_rows)

    def _enter_rows(self) -> None:
        self.table.setFocus()
        if self.table.rows.total and not self.table.selected_ranges():
            self.table.choose_row(self.table.top_row)

    def _filter(self, changed: ColumnFilter) -> None:
        filters = {each.column: each for each in self._session.place.filters}
        filters[changed.column] = changed
        self._session.set_filters(tuple(filters.values()), step=("filter", changed.column))

    def _list_values(self, box: FilterBox) -> None:
        snapshot, place, column = self._session.snapshot, self._session.place, box.filter.column
        if snapshot is None:
            return
        others = [each for each in place.filters if each.column != column]

        def work(progress: Progress) -> tuple[list[tuple[str, int]], int]:
            table = value_counts(snapshot, place.scope.spans(snapshot), others, column, progress)
            return table.head(LISTED).rows(), len(table)

        def show(found: tuple[list[tuple[str, int]], int]) -> None:
            if self.header.boxes.get(column) is box:
                ValueList(box, *found).drop()

        self._session.tasks.read("values", work, show, self._explain, "Counting")

    def _show_rows(self) -> None:
        snapshot, rows, model = self._state.snapshot, self._state.rows, self.table.rows
        self._explain(None)
        if snapshot is None or rows is None:
            model.show_rows(model.headings, 0, None)
            self.count.clear()
            return
        if self._corpus is not self._session.current:
            self._corpus, self._derived = self._session.current, []
        headings = cells.headings(snapshot, self._derived)
        same_columns = headings == model.headings
        widths = [self.header.sectionSize(column) for column in range(len(model.headings))]
        # After an edit the rows are the same ones, and the view stays where it was.
        place = self._session.place
        shown_for = (self._session.current, place.scope, place.filters, self._state.sorting)
        load = cells.loader(snapshot, rows, list(self._derived))
        is_plain = rows.matches is None and rows.ordered is None
        if is_plain and (shown_for, headings, len(rows)) == (
            self._shown_for,
            model.headings,
            model.total,
        ):
            self.table.renew(load)
            if self._followed != self._session.selection:
                self._follow(None)
            return
        top = self.table.top_row if shown_for == self._shown_for else 0
        was_at = self.table.current_row if shown_for == self._shown_for else None
        column = self.table.currentIndex().column()
        self._shown_for = shown_for
        model.show_rows(headings, len(rows), load)
        if not same_columns:
            unit = self.fontMetrics().averageCharWidth() * 2.05
            widths = [round(unit * _WIDTHS.get(heading.name, 7.5)) for heading in headings]
            self.header.make_boxes(headings, self.table)
        for section, width in enumerate(widths):
            if width and (section < len(widths) - 1 or not same_columns):
                self.header.resizeSection(section, width)
        self._hide_columns()
        self._show_place()
        self._show_count(rows)
        self.table.updateGeometries()
        self.table.scroll_to(top)
        self._follow(None, column if column >= 0 and same_columns else len(cells.ADDRESS), was_at)

    def _show_count(self, rows: TokenRows) -> None:
        everything = counted(len(rows.scope), "token")
        self.count.setText(everything if rows.matches is None else f"{len(rows):,} of {everything}")
        self.table.empty_text = "No token passes these filters." if len(rows.scope) else ""

    def _show_place(self) -> None:
        session, sorting = self._session, self._state.sorting
        place = session.place
        filters = {each.column: each for each in place.filters}
        for name, box in self.header.boxes.items():
            box.show_filter(filters.get(name))
        chips = [(f"in {place.scope.label}", partial(session.set_scope, Scope()))][
            : bool(place.scope)
        ]
        for each in place.filters:
            others = tuple(other for other in place.filters if other is not each)
            chips.append((str(each), partial(session.set_filters, others)))
        if sorting:
            chips.append((f"sorted by {sorting.column}", partial(self._state.sort, None)))
        self.chips.show_chips(chips)
        self.header.show_sorted((sorting.column, sorting.descending) if sorting else None)

    def _explain(self, error: PostilError | None) -> None:
        column = error.filter_column if isinstance(error, FilterError) else None
        self.problem.setText(str(error or ""))
        for name, box in self.header.boxes.items():
            mark_invalid(box, name == column)

    def _choose(self, row: int, by_key: bool) -> None:
        if rows := self._state.current:
            position = int(rows.positions(np.array([row]))[0])
            self._session.select(position, position + 1, self, step=self if by_key else None)

    def _follow(self, origin: object, column: int | None = None, was_at: int | None = None) -> None:
        """`was_at` is the current row before an edit, which may have taken it out of the filter."""
        rows, selection = self._state.current, self._session.selection
        if not rows or selection is None:
            return
        start, end = self._followed = selection
        if origin is self:
            return

        def show(found: int | None) -> None:
            if rows is not self._state.current:
                return
            if found is None and was_at is not None and rows.matches is not None:
                following = int(rows.matches.searchsorted(np.array(start, rows.matches.dtype)))
                self.table.stand_before(following if rows.ordered is None else was_at, column)
            else:
                self.table.show_row(found if end > start else None, column)
                if found is not None and end == start and rows.ordered is None:
                    self.table.scroll_to(found)

        if rows.ordered is None:
            show(rows.row_of(start))
        else:
            self._session.tasks.read(self, lambda _: rows.row_of(start), show)

    def _offer_columns(self, point: QPoint) -> None:
        self.columns_menu.popup(self.header.mapToGlobal(point))

    def _list_columns(self) -> None:
        self.columns_menu.clear()
        for heading in self.table.rows.headings:
            action = self.columns_menu.addAction(menu_text(heading.title))
            action.setCheckable(True)
            action.setChecked(heading.name not in self._hidden)
            action.setEnabled(heading.name != "word")
            action.triggered.connect(partial(self._toggle_column, heading.name))

        if (snapshot := self._session.snapshot) and {"head", "feats", "misc"} & set(
            snapshot.attributes
        ):
            more = self.columns_menu.addMenu("Features and heads")
            self._session.tasks.read(
                "columns",
                lambda _: cells.derived_names(snapshot),
                partial(self._list_derived, more),
            )

    def _list_derived(self, menu: QMenu, names: list[str]) -> None:
        for name in names:
            action = menu.addAction(menu_text(name), partial(self.toggle_derived, name))
            action.setCheckable(True)
            action.setChecked(name in self._derived)

    def toggle_derived(self, name: str) -> None:
        self._derived = [n for n in self._derived if n != name] + [name] * (
            name not in self._derived
        )
        self._show_rows()

    def _toggle_column(self, name: str, _checked: bool = False) -> None:
        self._hidden ^= {name}
        self._settings.put("hidden columns", sorted(self._hidden))
        self._hide_columns()

    def _hide_columns(self) -> None:
        for column, heading in enumerate(self.table.rows.headings):
            self.table.setColumnHidden(column, heading.name in self._hidden - {"word"})
        self.header.place_boxes()
