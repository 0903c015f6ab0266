"""The form that picks out part of a corpus, by metadata or by a search, and can save it."""

from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton

from postil.errors import PostilError
from postil.query import scopes
from postil.query.syntax.grammar import quote, spell_name
from postil.wording import shortened
from postil_gui.search.scope import ScopeChoice
from postil_gui.state.session import Session
from postil_gui.widgets.basics import label, named, row, stack
from postil_gui.widgets.popup import Popup


class SubcorpusForm(Popup):
    """Choosing a key and a value writes a condition, which can then be edited."""

    def __init__(self, choice: ScopeChoice, session: Session, values: dict[str, list[str]]) -> None:
        super().__init__(choice)
        self._choice, self._session, self._values = choice, session, values
        self.key = named(QComboBox(), "Metadata")
        self.match = named(QComboBox(), "How it matches")
        self.match.addItems(["is", "contains"])
        self.value = named(
            QComboBox(editable=True, minimumContentsLength=22, maxVisibleItems=20), "Value"
        )
        self.value.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.value.setCompleter(None)  # type: ignore[arg-type]
        self.condition = named(QLineEdit(placeholderText="any document"), "Condition")
        self.unit = named(QComboBox(), "What to keep around a hit")
        self.unit.addItems(["documents", "sentences"])
        self.query = named(QLineEdit(placeholderText="a search, or nothing"), "Search")
        self.name = named(QLineEdit(placeholderText="a name, to keep it in the corpus"), "Name")
        self._problem = label(
            'The condition can be edited, as in year="19.." & genre!="news"', "muted", True
        )
        use = QPushButton("Use", default=True)
        use.clicked.connect(self.accept)
        flat = (0, 0, 0, 0)
        lines = (
            row(label("Documents whose"), self.key, self.match, self.value, margins=flat),
            self.condition,
            self._problem,
            row(label("Only"), self.unit, label("that hold"), self.query, margins=flat),
            row(label("Save as"), self.name, use, margins=flat),
        )
        stack(self, *lines, margin=12, spacing=8)
        self.key.currentTextChanged.connect(self._list_values)
        self.value.currentTextChanged.connect(self._write)
        self.match.currentTextChanged.connect(self._write)
        self.key.addItems(list(values))

    def accept(self) -> None:
        session, snapshot = self._session, self._session.snapshot
        where, query, unit = (
            self.condition.text(),
            self.query.text(),
            ("doc", "s")[self.unit.currentIndex()],
        )
        name = self.name.text().strip() or (f"With {shortened(query)}" if query else "")
        if snapshot is None or not (where or query):
            self.close()
            return
        choice = self._choice

        def use(_: object) -> None:
            self.close()
            if name:
                session.write(
                    lambda corpus, _: corpus.save_subcorpus(name, where, query, unit), saved
                )
            else:
                choice.use(where)

        def saved(_: object) -> None:
            choice.use(name, is_saved=True)
            session.subcorpora_changed.emit()

        def explain(error: PostilError) -> None:
            self._problem.setText(str(error))

        session.tasks.read(
            choice, lambda _: scopes.subcorpus(snapshot, where, query, unit), use, explain
        )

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
