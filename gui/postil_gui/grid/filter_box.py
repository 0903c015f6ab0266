"""The box under a column's heading, in which its filter is typed."""

from dataclasses import replace
from functools import cache, partial

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from postil.query.syntax.filters import ColumnFilter, Mode
from postil_gui.keys import native
from postil_gui.theme import icon
from postil_gui.widgets.choices import add_tick
from postil_gui.widgets.in_engine import Heading

_MODES = {
    Mode.EXACT: ("=", "Is &exactly"),
    Mode.CONTAINS: ("≈", "&Contains"),
    Mode.STARTS: ("a…", "&Starts with"),
    Mode.REGEX: (".*", "Matches a &regular expression"),
}
_PLAIN_COLUMNS = ("word", "lemma", "document", "feats", "misc")


class FilterBox(QLineEdit):
    edited = Signal(object)
    list_wanted = Signal()
    left = Signal()

    def __init__(self, heading: Heading, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName(f"Filter {heading.title}")
        self.setToolTip(
            f"Type to filter. Down lists the values; {native('Alt+Down')} sets how they match."
        )
        # Tags and numbers are few and short, so they are matched whole.
        mode = Mode.CONTAINS if heading.name in _PLAIN_COLUMNS else Mode.EXACT
        self.filter = ColumnFilter(heading.name, mode=mode)
        self._mode = self.addAction(QIcon(), QLineEdit.ActionPosition.LeadingPosition)
        self._mode.setToolTip("How the filter matches")
        self._mode.triggered.connect(self._offer_modes)
        if not heading.numeric:
            listing = self.addAction(icon("down"), QLineEdit.ActionPosition.TrailingPosition)
            listing.setToolTip("Choose from the values, with their counts")
            listing.triggered.connect(self.list_wanted)
        self.textEdited.connect(lambda text: self.change(text=text, values=()))
        self._show()

    def show_filter(self, shown: ColumnFilter | None) -> None:
        if shown or self.filter:
            self.filter = shown or replace(self.filter, text="", values=(), negated=False)
            self._show()

    def change(self, **changes: object) -> None:
        self.filter = replace(self.filter, **changes)  # type: ignore[arg-type]
        self._show()
        self.edited.emit(self.filter)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            if event.modifiers() & Qt.KeyboardModifier.AltModifier:
                self._offer_modes()
            else:
                self.list_wanted.emit()
        elif event.key() == Qt.Key.Key_Escape and self.filter:
            self.change(text="", values=(), negated=False)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def _offer_modes(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        for mode, (_, text) in _MODES.items():
            add_tick(menu, text, mode == self.filter.mode, partial(self.change, mode=mode))
        menu.addSeparator()
        for name, text in (("match_case", "&Match case"), ("negated", "&Not: leave these out")):
            is_on = getattr(self.filter, name)
            add_tick(menu, text, is_on, partial(self.change, **{name: not is_on}))
        menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def _show(self) -> None:
        if self.text() != self.filter.text:
            self.setText(self.filter.text)
        mode = Mode.EXACT if self.filter.values else self.filter.mode
        hint = ("not " if self.filter.negated else "") + ("" if mode == Mode.EXACT else mode)
        self.setPlaceholderText(", ".join(self.filter.values)[:100] or hint)
        self._mode.setIcon(_sign("≠" if self.filter.negated else _MODES[mode][0]))


@cache
def _sign(text: str) -> QIcon:
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        font = painter.font()
        font.setPixelSize(60 if len(text) == 1 else 46)
        painter.setFont(font)
        painter.setPen(QColor("#7d8696"))
        painter.drawText(QRect(-20, 0, 104, 60), Qt.AlignmentFlag.AlignCenter, text)
    return QIcon(pixmap)
