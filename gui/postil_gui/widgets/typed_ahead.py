"""Keys that are typed while a form is on its way belong to the form."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from postil_gui.engine.client import Work
from postil_gui.engine.messages import Kind
from postil_gui.engine.tasks import Tasks


def copy_of(event: QKeyEvent) -> QKeyEvent:
    return QKeyEvent(event.type(), event.key(), event.modifiers(), event.text())


class TypedAhead(QObject):
    def __init__(self, window: QWidget, tasks: Tasks) -> None:
        super().__init__(window)
        self._window, self._tasks = window, tasks
        self._keys: list[QKeyEvent] = []

    def prepare[T](self, work: Work[T], show: Callable[[T], object]) -> None:
        """Read what a form needs, show it, and give it the keys that were typed meanwhile."""

        def deliver(prepared: T) -> None:
            keys, self._keys = self._keys, []
            show(prepared)
            for key in keys:
                if (form := QApplication.activeModalWidget()) is not None:
                    QCoreApplication.sendEvent(form.focusWidget() or form, key)

        self._keys = []
        # The form shows what the edits before it have done, unless they are held up.
        is_held_up = any(task.is_command and task.is_slow for task in self._tasks.running)
        kind = Kind.READ if is_held_up else Kind.WRITE
        self._tasks.read(self, work, deliver, label="Preparing", kind=kind, is_command=True)
        if (typed_into := self._window.focusWidget()) is not None:
            typed_into.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not self._tasks.is_running(self):
            watched.removeEventFilter(self)
        elif event.type() == QEvent.Type.ShortcutOverride:
            # Else a shortcut would overtake the keys that are waiting.
            event.accept()
            return True
        elif event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            if event.key() == Qt.Key.Key_Escape:
                self._tasks.drop(self)
            else:
                self._keys.append(copy_of(event))
            return True
        return False
