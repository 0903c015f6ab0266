"""The grid's header, with a filter box under each heading."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QWidget

from postil_gui.grid.filter_box import FilterBox
from postil_gui.widgets.in_engine import Heading
from postil_gui.widgets.table_parts import Header


class FilterHeader(Header):
    box_made = Signal(object)

    def __init__(self) -> None:
        self.boxes: dict[str, FilterBox] = {}
        super().__init__()
        self.sectionResized.connect(self.place_boxes)

    def make_boxes(self, headings: list[Heading], before: QWidget) -> None:
        """`before` is the widget that Tab reaches them from."""
        for box in self.boxes.values():
            box.hide()
            box.deleteLater()
        self.boxes = {heading.name: FilterBox(heading, self.viewport()) for heading in headings}
        for box in self.boxes.values():
            self.box_made.emit(box)
            QWidget.setTabOrder(before, box)
            before = box
        self.place_boxes()

    def place_boxes(self) -> None:
        top = self.title_height() - 2
        for section, box in enumerate(self.boxes.values()):
            left, width = self.sectionViewportPosition(section), self.sectionSize(section)
            box.setGeometry(left + 3, top, min(width - 6, 260), self.height() - top - 5)
            box.setVisible(not self.isSectionHidden(section))

    def sizeHint(self) -> QSize:
        return QSize(0, self.title_height() + self.fontMetrics().height() + 12)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.place_boxes()
