"""The small forms that sort, narrow and sample a concordance."""

from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QSpinBox, QWidget

from postil.search import Near, Sample, Sort, Step, sort_of
from postil_gui.state.search import SearchState
from postil_gui.widgets.basics import label, named, row, stack
from postil_gui.widgets.popup import Popup

_PLACES = [*(f"L{n}" for n in range(5, 0, -1)), "hit", *(f"R{n}" for n in range(1, 6))]
_FLAT = (0, 0, 0, 0)


class StepForm(Popup):
    def __init__(self, anchor: QWidget, state: SearchState) -> None:
        super().__init__(anchor)
        self._state = state

    def lay_out(self, verb: str, *lines: QWidget) -> None:
        self.apply = QPushButton(verb, default=True)
        self.apply.clicked.connect(self.accept)
        stack(self, *lines, row(None, self.apply, margins=_FLAT), margin=12, spacing=8)

    def step(self) -> Step | None:
        raise NotImplementedError

    def accept(self) -> None:
        if step := self.step():
            self._state.add(step)
        self.close()


class SortForm(StepForm):
    def __init__(
        self, anchor: QWidget, state: SearchState, attributes: list[str], metadata: list[str]
    ) -> None:
        super().__init__(anchor, state)
        present = sort.keys if (sort := sort_of(state.steps)) else ("R1", "R2", "R3")
        self.levels: list[tuple[QComboBox, QComboBox]] = []
        lines = []
        for level, lead in enumerate(("Sort by", "then by", "then by")):
            place = named(QComboBox(maxVisibleItems=24), f"Sort place {level + 1}")
            place.addItems(["—", *_PLACES, *metadata])
            attribute = named(QComboBox(), f"Sort attribute {level + 1}")
            attribute.addItems(attributes)
            place.currentTextChanged.connect(
                lambda text, a=attribute: a.setEnabled(text in _PLACES)
            )
            key = present[level] if level < len(present) else "—"
            name, _, field = key.partition(":")
            place.setCurrentText(name if name in _PLACES else key)
            attribute.setCurrentText(field)
            self.levels.append((place, attribute))
            lines.append(row(label(lead), None, place, attribute, margins=_FLAT))
        note = label("L1 is the word just before the hit, R1 just after.", "muted")
        self.lay_out("Sort", *lines, note)

    def step(self) -> Step | None:
        chosen = [(p.currentText(), a.currentText()) for p, a in self.levels if p.currentIndex()]
        keys = [f"{place}:{field}" if place in _PLACES else place for place, field in chosen]
        return Sort(tuple(keys)) if keys else None


class NarrowForm(StepForm):
    def __init__(self, anchor: QWidget, state: SearchState) -> None:
        super().__init__(anchor, state)
        self.text = named(QLineEdit(placeholderText="a word, a phrase or a query"), "Word")
        self.text.setMinimumWidth(
            self.fontMetrics().horizontalAdvance(self.text.placeholderText()) + 24
        )
        self.presence = named(QComboBox(), "With or without")
        self.presence.addItems(["with", "without"])
        self.left = named(QSpinBox(value=5, maximum=1000), "Tokens before")
        self.right = named(QSpinBox(value=5, maximum=1000), "Tokens after")
        window = [label("within"), self.left, label("tokens before or"), self.right, label("after")]
        self.lay_out(
            "Narrow",
            row(label("Keep lines"), self.presence, self.text, margins=_FLAT),
            row(*window, margins=_FLAT),
        )

    def drop(self) -> None:
        super().drop()
        self.text.setFocus()

    def step(self) -> Step | None:
        text, left, right = self.text.text(), self.left.value(), self.right.value()
        return Near(text, left, right, self.presence.currentIndex() == 0) if text else None


class SampleForm(StepForm):
    def __init__(self, anchor: QWidget, state: SearchState) -> None:
        super().__init__(anchor, state)
        self.count = named(QSpinBox(minimum=1, maximum=10**8), "Lines to keep")
        self.count.setValue(100)
        self.seed = named(QSpinBox(maximum=10**6), "Seed")
        self.lay_out(
            "Sample",
            row(
                label("Keep"),
                self.count,
                label("random lines, with seed"),
                self.seed,
                margins=_FLAT,
            ),
            label("The lines stay the same while you correct them.", "muted"),
        )

    def step(self) -> Step | None:
        return Sample(self.count.value(), self.seed.value())
