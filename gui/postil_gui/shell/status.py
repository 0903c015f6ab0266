"""The status bar: the corpus's size, and the progress of long work."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QProgressBar, QStatusBar

from postil.storage.layers import EXCLUDED
from postil.wording import counted, sizes
from postil_gui.state.session import Session
from postil_gui.widgets.basics import ElidedLabel, button, label, named, row

# Quicker work would only make the bar flicker.
_SHOW_AFTER = 0.2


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
        session.exclusion_changed.connect(
            lambda: self.excluded.setChecked(session.include_excluded)
        )
        self.excluded.hide()
        self.addPermanentWidget(self.excluded)
        self.addPermanentWidget(self.work)
        self.setContentsMargins(0, 0, 8, 0)
        self.setMinimumHeight(self.work.sizeHint().height() + 4)
        self.work.hide()
        self._tick = QTimer(self, interval=80)
        self._tick.timeout.connect(self._show_work)
        session.tasks.changed.connect(self._show_work)
        session.snapshot_changed.connect(self._show_sizes)
        # A message may offer to undo what is no longer the last change.
        session.snapshot_changed.connect(self.clearMessage)

    def say(self, text: str) -> None:
        self.showMessage(text, 6000)

    def _show_excluded(self, count: int) -> None:
        self.excluded.setText(f"Search and count the {counted(count, 'token')} left out")
        self.excluded.setVisible(count > 0)

    def _show_sizes(self) -> None:
        opened = self._session.current
        if opened is None:
            self.summary.clear()
            self._session.tasks.drop(self)
            self.excluded.hide()
            return
        snapshot = opened.snapshot
        tasks = self._session.tasks
        if (excluded := snapshot.lexicons.get(EXCLUDED)) is None:
            tasks.drop(self)
            self.excluded.hide()
        else:
            tasks.read_later(self, lambda _: int(excluded.counts()[1:].sum()), self._show_excluded)
        text = sizes(len(snapshot.documents), snapshot.sentence_count, len(snapshot), "  ·  ")
        self.summary.setText(text + ("  ·  read-only" if opened.read_only else ""))

    def _show_work(self) -> None:
        tasks = self._session.tasks.visible()
        if not tasks:
            self._tick.stop()
        elif not self._tick.isActive():
            self._tick.start()
        slow = [task for task in tasks if time.monotonic() - task.started > _SHOW_AFTER]
        self.work.setVisible(bool(slow))
        for task in slow[:1]:
            self.activity.setText("Stopping…" if task.progress.cancelled else f"{task.label}…")
            self.bar.setRange(0, 0 if task.fraction is None else 1000)
            self.bar.setValue(round((task.fraction or 0) * 1000))
