"""Whether Postil closed normally last time. Running out of memory can end it without a word."""

import os
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile


class LastRun:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "running.lock"
        self._lock = QLockFile(str(self._path))
        # Only the death of its owner makes the lock stale, and never its age.
        self._lock.setStaleLockTime(0)

    def begin(self) -> bool:
        """True if it did not. A lock that cannot be taken is that of another window."""
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
        was_left = os.path.lexists(self._path)
        return self._lock.tryLock(0) and was_left

    def end(self) -> None:
        self._lock.unlock()
