"""A place in the window whose content is imported and built only when it is first needed."""

from collections.abc import Callable
from functools import cached_property

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from postil_gui.widgets.basics import stack


class Deferred[W: QWidget](QWidget):
    def __init__(self, make: Callable[[], W]) -> None:
        super().__init__()
        self._make = make

    @cached_property
    def _made(self) -> W:
        return self._make()

    @cached_property
    def content(self) -> W:
        stack(self, self._made)
        self.setFocusProxy(self._made)
        return self._made

    def steps(self) -> list[Callable[[], object]]:
        """Ways to get ready in advance, each short enough not to stall the window."""
        return [lambda: self._made, lambda: self.content, lambda: self.content.ensurePolished()]

    def showEvent(self, event: QShowEvent) -> None:
        self.content.show()
