"""The review pane: the queue, the notes and the history."""

from collections.abc import Callable
from typing import Any

import polars as pl
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QComboBox, QStackedWidget, QWidget

from postil.progress import Progress
from postil.review import history
from postil.review.notes import note_table
from postil.wording import counted
from postil_gui.review.queue import Queue
from postil_gui.state.session import Session
from postil_gui.widgets.basics import ElidedLabel, button, named, row, stack, switch
from postil_gui.widgets.frame_table import FrameTable


class ReviewPane(QWidget):
    def __init__(self, session: Session, correct: Callable[[str], object]) -> None:
        super().__init__()
        self._session = session
        self._change: int | None = None
        self.queue = queue = Queue(session)
        self.table = FrameTable(session.tasks, "Notes and history")
        self.views = QStackedWidget()
        self.views.addWidget(queue)
        self.views.addWidget(self.table)
        self.view_buttons = QButtonGroup(self)
        for number, name in enumerate(("Queue", "Notes", "History")):
            self.view_buttons.addButton(switch(name, lambda: None), number)
        self.view_buttons.button(0).setChecked(True)
        self.kinds = named(QComboBox(), "Kind of finding")
        self.kinds.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._again = button("Check again", queue.check)
        self._export = button("Export as CSV or xlsx", self.export, "export")
        self.decisions = {
            "accept": button("Accept (A)", lambda: queue.decide(True, False)),
            "group": button("Accept group (G)", lambda: queue.decide(True, True)),
            "edit": button("Edit (E)", queue.edit_wanted.emit),
            "dismiss": button("Dismiss (D)", lambda: queue.decide(False, False)),
            "dismiss group": button("Dismiss group (X)", lambda: queue.decide(False, True)),
        }
        self.explanation = ElidedLabel()
        self._bottom = QWidget()
        stack(
            self._bottom,
            row(self.explanation, margins=(10, 5, 8, 0)),
            row(*self.decisions.values(), None, margins=(4, 2, 8, 3)),
        )
        top = row(
            *self.view_buttons.buttons(),
            None,
            self.kinds,
            self._again,
            self._export,
            margins=(6, 4, 8, 4),
        )
        stack(self, top, self.views, self._bottom)
        self.setFocusProxy(queue)

        self.view_buttons.idClicked.connect(self._turn)
        self.kinds.activated.connect(self._choose_kind)
        self.table.opened.connect(self._open)
        queue.changed.connect(self._show_finding)
        queue.edit_wanted.connect(lambda: correct((queue.finding or {}).get("attribute", "pos")))
        session.snapshot_changed.connect(self._refresh)
        session.scope_changed.connect(self._refresh)

    def export(self) -> None:
        snapshot, view = self._session.snapshot, self.view_buttons.checkedId()
        if snapshot is None:
            return
        shown = self.queue.shown
        if view == 0 and shown is not None:
            self.table.export(snapshot, "findings", lambda: shown.drop("id"))
        elif view:
            self.table.export(
                snapshot,
                *(("notes", None), ("history", lambda: history.edit_table(snapshot)))[view - 1],
            )

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _turn(self) -> None:
        self._change = None
        self._refresh()
        self.setFocus()

    def _choose_kind(self) -> None:
        self.queue.show_kind(self.kinds.currentData())
        self.queue.setFocus()
        if self.queue.rows.total:
            self.queue.choose_row(0)

    def _refresh(self) -> None:
        snapshot, view, change = self._session.snapshot, self.view_buttons.checkedId(), self._change
        if snapshot is None or not self.isVisible():
            return
        self.views.setCurrentIndex(min(view, 1))
        self.setFocusProxy(self.table if view else self.queue)
        for widget in (self.kinds, self._again, self._bottom):
            widget.setVisible(view == 0)
        if view == 0:
            self.queue.refresh()
            return

        def work(_: Progress) -> pl.DataFrame:
            if view == 1:
                return note_table(snapshot)
            if change is not None:
                return history.edit_table(snapshot, change).select(
                    "action", "document", "sid", "tid", "word", "attribute", "old", "new"
                )
            state = pl.when("undone").then(pl.lit("undone")).otherwise(pl.lit(""))
            time = pl.col("time").str.slice(0, 16).str.replace("T", " ")
            return (
                history.changes(snapshot)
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
            "No notes yet. Ctrl+T puts one on the selected word.",
            "Nothing has been changed yet.",
        )[view - 1]
        self._session.tasks.read(self, work, self.table.show_frame)

    def _open(self, cells: dict[str, Any]) -> None:
        if "position" in cells:
            self._session.select(cells["position"], cells["position"] + 1)
        elif "change" in cells:
            self._change = cells["change"]
            self._refresh()

    def _show_finding(self) -> None:
        queue = self.queue
        finding, group = queue.finding, queue.group()
        for each in self.decisions.values():
            each.setEnabled(finding is not None)
        if finding and group is not None:
            for name in ("accept", "group"):
                self.decisions[name].setEnabled(bool(finding["action"]))
            self.decisions["group"].setText(f"Accept group of {len(group):,} (G)")
            self.explanation.setText(f"{finding['kind'].capitalize()}: {finding['reason']}.")
        else:
            self.decisions["group"].setText("Accept group (G)")
            self.explanation.setText(
                "Nothing is changed until you accept it, and Ctrl+Z takes anything back."
            )
        counts = (
            []
            if queue.open is None
            else queue.open.group_by("kind", maintain_order=True).len().rows()
        )
        self.kinds.clear()
        self.kinds.addItem(f"All: {counted(sum(n for _, n in counts), 'finding')}", "")
        for kind, count in (
            counts if not queue.kind or queue.kind in dict(counts) else [*counts, (queue.kind, 0)]
        ):
            self.kinds.addItem(f"{kind.capitalize()}: {count:,}", kind)
        self.kinds.setCurrentIndex(self.kinds.findData(queue.kind))
