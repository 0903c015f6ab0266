"""The import plan, which the user can correct before anything is imported."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from postil.errors import PostilError
from postil.formats.headers import TEXT, given_names
from postil.importing.choices import Choice
from postil.importing.plan import FilePlan, Plan
from postil.importing.request import Import
from postil.text import languages
from postil.text.encodings import ENCODINGS
from postil.wording import counted, listed
from postil_gui.commands.import_preview import ImportPreview
from postil_gui.engine.tasks import Tasks
from postil_gui.theme import scaled
from postil_gui.widgets import choices
from postil_gui.widgets.basics import label, named, row, stack

_MOST_LISTED = 200
_DOUBTS = {
    "encoding": "It is not Unicode. If its letters look wrong, choose another encoding.",
    "language": "Its language is a guess. It decides how the words are split.",
    "columns": "Its columns are a guess. Choose or type another name where one is wrong.",
}
_TEXT_ROWS = "Each row becomes a document. Its text is in {} marked “text”; the rest describe it."


class ImportDialog(QDialog):
    """Files that are read alike stand together, and a choice holds for all of them."""

    def __init__(
        self,
        parent: QWidget,
        tasks: Tasks,
        request: Import,
        plan: Plan,
        answered: Callable[[Import], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("How should this be read?")
        self._tasks, self._request, self._answered = tasks, request, answered
        by_need = sorted(plan.files, key=lambda each: (not each.doubts, not each.refusal))
        self._plans = by_need[:_MOST_LISTED]
        self._choices = [Choice()] * len(self._plans)

        self.files = named(QListWidget(), "Files")
        self.files.setSpacing(4)
        self.files.setFixedWidth(230)
        self.files.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for plan_of_some in self._plans:
            self.files.addItem(item := QListWidgetItem())
            self._label(item, plan_of_some)
        self.files.setHidden(len(self._plans) == 1)
        encodings = {name: f"{script} ({name})" for name, script in ENCODINGS.items()}
        self.settings = {
            "format": self._setting("format", plan.formats),
            "encoding": self._setting("encoding", encodings),
            "language": self._setting("language", languages.listed()),
        }
        self.name, self.advice = label(wrap=True), label(wrap=True)
        self.name.setFont(scaled(self.font(), 1, bold=True))
        self.problem, self.preview = label(style="error", wrap=True), ImportPreview()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        pairs = ((label(name.capitalize()), box) for name, box in self.settings.items())
        settings = row(*(each for pair in pairs for each in pair), None, margins=(0, 0, 0, 0))
        parts = self.name, self.advice, self.problem, settings, self.preview
        stack(details := QWidget(), *parts, spacing=8)
        body = row(self.files, details, margins=(0, 0, 0, 0))
        stack(self, body, buttons, margin=14, spacing=8)
        self.resize(860 + 240 * (len(self._plans) > 1), 560)

        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.finished.connect(lambda: tasks.drop(self))
        self.preview.roles_changed.connect(self._take_roles)
        self.files.currentRowChanged.connect(self._show)
        self.files.setCurrentRow(0)

    def accept(self) -> None:
        for at, choice in enumerate(self._choices):
            try:
                given_names(choice.columns or ["word"])
            except PostilError as error:
                self.files.setCurrentRow(at)
                self._complain(error)
                return
        request = self._corrected()
        super().accept()
        self._answered(request)

    def _corrected(self) -> Import:
        pairs = zip(self._plans, self._choices, strict=True)
        chosen = {path: choice for plan, choice in pairs for path in plan.paths}
        return replace(self._request, choices=chosen)

    def _label(self, item: QListWidgetItem, plan: FilePlan) -> None:
        names = listed([name.rpartition("/")[2] for name in plan.names], 2)
        item.setText(f"Refused: {names}" if plan.refusal else names)
        item.setFont(scaled(self.font(), 1, bold=bool(plan.doubts)))

    def _setting(self, name: str, titles: Mapping[str, str]) -> QComboBox:
        box = choices.Choice(name.capitalize(), titles, rows=20)
        box.setSizeAdjustPolicy(choices.NARROW)
        box.setMinimumContentsLength(10 if name == "language" else 19)
        box.activated.connect(lambda: self._choose(name, box.currentData()))
        return box

    def _show(self) -> None:
        at = self.files.currentRow()
        plan, choice = self._plans[at], self._choices[at]
        self.name.setText(listed(plan.names))
        texts = plan.columns.columns.count(TEXT) if plan.columns else 0
        advice = [_TEXT_ROWS.format(counted(texts, "column"))] * bool(texts)
        advice += [_DOUBTS[doubt] for doubt in plan.doubts]
        self.advice.setText(" ".join(advice))
        self.advice.setVisible(bool(advice))
        self._complain(plan.refusal)
        for name, box in self.settings.items():
            value = getattr(choice, name) or getattr(plan, name)
            box.setCurrentIndex(box.findData(value))
            box.setEnabled(bool(plan.paths and (value or plan.refusal)))
            box.setPlaceholderText(value or ("Not known" if box.isEnabled() else "Not needed"))
        self.preview.show_plan(plan, choice.columns)

    def _complain(self, problem: object) -> None:
        self.problem.setText(str(problem))
        self.problem.setVisible(bool(problem))

    def _take_roles(self) -> None:
        at = self.files.currentRow()
        self._choices[at] = replace(self._choices[at], columns=self.preview.roles())

    def _choose(self, name: str, value: str) -> None:
        """The preview is made again. Another format has other columns."""
        at = self.files.currentRow()
        earlier = (
            replace(self._choices[at], columns=None) if name == "format" else self._choices[at]
        )
        self._choices[at] = replace(earlier, **{name: value})  # type: ignore[arg-type]
        old = self._plans[at]

        def show(new: Plan) -> None:
            for plan in new.files[:1]:
                self._plans[at] = replace(plan, names=old.names, paths=old.paths)
                self._label(self.files.item(at), self._plans[at])
                self._show()

        # Without the roles, so that the plan has the file's own columns to show.
        chosen = {old.paths[0]: replace(self._choices[at], columns=None)}
        work = partial(replace(self._request, choices=chosen).plan, only=old.paths[0])
        self._tasks.read(self, work, show, self._complain)
