"""The review pane: the queue, the notes and the history."""

from typing import Any

import polars as pl
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QComboBox, QStackedWidget, QWidget

from postil.editing.history import changes, edits
from postil.editing.notes import note_table
from postil.progress import Progress
from postil.wording import counted
from postil_gui.keys import spelled
from postil_gui.review.commands import EditCommands
from postil_gui.review.desk import Desk
from postil_gui.state.session import Session
from postil_gui.widgets.basics import button, named, row, stack, switch
from postil_gui.widgets.frame_table import FrameTable

_QUEUE, _NOTES, _HISTORY = range(3)


class ReviewPane(QWidget):
    def __init__(self, session: Session, edits: EditCommands) -> None:
        super().__init__()
        self._session = session
        self._change: int | None = None
        self.desk = Desk(session, edits)
        self.queue = queue = self.desk.queue
        self.table = FrameTable(session.tasks, "Notes and history")
        self.table.header.setStretchLastSection(True)
        self.views = QStackedWidget()
        self.views.addWidget(self.desk)
        self.views.addWidget(self.table)
        self.view_buttons = QButtonGroup(self)
        for number, name in enumerate(("Queue", "Notes", "History")):
            self.view_buttons.addButton(switch(name, lambda: None), number)
        self.view_buttons.button(0).setChecked(True)
        self.kinds = named(QComboBox(), "Kind of finding")
        self.kinds.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._again = button("Check again", queue.backlog.check)
        top = row(
            *self.view_buttons.buttons(),
            None,
            self.kinds,
            self._again,
            button("Export as CSV or xlsx", self.export, "export"),
            margins=(6, 4, 8, 4),
        )
        stack(self, top, self.views)
        self.setFocusProxy(queue)

        self.view_buttons.idClicked.connect(self._turn)
        self.kinds.activated.connect(self._choose_kind)
        self.table.opened.connect(self._open)
        queue.backlog.changed.connect(self._list_kinds)
        session.snapshot_changed.connect(self._refresh)
        session.scope_changed.connect(self._refresh)

    def export(self) -> None:
        snapshot, view = self._session.snapshot, self.view_buttons.checkedId()
        if snapshot is None:
            return
        if view == _NOTES:
            self.table.export(snapshot, "notes")
        elif view == _HISTORY:
            self.table.export(snapshot, "history", lambda: edits.table(snapshot))
        elif listing := self.queue.listing:
            self.table.export(snapshot, "findings", lambda: listing.table.drop("id"))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _turn(self) -> None:
        self._change = None
        self._refresh()
        self.setFocus()

    def _choose_kind(self) -> None:
        self.queue.backlog.show_kind(self.kinds.currentData())
        self.queue.setFocus()

    def _refresh(self) -> None:
        snapshot, view, change = self._session.snapshot, self.view_buttons.checkedId(), self._change
        if snapshot is None or not self.isVisible():
            return
        self.views.setCurrentIndex(min(view, 1))
        self.setFocusProxy(self.table if view else self.queue)
        for widget in (self.kinds, self._again):
            widget.setVisible(view == _QUEUE)
        if view == _QUEUE:
            self.queue.backlog.refresh()
            return

        def work(_: Progress) -> pl.DataFrame:
            if view == _NOTES:
                return note_table(snapshot)
            if change is not None:
                return edits.table(snapshot, change).select(
                    "action", "document", "sid", "tid", "word", "attribute", "old", "new"
                )
            state = pl.when("undone").then(pl.lit("undone")).otherwise(pl.lit(""))
            time = pl.col("time").str.slice(0, 16).str.replace("T", " ")
            return (
                changes.table(snapshot)
                .reverse()
                .select(
                    "change",
                    "description",
                    state.alias("state"),
                    "author",
                    time.alias("time (UTC)"),
                )
            )

        self.table.empty_text = (
            f"No notes yet. {spelled('note')} puts one on the selected word.",
            "Nothing has been changed yet.",
        )[view - 1]
        self._session.tasks.read(self, work, self.table.show_frame)

    def _open(self, cells: dict[str, Any]) -> None:
        if "position" in cells:
            self._session.select(cells["position"], cells["position"] + 1)
        elif "change" in cells:
            self._change = cells["change"]
            self._refresh()

    def _list_kinds(self) -> None:
        backlog = self.queue.backlog
        counts = backlog.listing.counts if backlog.listing else {}
        self.kinds.clear()
        self.kinds.addItem(f"All: {counted(sum(counts.values()), 'finding')}", "")
        for kind in dict.fromkeys(filter(None, [*counts, backlog.kind])):
            self.kinds.addItem(f"{kind.capitalize()}: {counts.get(kind, 0):,}", kind)
        self.kinds.setCurrentIndex(self.kinds.findData(backlog.kind))
