"""The queue of likely mistakes, with like beside like, worked through by single keys."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QResizeEvent

from postil.corpus import Corpus
from postil.errors import PostilError, StaleError
from postil.progress import Progress
from postil.review import history
from postil.review.findings import find, still_open
from postil.review.structure import SPLIT_TOKEN
from postil.storage.snapshot import Snapshot
from postil_gui.review.context import ContextCells, in_context, present_values
from postil_gui.state.session import Session
from postil_gui.widgets.paged_model import Heading
from postil_gui.widgets.virtual_table import VirtualTable

_HEADINGS = [
    Heading("place", "document"),
    Heading("context", "token"),
    Heading("present", "now"),
    Heading("suggestion", "suggestion"),
    Heading("reason", "why"),
]


def _last_change(snapshot: Snapshot) -> int:
    standing = history.changes(snapshot).filter(~pl.col("undone"))["change"]
    return int(standing.to_numpy().max(initial=0))


class Queue(VirtualTable):
    """The corpus is checked once. Then the findings are only sifted, so they keep their order."""

    changed = Signal()
    edit_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session.tasks, "Likely mistakes")
        self._session = session
        self.set_cells(ContextCells(self.rows, self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.kind = ""
        self.open: pl.DataFrame | None = None
        self.shown: pl.DataFrame | None = None
        self._found: pl.DataFrame | None = None
        self._checked: tuple[object, ...] = ()
        self._snapshot: Snapshot | None = None
        self._checked_after = 0
        self._writing = False
        self._typed_ahead: deque[QKeyEvent] = deque()
        self._resume_at: int | None = None
        self.row_chosen.connect(self._choose)
        self.row_activated.connect(self.edit_wanted)
        # What was typed after E was meant for the form.
        self.edit_wanted.connect(self._typed_ahead.clear)

    @property
    def finding(self) -> dict[str, Any] | None:
        row = self.current_row
        return None if self.shown is None or row is None else self.shown.row(row, named=True)

    @property
    def _is_behind(self) -> bool:
        """Whether the rows in view are about to change."""
        return self._writing or self._snapshot is not self._session.snapshot

    def check(self) -> None:
        snapshot, scope = self._session.snapshot, self._session.place.scope
        if snapshot is None:
            return
        if self._checked[:2] != (self._session.current, scope):
            self._resume_at = None
        elif self.current_row is not None:
            self._resume_at = self.current_row
        self._typed_ahead.clear()
        self._session.tasks.drop(self)
        self._found, self._checked = None, (self._session.current, scope, len(snapshot))
        self.empty_text = "Checking…"
        self._show(snapshot, None)

        def work(progress: Progress) -> tuple[pl.DataFrame, int]:
            found = find(
                snapshot, scope.spans(snapshot) if scope else None, progress
            ).with_row_index("id")
            return found.sort(pl.col("id").min().over("kind", "group"), "id"), _last_change(
                snapshot
            )

        def keep(outcome: tuple[pl.DataFrame, int]) -> None:
            self._found, self._checked_after = outcome
            self.refresh()

        def fail(error: PostilError) -> None:
            self.empty_text = f"{error} Choose Check again to start over."
            self.viewport().update()

        self._session.tasks.read("check", work, keep, fail, "Checking")

    def refresh(self) -> None:
        snapshot, found = self._session.snapshot, self._found
        if snapshot is None or self._writing:
            return
        if self._checked != (self._session.current, self._session.place.scope, len(snapshot)):
            self.check()
        elif found is not None:
            self._sift(snapshot, found)
        elif not any(task.label == "Checking" for task in self._session.tasks.visible()):
            self.check()

    def show_kind(self, kind: str) -> None:
        self.kind = kind
        self.show_row(None)
        self.scroll_to(0)
        if self._snapshot is not None:
            self._show(self._snapshot, self.open)

    def group(self) -> pl.DataFrame | None:
        if self.shown is None or (finding := self.finding) is None:
            return None
        return self.shown.filter(kind=finding["kind"], group=finding["group"])

    def decide(self, accept: bool, whole_group: bool) -> None:
        if self.shown is None or self._is_behind or not (ranges := self.selected_ranges()):
            return
        chosen = (
            self.group()
            if whole_group
            else pl.concat(self.shown[part.start : part.stop] for part in ranges)
        )
        chosen = chosen.filter(pl.col("action") != "") if accept and chosen is not None else chosen
        if chosen is None or chosen.is_empty():
            self.edit_wanted.emit()
            return
        splits = chosen.filter(pl.lit(accept) & (pl.col("action") == SPLIT_TOKEN)).sort("position")

        def work(corpus: Corpus, _: Progress) -> None:
            try:
                (corpus.accept if accept else corpus.dismiss)(chosen)
            except StaleError:
                raise PostilError(
                    "The corpus has changed since it was checked. Check again."
                ) from None

        def finish(outcome: PostilError | None) -> None:
            self._writing = False
            if outcome is None:
                self._shift(splits)
            else:
                self._typed_ahead.clear()
                self._session.tasks.report(outcome)
            self.refresh()

        self._writing = True
        self._session.write(work, finish, failed=finish)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        actions: dict[str, Callable[[], object]] = {
            "a": lambda: self.decide(True, False),
            "g": lambda: self.decide(True, True),
            "d": lambda: self.decide(False, False),
            "x": lambda: self.decide(False, True),
            "e": self.edit_wanted.emit,
        }
        action = actions.get(event.text().lower())
        if self._is_behind and (action or event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down)):
            # A decision can settle other rows too, so fast keys wait, and do what slow ones would.
            if not event.isAutoRepeat():
                self._typed_ahead.append(
                    QKeyEvent(event.type(), event.key(), event.modifiers(), event.text())
                )
        elif action:
            action()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        by_mouse = event.reason() == Qt.FocusReason.MouseFocusReason
        if self.rows.total and not by_mouse and not self.selected_ranges():
            self.choose_row(self.current_row or 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _sift(self, snapshot: Snapshot, found: pl.DataFrame) -> None:
        checked_after = self._checked_after

        def work(_: Progress) -> pl.DataFrame | None:
            # Undoing what came before the check reopens findings that the check never saw.
            return None if _last_change(snapshot) < checked_after else still_open(snapshot, found)

        self._session.tasks.read(
            self, work, lambda table: self.check() if table is None else self._show(snapshot, table)
        )

    def _share_width(self) -> None:
        for column, share in enumerate((0.14, 0.37, 0.09, 0.19)):
            self.setColumnWidth(column, round(self.viewport().width() * share))

    def _shift(self, splits: pl.DataFrame) -> None:
        """Tokens after a split have moved on."""
        if self._found is None or splits.is_empty():
            return
        added = np.append(
            0, np.cumsum(splits["suggestion"].str.count_matches(" ").to_numpy(), dtype=np.int64)
        )
        starts, places = self._found["position"].to_numpy(), splits["position"].to_numpy()
        ends = starts + self._found["length"].to_numpy()
        starts, ends = (
            starts + added[places.searchsorted(starts)],
            ends + added[places.searchsorted(ends)],
        )
        self._found = self._found.with_columns(position=starts, length=ends - starts)
        self._checked = (*self._checked[:2], int(added[-1]) + self._checked[2])  # type: ignore[operator]

    def _show(self, snapshot: Snapshot, table: pl.DataFrame | None) -> None:
        was, top, row = self.finding, self.top_row, self.current_row
        before, self._snapshot, self.open = self.open, snapshot, table
        if table is not None:
            table = table.filter(kind=self.kind) if self.kind else table
            self.empty_text = (
                "None of this kind is left. Choose another kind above."
                if self.open is not None and len(self.open)
                else "Nothing is left to review here."
            )
            if before is None:
                row = self._resume_at
            elif len(back := table.filter(~pl.col("id").is_in(before["id"].implode()))):
                # Undo has brought these back, and the next key is meant for them.
                was = back.row(0, named=True)
                self._typed_ahead.clear()
        self.shown = table

        def load(first: int, last: int) -> Sequence[Sequence[Any]]:
            assert table is not None
            part = table[first:last]
            lines = in_context(snapshot, part["position"].to_numpy(), part["length"].to_numpy())
            return [
                (*line, present, *texts)
                for line, present, texts in zip(
                    lines,
                    present_values(snapshot, part),
                    part.select("suggestion", "reason").rows(),
                    strict=True,
                )
            ]

        self.rows.show_rows(_HEADINGS, 0 if table is None else len(table), load)
        self._share_width()
        self.updateGeometries()
        self.scroll_to(top)
        if table is not None and len(table) and (row is not None or self.hasFocus()):
            same = table["id"].index_of(was["id"]) if was else None
            self.show_row(min(row or 0, len(table) - 1) if same is None else same)
            if self.hasFocus():
                self._choose(self.current_row or 0, True)
        self.changed.emit()
        while self._typed_ahead and not self._is_behind:
            self.keyPressEvent(self._typed_ahead.popleft())

    def _choose(self, row: int, by_key: bool) -> None:
        if (
            (finding := self.finding)
            and not self._writing
            and len(self._session.snapshot or ()) == self._checked[2]
        ):
            start = finding["position"]
            self._session.select(
                start, start + finding["length"], self, step=self if by_key else None
            )
        self.changed.emit()
