"""An error that nobody foresaw is logged locally, and shown so that it can be copied."""

import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QPushButton, QWidget

from postil_gui.widgets.basics import label, named, row, stack

_MAX_LOG_BYTES = 1 << 20


class CrashDialog(QDialog):
    def __init__(self, parent: QWidget, log: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong")
        self._log = log
        self.details = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Details")
        copy, close = QPushButton("Copy the details"), QPushButton("Close", default=True)
        copy.clicked.connect(lambda: QApplication.clipboard().setText(self.details.toPlainText()))
        close.clicked.connect(self.hide)
        text = label(
            "Postil met an error that it did not expect. Every change made before it is stored. "
            f"The details have been sent nowhere; they are kept in {log}",
            wrap=True,
        )
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        stack(self, text, self.details, row(None, copy, close), margin=12, spacing=8)
        self.resize(640, 400)

    def report(self, error: BaseException) -> None:
        details = "".join(traceback.format_exception(error))
        # An error in painting comes again with every frame.
        if details == self.details.toPlainText():
            return
        with suppress(OSError):
            self._log.parent.mkdir(parents=True, exist_ok=True)
            full = self._log.exists() and self._log.stat().st_size > _MAX_LOG_BYTES
            with self._log.open("w" if full else "a", encoding="utf-8", errors="replace") as log:
                log.write(f"{datetime.now().isoformat(' ', 'seconds')}\n{details}\n")
        self.details.setPlainText(details)
        self.show()
