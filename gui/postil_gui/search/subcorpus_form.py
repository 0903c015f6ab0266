"""The form that picks out part of a corpus, by metadata or by a search, and can save it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QWidget

from postil.query.scopes import Subcorpus
from postil.query.syntax.form import quote, spell_name
from postil.wording import shortened
from postil_gui.search.in_engine import check_subcorpus, save_subcorpus
from postil_gui.state.session import Session
from postil_gui.widgets.basics import label, line, named, stack
from postil_gui.widgets.choices import NARROW, Choice
from postil_gui.widgets.popup import Popup


class SubcorpusForm(Popup):
    """Choosing a key and a value writes a condition, which can then be edited."""

    def __init__(
        self,
        choice: QWidget,
        session: Session,
        values: dict[str, list[str]],
        chosen: Callable[[str, bool], object],
    ) -> None:
        """`chosen` is given a condition; or a name, and True, once the subcorpus has been saved."""
        super().__init__(choice)
        self._choice, self._session, self._values = choice, session, values
        self._chosen = chosen
        self.key, self.match = Choice("Metadata"), Choice("How it matches", ["is", "contains"])
        self.value = QComboBox(editable=True, minimumContentsLength=22, maxVisibleItems=20)
        named(self.value, "Value").setSizeAdjustPolicy(NARROW)
        self.value.setCompleter(None)  # type: ignore[arg-type]
        self.condition = named(QLineEdit(placeholderText="any document"), "Condition")
        self.unit = Choice("What to keep around a hit", {"doc": "documents", "s": "sentences"})
        self.query = named(QLineEdit(placeholderText="a search, or nothing"), "Search")
        self.name = named(QLineEdit(placeholderText="a name, to keep it in the corpus"), "Name")
        self._problem = label(
            'The condition can be edited, as in year="19.." & genre!="news"', "muted", True
        )
        use = QPushButton("Use", default=True)
        use.clicked.connect(self.accept)
        first = line("Documents whose", self.key, self.match, self.value)
        others = line("Only", self.unit, "that hold", self.query), line("Save as", self.name, use)
        stack(self, first, self.condition, self._problem, *others, margin=12, spacing=8)
        self.key.currentTextChanged.connect(self._list_values)
        self.value.currentTextChanged.connect(self._write)
        self.match.currentTextChanged.connect(self._write)
        self.key.addItems(list(values))

    def accept(self) -> None:
        session, chosen = self._session, self._chosen
        part = Subcorpus(self.condition.text(), self.query.text(), self.unit.currentData())
        name = self.name.text().strip() or (f"With {shortened(part.query)}" if part.query else "")
        if session.revision is None or not (part.where or part.query):
            self.close()
            return

        def use(_: None) -> None:
            self.close()
            if name:
                session.write(partial(save_subcorpus, name, part), lambda _: chosen(name, True))
            else:
                chosen(part.where, False)

        work = partial(check_subcorpus, session.revision, part)
        session.tasks.read(self._choice, work, use, lambda error: self._problem.setText(str(error)))

    def hideEvent(self, event: object) -> None:
        self._session.tasks.drop(self._choice)

    def _list_values(self, key: str) -> None:
        self.value.clear()
        self.value.addItems(self._values[key])

    def _write(self) -> None:
        value = quote(self.value.currentText())
        pattern = f'".*{value[1:-1]}.*"%c' if self.match.currentIndex() else value
        self.condition.setText(
            f"{spell_name(self.key.currentText())}={pattern}" if value != '""' else ""
        )
