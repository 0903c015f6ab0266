"""Where findings are decided: the queue, the reason for the current one, and its sentence."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QSplitter, QToolButton, QWidget

from postil_gui.keys import spelled
from postil_gui.reading.layouts import TAGS
from postil_gui.reading.linked_text import LinkedText
from postil_gui.review.in_engine import Finding
from postil_gui.review.queue import Queue
from postil_gui.state.session import SELECTING, Session
from postil_gui.widgets.basics import ElidedLabel, button, row, stack

_TEXT_SIZE = 11
_BY_HAND = {
    "text": f"Select the words below, and press {spelled('leave out')} to leave them out. "
    "Esc returns to the queue.",
    "sentence": f"Select a word below. {spelled('split sentence')} starts a sentence at it, and "
    f"{spelled('merge sentences')} joins its sentence to the one before.",
}


class QueuePanel(QSplitter):
    # The selected token is to be split, or to have an attribute corrected.
    split_wanted = Signal()
    correction_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        self._session = session
        self.queue = queue = Queue(session)
        self.explanation = ElidedLabel()
        self.text = LinkedText(session)
        self.text.setAccessibleName("The finding's sentence")
        self.text.set_look(_TEXT_SIZE, TAGS, False)
        self.text.set_by_sentence(True)
        queue.changed.connect(self._explain)
        self.decisions = {
            "accept": button("Accept (A)", lambda: queue.decide(True, False)),
            "group": button("Accept group (G)", lambda: queue.decide(True, True)),
            "edit": button("Edit (E)", queue.edit_wanted.emit),
            "dismiss": button("Dismiss (D)", lambda: queue.decide(False, False)),
            "dismiss group": button("Dismiss group (X)", lambda: queue.decide(False, True)),
        }
        for each in self.decisions.values():
            each.setObjectName("outlined")
            action = queue.addAction(each.text(), each.click)
            queue.changed.connect(partial(self._match, action, each))
        queue.addAction("Copy the rows", queue.copy)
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
        queue.edit_wanted.connect(self._edit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.text.hasFocus():
            self.queue.setFocus()
            if (row := self.queue.current_row) is not None:
                self.queue.choose_row(row)
        else:
            event.ignore()

    def _match(self, action: QAction, to: QToolButton) -> None:
        action.setText(to.text())
        action.setEnabled(to.isEnabled())

    def _edit(self) -> None:
        def edit(finding: Finding) -> None:
            if finding.action == "split token":
                self.split_wanted.emit()
            elif finding.action != "set" and finding.attribute in _BY_HAND:
                self.explanation.setText(_BY_HAND[finding.attribute])
                self.text.setFocus()
            else:
                self.correction_wanted.emit(finding.attribute)

        if (row := self.queue.current_row) is not None:
            # The text below may have taken the selection elsewhere.
            self.queue.choose_row(row)
            self._session.tasks.after(SELECTING, partial(self.queue.with_finding, edit, self))

    def _explain(self) -> None:
        listing, row, alike = self.queue.listing, self.queue.current_row, len(self.queue.group)
        has_row = listing is not None and row is not None
        suggests = bool(listing and row is not None and listing.suggests[row])
        for name, each in self.decisions.items():
            accepts = name in ("accept", "group")
            each.setEnabled(suggests if accepts else has_row)
        self.decisions["group"].setText(f"Accept group{f' of {alike:,}' * (alike > 1)} (G)")
        self._session.tasks.drop(self)
        if row is None:
            undo = f"{spelled('undo')} takes anything back"
            self.explanation.setText(f"Nothing changes until you accept it, and {undo}.")
        self.queue.with_finding(lambda each: self.explanation.setText(each.explanation), self)
