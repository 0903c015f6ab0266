"""The forms in which one token, or many after a preview, are corrected."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from postil.arrays import Ints
from postil.editing.rules.applying import contraction_at
from postil.editing.states import CONTRACTION
from postil.query.completion import common_values
from postil.query.engine.catalogue import Catalogue
from postil.storage.snapshot import Snapshot
from postil.text.tagsets import UNIVERSAL
from postil.wording import counted, quoted
from postil_gui.review.context import ContextCells, in_context
from postil_gui.tasks import Tasks
from postil_gui.widgets.basics import label, named, row, stack
from postil_gui.widgets.paged_model import Heading
from postil_gui.widgets.virtual_table import VirtualTable

Apply = Callable[[Ints, dict[str, str]], object]

_CLOSED_SET = 500
_TAG_SETS = {"pos", "xpos", "deprel"}
_HEADINGS = [
    Heading("tick", ""),
    Heading("place", "document"),
    Heading("old", "now"),
    Heading("context", "token"),
]


@dataclass(frozen=True)
class Correction:
    """`values` are the first token's. `offers` are the values to complete to, for tag sets."""

    snapshot: Snapshot
    positions: Ints
    values: dict[str, str]
    offers: dict[str, list[str]]
    context: str


def prepare_correction(snapshot: Snapshot, positions: Ints) -> Correction:
    offers = {
        name: [
            value for value, _ in common_values(Catalogue.of(snapshot).field(name), "", _CLOSED_SET)
        ]
        for name in snapshot.attributes
        if len(snapshot.lexicons[name]) <= _CLOSED_SET and name not in ("word", "lemma", "head")
    }
    if set(offers.get("pos", "?")) <= UNIVERSAL.keys():
        offers["pos"] += [tag for tag in UNIVERSAL if tag not in offers["pos"] and tag != "CONJ"]
    values = {name: "".join(snapshot.texts(name, positions[:1])) for name in snapshot.attributes}
    if len(positions) == 1 and (written := contraction_at(snapshot, int(positions[0]))):
        values.setdefault(CONTRACTION, written)
    context = "".join(
        f"{address}:  {words}" for address, words in in_context(snapshot, positions[:1])
    )
    return Correction(snapshot, positions, values, offers, context)


class ValueBox(QLineEdit):
    """Completes in place, so that `n`, Enter is enough for NOUN."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._offers: list[str] = []

    def offer(self, values: list[str]) -> None:
        self._offers = values
        completer = QCompleter(values, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
        self.setCompleter(completer)
        self.setToolTip("Up and Down go through the corpus's values" if values else "")

    def value(self) -> str:
        """In the tag set's own case."""
        typed = self.text()
        alike = [offer for offer in self._offers if offer.lower() == typed.lower()]
        return typed if typed in alike or not alike else alike[0]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self._offers:
            at = self._offers.index(self.value()) if self.value() in self._offers else -1
            self.setText(
                self._offers[
                    (at + (1 if event.key() == Qt.Key.Key_Down else -1)) % len(self._offers)
                ]
            )
            self.selectAll()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            # The box would spend this key on taking the completion, and the dialog would stay.
            event.ignore()
        else:
            super().keyPressEvent(event)


class _Form(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.warning = label(style="error", wrap=True)
        self.warning.setVisible(False)
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        self._correct = self._buttons.addButton("Correct", QDialogButtonBox.ButtonRole.AcceptRole)
        self._correct.setDefault(True)
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)

    def warn(self, text: str) -> None:
        self.warning.setText(text)
        self.warning.setVisible(bool(text))

    def _is_meant(self, correction: Correction, values: dict[str, str]) -> bool:
        """A tag from outside the tag set is more often a slip, so it must be entered twice."""
        for name in sorted(values.keys() & _TAG_SETS):
            if values[name] not in ["", *(correction.offers.get(name) or [values[name]])]:
                text = (
                    f"No token has the {name} {quoted(values[name])}. Press Enter again to use it."
                )
                if self.warning.text() != text:
                    self.warn(text)
                    return False
                break
        return True


