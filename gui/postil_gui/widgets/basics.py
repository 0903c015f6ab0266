"""Labels, buttons and rows, made the same way everywhere. Users' text is never read as markup."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from postil_gui.theme import icon

# What is laid out. A text becomes a label, and None a gap that stretches.
type Item = QWidget | str | None


def named[W: QWidget](widget: W, name: str) -> W:
    """With the name that a screen reader gives it."""
    widget.setAccessibleName(name)
    return widget


def own_viewport(area: QAbstractScrollArea) -> None:
    """On first meeting a plain widget that Qt made, PySide loads every widget class it has."""
    area.setViewport(viewport := QWidget(autoFillBackground=True))
    viewport.setBackgroundRole(QPalette.ColorRole.Base)


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setObjectName(style)
    return made


class ElidedLabel(QLabel):
    """One line that gives way, with an ellipsis, instead of widening its pane."""

    def __init__(self, style: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setObjectName(style)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, text)


def plain_list(name: str) -> QTreeWidget:
    """Three columns with no headings."""
    made = named(QTreeWidget(columnCount=3), name)
    made.setHeaderHidden(True)
    made.setRootIsDecorated(False)
    made.setUniformRowHeights(True)
    return made


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so it is always given HTML, escaped."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text[:1000])}</p>" if text else ""


def menu_text(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ").replace("\n", " ")


def button(
    text: str, clicked: Callable[[], object] | None = None, icon_name: str = "", tip: str = ""
) -> QToolButton:
    """With an icon, the text becomes its tooltip."""
    made = named(QToolButton(), text)
    made.setText(text)
    made.setToolTip(tip or (text if icon_name else ""))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon_name:
        made.setIcon(icon(icon_name))
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def switch(text: str, toggled: Callable[[], object], tip: str = "") -> QToolButton:
    made = button(text, tip=tip)
    made.setCheckable(True)
    made.toggled.connect(lambda: toggled())
    return made


def row(*items: Item, margins: tuple[int, int, int, int] = (10, 4, 8, 4)) -> QWidget:
    """Side by side."""
    widget = QWidget()
    _fill(QHBoxLayout(widget), items, margins, 6)
    return widget


def line(*items: Item) -> QWidget:
    """A row with no margins, as in a form."""
    return row(*items, margins=(0, 0, 0, 0))


def stack(parent: QWidget, *items: Item, margin: int = 0, spacing: int = 0) -> QVBoxLayout:
    layout = QVBoxLayout(parent)
    _fill(layout, items, (margin,) * 4, spacing)
    return layout


def _fill(layout: QBoxLayout, items: Iterable[Item], margins: Iterable[int], spacing: int) -> None:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        else:
            layout.addWidget(label(item) if isinstance(item, str) else item)


def mark_invalid(widget: QWidget, invalid: bool) -> None:
    if bool(widget.property("invalid")) != invalid:
        widget.setProperty("invalid", invalid)
        widget.style().polish(widget)
