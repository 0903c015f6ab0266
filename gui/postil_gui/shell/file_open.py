"""macOS does not name a double-clicked file on the command line. It sends an event."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QFileOpenEvent

from postil_gui.commands.files import FileCommands


class FileOpenEvents(QObject):
    def __init__(self, window: QObject, files: FileCommands) -> None:
        super().__init__(window)
        self._files = files

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return False
        self._files.take([Path(event.file())])
        return True
