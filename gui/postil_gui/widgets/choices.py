"""Ways to choose: a drop-down list, a row of switches, and ticks in a menu."""

from collections.abc import Callable, Iterable, Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QButtonGroup, QComboBox, QMenu, QWidget

from postil_gui.widgets.basics import switch

# Values that are shown as they are, or the text to show for each.
type Offers = Iterable[str] | Mapping[str, str]

FITTED = QComboBox.SizeAdjustPolicy.AdjustToContents
NARROW = QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon


class Choice(QComboBox):
    """`currentData` is the chosen value. `rows` are how many it shows when it drops."""

    def __init__(self, name: str, offers: Offers = (), rows: int = 10) -> None:
        super().__init__(maxVisibleItems=rows)
        self.setAccessibleName(name)
        self.offer(offers)

    def offer(self, offers: Offers, chosen: str | None = None) -> None:
        """The choice stays as it is, unless another is given or it is no longer on offer."""
        chosen = self.currentData() if chosen is None else chosen
        self.clear()
        for value in offers:
            self.addItem(offers[value] if isinstance(offers, Mapping) else value, value)
        self.setCurrentIndex(max(self.findData(chosen), 0))


def tag_offers(tags: list[str]) -> dict[str, str]:
    return {"": "any tag"} | {tag: tag for tag in tags if tag}


def switches(parent: QWidget, titles: Iterable[str]) -> QButtonGroup:
    """They are numbered from 0, and one is on: at first the first."""
    group = QButtonGroup(parent)
    for number, title in enumerate(titles):
        group.addButton(switch(title, lambda: None), number)
    group.button(0).setChecked(True)
    return group


def add_tick(menu: QMenu, text: str, is_on: bool, chosen: Callable[[], object]) -> QAction:
    action = menu.addAction(text, chosen)
    action.setCheckable(True)
    action.setChecked(is_on)
    return action
