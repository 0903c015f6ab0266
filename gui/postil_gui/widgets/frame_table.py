"""A table of results, such as counts: virtual, sortable and filterable."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
lazy import polars as pl

from postil.progress import Progress
from postil.storage.snapshot import Snapshot
from postil_gui.tasks import Tasks
from postil_gui.widgets.dialogs import TABLE_KINDS, ask_save_path
from postil_gui.widgets.paged_model import Heading
from postil_gui.widgets.virtual_table import VirtualTable
lazy from postil.exporting.exporter import export_table


@dataclass(frozen=True, slots=True)
class Number:
    """Shown rounded, and copied exactly."""

    value: float

    def __str__(self) -> str:
        return f"{self.value:,}" if isinstance(self.value, int) else f"{self.value:z,.2f}"


class FrameTable(VirtualTable):
    # The row that was clicked or entered, as a dict.
    opened = Signal(object)
    shown_changed = Signal()

    def __init__(self, tasks: Tasks, name: str) -> None:
        super().__init__(tasks, name)
        self.frame: pl.DataFrame | None = None
        self.shown: pl.DataFrame | None = None
        self._headings: list[Heading] = []
        self._wanted = ""
        self.header.setStretchLastSection(False)
        self.header.sectionClicked.connect(self.sort_by)
        self.row_activated.connect(self._open)
        self.clicked.connect(lambda index: self._open(self.rows.offset + index.row()))

    def show_frame(
        self, frame: pl.DataFrame | None, titles: Mapping[str, tuple[str, str]] | None = None
    ) -> None:
        """`titles` gives some columns a title and an explanation."""
        self._tasks.drop(self)
        self.frame = frame
        self._headings = []
        for name, dtype in frame.schema.items() if frame is not None else ():
            if dtype.is_nested():
                continue
            title, explanation = (titles or {}).get(name, (name, ""))
            self._headings.append(Heading(name, title, dtype.is_numeric(), explanation))
        self.header.show_sorted(None)
        if self._wanted and frame is not None:
            # The old rows must not be taken for the new frame's while it is filtered.
            self._show(frame.clear())
            self._arrange()
        else:
            self._show(frame)

    def keep_containing(self, text: str) -> None:
        self._wanted = text
        self._arrange()

    def sort_by(self, column: int | None = None) -> None:
        column = max(self.currentIndex().column(), 0) if column is None else column
        for heading in self._headings[column : column + 1]:
            again = self.header.sorted == (heading.name, heading.numeric)
            self.header.show_sorted((heading.name, heading.numeric != again))
            self._arrange()

    def export(
        self, snapshot: Snapshot, name: str, make: Callable[[], pl.DataFrame] | None = None
    ) -> None:
        """Every row, in the order shown; or whatever `make` gives."""
        shown = self.shown

        def write(path: Path) -> None:
            def work(_: Progress) -> None:
                if (frame := make() if make else shown) is not None:
                    export_table(snapshot, [frame], len(frame), path)

            self._tasks.export(work, path)

        ask_save_path(self, "Export table", name, TABLE_KINDS, write)

    def _arrange(self) -> None:
        frame, wanted, order = self.frame, self._wanted, self.header.sorted
        if frame is None:
            return

        def work(_: Progress) -> pl.DataFrame:
            table = frame
            if wanted:
                found = pl.col(pl.String).str.contains(f"(?i){pl.escape_regex(wanted)}")
                table = table.filter(pl.any_horizontal(pl.lit(False), found))
            if order:
                key = table[order[0]]
                key = key.str.to_lowercase() if key.dtype == pl.String else key
                table = table.sort(key, descending=order[1], maintain_order=True, nulls_last=True)
            return table

        self._tasks.read(self, work, self._show, label="Sorting")

    def _show(self, table: pl.DataFrame | None) -> None:
        names = [heading.name for heading in self._headings]

        def load(first: int, last: int) -> Sequence[Sequence[Any]]:
            rows = table.slice(first, last - first)[:, names].rows() if table is not None else []
            return [
                [c or "" if isinstance(c, str | None) else Number(c) for c in row] for row in rows
            ]

        self.shown = table
        self.rows.show_rows(self._headings, 0 if table is None else len(table), load)
        first = load(0, 40)
        metrics = self.fontMetrics()
        for column, heading in enumerate(self._headings):
            texts = [heading.title + " ↓", *(str(row[column])[:60] for row in first)]
            least = 56 if heading.numeric else 110
            self.setColumnWidth(
                column, max(least, *(metrics.horizontalAdvance(t) + 22 for t in texts))
            )
        self.shown_changed.emit()

    def _open(self, row: int) -> None:
        if self.shown is not None and row < len(self.shown):
            self.opened.emit(self.shown.row(row, named=True))
