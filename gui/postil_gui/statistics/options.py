"""The choices that every analysis shares: where, what to count, and what to leave out."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent, QTextCursor
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QInputDialog, QPlainTextEdit, QWidget

from postil.analysis.token_filter import TokenFilter
from postil_gui.search.in_engine import list_tags
from postil_gui.search.scope import ScopeChoice
from postil_gui.state.search import SearchState
from postil_gui.state.session import Session
from postil_gui.statistics.in_engine import set_stop_words, stop_words
from postil_gui.widgets.basics import button
from postil_gui.widgets.choices import Choice, Offers, tag_offers
from postil_gui.widgets.dialogs import show


class OptionsBar(QWidget):
    changed = Signal()

    def __init__(self, session: Session, state: SearchState) -> None:
        super().__init__()
        self._session = session
        self.scope = ScopeChoice(session, state, follows_tree=True)
        self.attribute = Choice("What to count", ["word"])
        self.tag = Choice("Only this tag", tag_offers([]), rows=20)
        self.ignore_case = QCheckBox("Ignore case")
        self.no_punctuation = QCheckBox("No punctuation")
        self.no_stop_words = QCheckBox("No stop words")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 4, 8, 0)
        for box in (self.scope, self.attribute, self.tag):
            layout.addWidget(box)
        for check in (self.ignore_case, self.no_punctuation, self.no_stop_words):
            check.setChecked(True)
            check.toggled.connect(self.changed)
            layout.addWidget(check)
        layout.addWidget(button("List…", self._edit_stop_words, tip="See or change the stop words"))
        layout.addStretch(1)
        for signal in (self.scope.changed, self.attribute.activated, self.tag.activated):
            signal.connect(self.changed)
        session.changed.connect(self._list)

    def showEvent(self, event: QShowEvent) -> None:
        self._list()

    def set_choosing(self, choosing: bool) -> None:
        """Some analyses take only the scope."""
        for box in (self.attribute, self.tag, *self.findChildren(QCheckBox)):
            box.setEnabled(choosing)

    def tokens(self) -> TokenFilter:
        if not self.attribute.isEnabled():
            return TokenFilter()
        attribute = self.attribute.currentText()
        return TokenFilter(
            attribute,
            (self.tag.currentData(),) if self.tag.currentData() else (),
            self.ignore_case.isChecked() and attribute in ("word", "lemma"),
            not self.no_punctuation.isChecked(),
            self.no_stop_words.isChecked(),
        )

    def description(self) -> str:
        tokens = self.tokens()
        parts = [f"In {self.scope.description()}"]
        if self.attribute.isEnabled():
            parts += [f"by {tokens.attribute}", *(f"only {tag}" for tag in tokens.tags)]
            parts += ["ignoring case"] * tokens.ignore_case
        return ", ".join(parts)

    def _list(self) -> None:
        if (revision := self._session.revision) is None or not self.isVisible():
            return

        def fill(box: Choice, offers: Offers) -> None:
            chosen = box.currentData()
            box.offer(offers)
            if box.currentData() != chosen:
                self.changed.emit()

        def list_attributes(derived: list[str]) -> None:
            fill(self.attribute, revision.attributes + derived)

        read = self._session.tasks.read
        read(self.attribute, revision.derived_names, list_attributes)
        read(self.tag, partial(list_tags, revision), lambda tags: fill(self.tag, tag_offers(tags)))

    def _edit_stop_words(self) -> None:
        if (revision := self._session.revision) is None:
            return

        def keep(text: str) -> None:
            self._session.write(partial(set_stop_words, text.split()))

        def ask(words: list[str]) -> None:
            dialog = QInputDialog(self)
            dialog.setWindowTitle("Stop words")
            dialog.setOption(QInputDialog.InputDialogOption.UsePlainTextEditForTextInput)
            dialog.setLabelText("The words that this corpus leaves out, one a line:")
            dialog.setTextValue("\n".join(words))
            dialog.textValueSelected.connect(keep)
            show(dialog)
            # Qt selects all of it, and the first key would wipe the list.
            for box in dialog.findChildren(QPlainTextEdit):
                box.moveCursor(QTextCursor.MoveOperation.Start)

        self._session.tasks.read("stop words", partial(stop_words, revision), ask)
