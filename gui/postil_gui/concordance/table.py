"""The table of concordance lines."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent

from postil_gui.concordance import lines
from postil_gui.state.search import Result
from postil_gui.tasks import Tasks
from postil_gui.theme import scaled
from postil_gui.widgets.paged_model import PAGE_ROWS
from postil_gui.widgets.virtual_table import VirtualTable


class LineTable(VirtualTable):
    def __init__(self, tasks: Tasks) -> None:
        self._hit_width = 100
        super().__init__(tasks, "Concordance")
        self.set_cells(lines.LineCells(self.rows, self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.result: Result | None = None

    def show_result(
        self, result: Result | None, sentences: bool, tags: bool, keep_place: bool
    ) -> None:
        if result is None:
            self._tasks.drop(self)
            self.result = None
            self.rows.show_rows([], 0, None)
            return
        load = lines.loader(result, sentences, tags and not sentences)
        top, current = (self.top_row, self.current_row) if keep_place else (0, None)
        total = len(result.hits)

        def show(first: list[list[object]]) -> None:
            self.result = result
            direction = Qt.LayoutDirection
            mirrored = lines.reads_right_to_left(first)
            self.setLayoutDirection(direction.RightToLeft if mirrored else direction.LeftToRight)
            self.set_row_lines(3 if sentences else 1.7 if tags else 1)
            headings = lines.SENTENCES if sentences else lines.ALIGNED
            self.rows.show_rows(headings, total, load, first)
            if first and not sentences:
                self._measure([row[2] for row in first])
            self._share_width()
            self.updateGeometries()
            self.scroll_to(top)
            if current is not None and total:
                # A hit that was corrected may have gone, and the next key is for the one in view.
                has_focus = self.window().focusWidget() is self
                (self.choose_row if has_focus else self.show_row)(min(current, total - 1))

        self._tasks.glance(
            self, lambda: [list(row) for row in load(0, min(total, PAGE_ROWS))], show
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _measure(self, hits: list[object]) -> None:
        advance = QFontMetrics(scaled(self.font(), 1, bold=True)).horizontalAdvance
        self._hit_width = 0
        for hit in hits:
            assert isinstance(hit, lines.Words)
            pairs = zip(hit.words, hit.tags or hit.words, strict=False)
            width = sum(max(advance(word), advance(tag)) + 6 for word, tag in pairs)
            self._hit_width = max(self._hit_width, width + 10)

    def _share_width(self) -> None:
        width = self.viewport().width()
        place = min(self.fontMetrics().averageCharWidth() * 22, width // 5)
        hit = min(self._hit_width, (width - place) // 2)
        widths = [place, (width - place - hit) // 2, hit]
        for column, each in enumerate(widths[: self.rows.columnCount() - 1]):
            self.setColumnWidth(column, each)
