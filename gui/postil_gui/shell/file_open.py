"""macOS does not name a double-clicked file on the command line. It sends an event."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QFileOpenEvent

from postil_gui.shell.window import Window


class FileOpenEvents(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return False
        self._window.files.take([Path(event.file())])
        return True
