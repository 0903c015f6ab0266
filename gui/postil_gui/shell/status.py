"""The status bar: the corpus's size, and the progress of long work."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QProgressBar, QStatusBar

from postil.wording import counted, sizes
from postil_gui.engine.corpus import Change
from postil_gui.state.session import Session
from postil_gui.widgets.basics import ElidedLabel, button, label, named, row


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.summary = ElidedLabel("muted")
        self.activity = label(style="muted")
        self.bar = named(QProgressBar(textVisible=False), "Progress")
        self.bar.setFixedWidth(160)
        self.cancel = button("Cancel", session.tasks.cancel_visible, tip="Stop this (Esc)")
        self.work = row(self.activity, self.bar, self.cancel, margins=(0, 0, 4, 0))
        self.addWidget(row(self.summary, margins=(8, 0, 0, 0)), 1)
        self.excluded = QCheckBox()
        self.excluded.toggled.connect(session.set_include_excluded)
        self.excluded.hide()
        self.addPermanentWidget(self.excluded)
        self.addPermanentWidget(self.work)
        self.setContentsMargins(0, 0, 8, 0)
        self.setMinimumHeight(self.work.sizeHint().height() + 4)
        self.work.hide()
        self._tick = QTimer(self, interval=80)
        self._tick.timeout.connect(self._show_work)
        session.tasks.changed.connect(self._show_work)
        session.changed.connect(self._show_sizes)

    def _show_sizes(self, change: Change) -> None:
        opened = self._session.current
        self.excluded.setVisible(opened is not None and opened.revision.excluded > 0)
        self.excluded.setChecked(self._session.include_excluded)
        if change.tokens:
            # A message may offer to undo what is no longer the last change.
            self.clearMessage()
        if opened is None:
            self.summary.clear()
            return
        revision = opened.revision
        left_out = counted(revision.excluded, "token")
        self.excluded.setText(f"Search and count the {left_out} left out")
        text = sizes(len(revision.documents), revision.sentences, len(revision), "  ·  ")
        self.summary.setText(text + ("  ·  read-only" if opened.file.read_only else ""))

    def _show_work(self) -> None:
        tasks = self._session.tasks.visible()
        if not tasks:
            self._tick.stop()
        elif not self._tick.isActive():
            self._tick.start()
        slow = [task for task in tasks if task.is_slow]
        self.work.setVisible(bool(slow))
        for task in slow[:1]:
            self.activity.setText("Stopping…" if task.is_cancelled else f"{task.label}…")
            self.bar.setRange(0, 0 if task.call.fraction is None else 1000)
            self.bar.setValue(round((task.call.fraction or 0) * 1000))
