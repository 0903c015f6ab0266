"""What the app remembers between runs, and where it keeps the user's files."""

import json
from pathlib import Path
from typing import Any

from PySide6.QtCore import QIODevice, QObject, QSaveFile, QStandardPaths, Signal


class Settings(QObject):
    """A damaged file, or a value of the wrong kind, counts as not set."""

    changed = Signal()

    def __init__(self, folder: Path | None = None) -> None:
        super().__init__()
        location = QStandardPaths.StandardLocation.AppDataLocation
        self.folder = folder or Path(QStandardPaths.writableLocation(location))
        self._path = self.folder / "settings.json"
        try:
            loaded = json.loads(self._path.read_bytes())
        except OSError, ValueError, RecursionError:
            loaded = None
        self._values: dict[str, Any] = loaded if isinstance(loaded, dict) else {}

    @property
    def corpora_folder(self) -> Path:
        return self.folder / "Corpora"

    def get[T](self, key: str, default: T) -> T:
        value = self._values.get(key)
        return value if isinstance(value, type(default)) else default

    def texts(self, key: str) -> list[str]:
        return [item for item in self.get(key, list[Any]()) if isinstance(item, str)]

    def put(self, key: str, value: object) -> None:
        if self._values.get(key) != value:
            self._values[key] = value
            self.changed.emit()

    def text(self) -> str:
        return json.dumps(self._values, indent=1)

    def save(self, text: str) -> None:
        """Settings are a convenience, so a disk that will not take them is no error."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError:
            return
        file = QSaveFile(str(self._path))
        if file.open(QIODevice.OpenModeFlag.WriteOnly):
            file.write(text.encode())
            file.commit()
