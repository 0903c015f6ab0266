"""The parts of the window that commands need."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from postil_gui.settings import Settings
from postil_gui.state.session import Session
from postil_gui.widgets.notice import Notice


@dataclass(frozen=True)
class Context:
    """`say` shows a passing message in the status bar."""

    window: QWidget
    session: Session
    settings: Settings
    notice: Notice
    say: Callable[[str], object]

    @property
    def tagger(self) -> str | None:
        return self.settings.get("tagger", "") or None
