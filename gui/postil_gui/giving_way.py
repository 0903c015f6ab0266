"""Long work pauses while the UI thread has something to do. Python's lock knows no priorities."""

import threading
import time
from collections.abc import Callable

from PySide6.QtCore import QAbstractEventDispatcher, QObject

from postil.progress import Progress

# The UI thread may be waiting for a worker, so none waits for it for longer than this.
_LONGEST_TURN = 0.05


class RightOfWay(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._idle = threading.Event()
        self._turn_ends = 0.0
        dispatcher = QAbstractEventDispatcher.instance()
        dispatcher.awake.connect(self._begin_turn)
        dispatcher.aboutToBlock.connect(self._end_turn)

    def give(self) -> None:
        if (left := self._turn_ends - time.monotonic()) > 0:
            self._idle.wait(left)

    def _begin_turn(self) -> None:
        if self._idle.is_set():
            self._turn_ends = time.monotonic() + _LONGEST_TURN
            self._idle.clear()

    def _end_turn(self) -> None:
        self._idle.set()


class PoliteProgress(Progress):
    """Wherever work looks whether it has been cancelled, it also gives way."""

    def __init__(self, listener: Callable[[float], None], way: RightOfWay) -> None:
        super().__init__(listener)
        self._way = way

    def check(self) -> None:
        super().check()
        self._way.give()
