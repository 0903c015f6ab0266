"""The choice of where to search: everywhere, in the tree's selection, or by metadata."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QPushButton, QWidget

from postil.errors import PostilError
from postil.progress import Progress
from postil.query.spans import Spans
from postil.storage.snapshot import Snapshot
from postil.wording import shortened
from postil_gui.state.session import Session
from postil_gui.widgets.basics import label, named, row, stack
from postil_gui.widgets.popup import Popup

Resolver = Callable[[Snapshot], Spans | None]

_CORPUS, _SELECTION, _ASK = "corpus", "selection", "ask"
_LISTED_VALUES = 500


class ScopeChoice(QComboBox):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(minimumContentsLength=15)
        self.setAccessibleName("Where to search")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._session = session
        self._corpus: object = None
        self._chosen = 0
        self._list()
        self.activated.connect(self._choose)
        session.snapshot_changed.connect(self._follow_corpus)
        session.scope_changed.connect(self._follow_tree)

    def resolver(self) -> Resolver:
        choice, selection = self.currentData(), self._session.place.scope

        def resolve(snapshot: Snapshot) -> Spans | None:
            from postil.query import scopes

            if choice == _SELECTION:
                return selection.spans(snapshot) if selection else None
            return None if choice in (_CORPUS, _ASK) else scopes.resolve(snapshot, choice)

        return resolve

    def use_condition(self, condition: str) -> None:
        if self.findData(condition) < 0:
            self.insertItem(2, f"Where {shortened(condition)}", condition)
        self._choose(self.findData(condition))

    def _list(self) -> None:
        self.clear()
        self.addItem("Whole corpus", _CORPUS)
        self.addItem("Tree's selection", _SELECTION)
        self.addItem("Documents where…", _ASK)
        self._chosen = 0

    def _follow_corpus(self) -> None:
        if self._session.current is not self._corpus:
            self._corpus = self._session.current
            self._list()

    def _follow_tree(self) -> None:
        if self.currentData() == _SELECTION:
            self.changed.emit()

    def _choose(self, index: int) -> None:
        if self.itemData(index) != _ASK:
            self._chosen = index
            self.setCurrentIndex(index)
            self.changed.emit()
            return
        self.setCurrentIndex(self._chosen)
        if (snapshot := self._session.snapshot) is None:
            return

        def work(_: Progress) -> dict[str, list[str]]:
            import postil.query.scopes  # noqa: F401 (loaded here, off the UI thread)

            table = snapshot.documents.metadata | {"name": snapshot.documents.names}
            return {
                key: sorted(set(values) - {""})[:_LISTED_VALUES] for key, values in table.items()
            }

        def ask(values: dict[str, list[str]]) -> None:
            ConditionForm(self, self._session, values).drop()

        self._session.tasks.read(self, work, ask)


class ConditionForm(Popup):
    """Choosing a key and a value writes a condition, which can then be edited."""

    def __init__(self, choice: ScopeChoice, session: Session, values: dict[str, list[str]]) -> None:
        super().__init__(choice)
        self._choice, self._session, self._values = choice, session, values
        self.key = named(QComboBox(), "Metadata")
        self.value = named(QComboBox(minimumContentsLength=20, maxVisibleItems=20), "Value")
        self.value.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.condition = named(QLineEdit(), "Condition")
        self._problem = label('You can edit this, as in year="19.." & genre!="news"', "muted", True)
        use = QPushButton("Use", default=True)
        use.clicked.connect(self.accept)
        flat = (0, 0, 0, 0)
        choices: list[QWidget] = [self.key, label("is"), self.value]
        lines = row(*choices, margins=flat), row(self.condition, use, margins=flat)
        stack(self, *lines, self._problem, margin=12, spacing=8)
        self.key.currentTextChanged.connect(self._list_values)
        self.value.currentTextChanged.connect(self._write)
        self.key.addItems(list(values))

    def accept(self) -> None:
        from postil.query import scopes

        snapshot, condition = self._session.snapshot, self.condition.text()
        if snapshot is None:
            return

        def use(_: Spans) -> None:
            self._choice.use_condition(condition)
            self.close()

        def explain(error: PostilError) -> None:
            self._problem.setText(str(error))

        self._session.tasks.read(
            self._choice, lambda _: scopes.resolve(snapshot, condition), use, explain
        )

    def hideEvent(self, event: object) -> None:
        self._session.tasks.drop(self._choice)

    def _list_values(self, key: str) -> None:
        self.value.clear()
        self.value.addItems(self._values[key])

    def _write(self, value: str) -> None:
        from postil.query.grammar import quote, spell_name

        self.condition.setText(f"{spell_name(self.key.currentText())}={quote(value)}")
