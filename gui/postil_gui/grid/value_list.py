"""A column's values with their counts, to tick."""

from itertools import compress

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTreeWidgetItem

from postil.text.tagsets import meaning
from postil_gui.grid.filter_box import FilterBox
from postil_gui.widgets.basics import label, plain_list, stack
from postil_gui.widgets.in_engine import visible
from postil_gui.widgets.popup import Popup


class ValueList(Popup):
    def __init__(self, box: FilterBox, counts: list[tuple[str, int]], total: int) -> None:
        super().__init__(box)
        self._box = box
        self._values = [value for value, _ in counts]
        self.list = plain_list("Values and their counts")
        self._items: list[QTreeWidgetItem] = []
        is_tag = box.filter.column in ("pos", "xpos")
        for value, count in counts:
            texts = [visible(value) or "(empty)", meaning(value) if is_tag else "", f"{count:,}"]
            self._items.append(item := QTreeWidgetItem(self.list, texts))
            ticked = value in box.filter.values
            item.setCheckState(0, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
            item.setForeground(1, self.palette().placeholderText())
            item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.list.setFixedSize(380, min(max(self.list.sizeHintForRow(0), 1) * len(counts) + 8, 330))
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(1 if is_tag else 0, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(1 - is_tag, 95 if is_tag else 0)
        header.resizeSection(2, 84)
        self.list.itemChanged.connect(self._apply)
        self.exclude = QCheckBox("&Not: leave the ticked values out")
        self.exclude.setChecked(box.filter.negated)
        self.exclude.toggled.connect(lambda negated: box.change(negated=negated))
        layout = stack(self, self.list, self.exclude, margin=8, spacing=6)
        if total > len(counts):
            layout.addWidget(label(f"The {len(counts)} commonest of {total:,} values.", "muted"))

    def _apply(self) -> None:
        ticked = (item.checkState(0) == Qt.CheckState.Checked for item in self._items)
        unlisted = [value for value in self._box.filter.values if value not in self._values]
        self._box.change(text="", values=(*unlisted, *compress(self._values, ticked)))
