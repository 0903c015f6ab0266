"""Where findings are decided: the queue, the reason for the current one, and its sentence."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSplitter, QWidget

from postil.editing.structure import SPLIT_TOKEN
from postil_gui.keys import spelled
from postil_gui.reading.following import FollowingText
from postil_gui.reading.layouts import TAGS
from postil_gui.review.commands import EditCommands
from postil_gui.review.queue import Queue
from postil_gui.state.session import Session
from postil_gui.widgets.basics import ElidedLabel, button, row, stack

_TEXT_SIZE = 11
_BY_HAND = {
    "text": f"Select the words below, and press {spelled('leave out')} to leave them out. "
    "Esc returns to the queue.",
    "sentence": f"Select a word below. {spelled('split sentence')} starts a sentence at it, and "
    f"{spelled('merge sentences')} joins its sentence to the one before.",
}


class Desk(QSplitter):
    def __init__(self, session: Session, edits: EditCommands) -> None:
        super().__init__(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        self._edits = edits
        self.queue = queue = Queue(session)
        self.explanation = ElidedLabel()
        self.text = FollowingText(session)
        self.text.setAccessibleName("The finding's sentence")
        self.text.set_look(_TEXT_SIZE, TAGS, False)
        self.text.set_by_sentence(True)
        self.decisions = {
            "accept": button("Accept (A)", lambda: queue.decide(True, False)),
            "group": button("Accept group (G)", lambda: queue.decide(True, True)),
            "edit": button("Edit (E)", queue.edit_wanted.emit),
            "dismiss": button("Dismiss (D)", lambda: queue.decide(False, False)),
            "dismiss group": button("Dismiss group (X)", lambda: queue.decide(False, True)),
        }
        for each in self.decisions.values():
            each.setObjectName("outlined")
        stack(
            upper := QWidget(),
            queue,
            row(self.explanation, margins=(10, 6, 8, 0)),
            row(*self.decisions.values(), None, margins=(8, 5, 8, 6)),
        )
        self.addWidget(upper)
        self.addWidget(self.text)
        self.setSizes([6500, 3500])
        self.setFocusProxy(queue)
        queue.changed.connect(self._explain)
        queue.edit_wanted.connect(self._edit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.text.hasFocus():
            self.queue.setFocus()
            if (row := self.queue.current_row) is not None:
                self.queue.choose_row(row)
        else:
            event.ignore()

    def _edit(self) -> None:
        finding = self.queue.finding
        if finding is None:
            return
        # The text below may have taken the selection elsewhere.
        self.queue.choose_row(self.queue.current_row or 0)
        if finding["action"] == SPLIT_TOKEN:
            self._edits.split_token()
        elif finding["action"] != "set" and finding["attribute"] in _BY_HAND:
            self.explanation.setText(_BY_HAND[finding["attribute"]])
            self.text.setFocus()
        else:
            self._edits.correct(finding["attribute"])

    def _explain(self) -> None:
        finding, alike = self.queue.finding, len(self.queue.group)
        for name, each in self.decisions.items():
            accepts = name in ("accept", "group")
            each.setEnabled(finding is not None and (bool(finding["action"]) or not accepts))
        self.decisions["group"].setText(f"Accept group{f' of {alike:,}' * (alike > 1)} (G)")
        self.explanation.setText(
            f"{finding['kind'].capitalize()}: {finding['reason']}."
            if finding
            else f"Nothing changes until you accept it, and {spelled('undo')} takes anything back."
        )