class TokenDialog(_Form):
    # The user wants this attribute, and perhaps this value, for every use of the word.
    widened = Signal(str, str)

    def __init__(self, parent: QWidget, correction: Correction, first: str, apply: Apply) -> None:
        super().__init__(parent, "Correct")
        self._correction, self._apply, self._first = correction, apply, first
        form = QFormLayout(fields := QWidget())
        form.setContentsMargins(0, 0, 0, 0)
        self.boxes = {}
        # A screen holds about this many; the one that was asked for is always among them.
        for name in dict.fromkeys([*list(correction.values)[:14], first]):
            self.boxes[name] = box = ValueBox(name)
            box.setText(correction.values[name])
            box.offer(correction.offers.get(name, []))
            form.addRow(label(name), box)
        buttons = self._buttons
        every = buttons.addButton("&Every use of this word…", QDialogButtonBox.ButtonRole.ResetRole)
        every.setAutoDefault(False)
        every.clicked.connect(self._widen)
        stack(
            self,
            label(correction.context, "muted", True),
            fields,
            self.warning,
            buttons,
            margin=14,
            spacing=10,
        )
        self.setMinimumWidth(460)
        self.boxes[first].setFocus()
        self.boxes[first].selectAll()

    def accept(self) -> None:
        if self._is_meant(self._correction, changed := self._changes()):
            super().accept()
            if changed:
                self._apply(self._correction.positions, changed)

    def _changes(self) -> dict[str, str]:
        old = self._correction.values
        return {name: box.value() for name, box in self.boxes.items() if box.text() != old[name]}

    def _widen(self) -> None:
        changed = self._changes()
        name = self._first if self._first in changed else next(iter(changed), self._first)
        self.reject()
        self.widened.emit(name, self.boxes[name].value())


class _TickTable(VirtualTable):
    def __init__(self, tasks: Tasks, flip: Callable[[list[range]], object]) -> None:
        super().__init__(tasks, "The tokens to correct")
        self._flip = flip
        self.set_cells(ContextCells(self.rows, self))
        self.clicked.connect(lambda index: None if index.column() else flip(self.selected_ranges()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._flip(self.selected_ranges())
        else:
            super().keyPressEvent(event)


@dataclass(frozen=True, slots=True)
class _Tick:
    ticks: Any
    row: int

    def __str__(self) -> str:
        return "☑" if self.ticks[self.row] else "☐"


class BulkDialog(_Form):
    def __init__(
        self, parent: QWidget, tasks: Tasks, correction: Correction, first: str, apply: Apply
    ) -> None:
        super().__init__(parent, "Correct many tokens")
        self._correction, self._apply = correction, apply
        self._ticks = np.ones(len(correction.positions), bool)
        self.attribute = named(QComboBox(), "Attribute")
        self.attribute.addItems(list(correction.values))
        self.attribute.setCurrentText(first)
        self.box = ValueBox("New value")
        self.table = _TickTable(tasks, self._flip)
        top = row(label("Set"), self.attribute, label("to"), self.box, margins=(0, 0, 0, 0))
        hint = label("Click a box, or press Space, to leave a line as it is.", "muted")
        stack(
            self,
            top,
            self.warning,
            self.table,
            row(hint, None, self._buttons, margins=(0, 0, 0, 0)),
            margin=14,
            spacing=10,
        )
        self.resize(860, 520)
        self.attribute.currentTextChanged.connect(self._show)
        self.box.textChanged.connect(lambda: self._flip([]))
        self._show(first)
        self.box.setFocus()

    def accept(self) -> None:
        values = {self.attribute.currentText(): self.box.value()}
        if self._correct.isEnabled() and self._is_meant(self._correction, values):
            super().accept()
            self._apply(self._correction.positions[self._ticks], values)

    def _show(self, attribute: str) -> None:
        snapshot, positions = self._correction.snapshot, self._correction.positions

        def load(first: int, last: int) -> Sequence[Sequence[Any]]:
            at = positions[first:last]
            lines = zip(
                range(first, last),
                snapshot.texts(attribute, at),
                in_context(snapshot, at),
                strict=True,
            )
            return [
                (_Tick(self._ticks, n), address, old, words) for n, old, (address, words) in lines
            ]

        self.box.offer(self._correction.offers.get(attribute, []))
        self.table.rows.show_rows(_HEADINGS, len(positions), load)
        for column, width in enumerate((40, 150, 110)):
            self.table.setColumnWidth(column, width)
        self._flip([])

    def _flip(self, ranges: list[range]) -> None:
        wanted = not all(self._ticks[part.start : part.stop].all() for part in ranges)
        for part in ranges:
            self._ticks[part.start : part.stop] = wanted
        count = int(np.count_nonzero(self._ticks))
        self._correct.setText(f"Correct {counted(count, 'token')}")
        # Enter on an empty box must not blank a whole column.
        self._correct.setEnabled(bool(count and self.box.text()))
        self.table.viewport().update()
