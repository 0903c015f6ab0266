"""What the window shows when no corpus is open."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from postil_gui.theme import icon, scaled
from postil_gui.widgets.basics import label, row, stack


class Welcome(QWidget):
    def __init__(self, choices: dict[str, Callable[[], object]]) -> None:
        super().__init__()
        logo = QLabel(pixmap=icon("postil").pixmap(72, 72))
        title = label("Drop files or a folder here")
        title.setFont(scaled(self.font(), 1.7, bold=True))
        hint = label("They become a corpus that you can read, search and review.", "muted")
        buttons = [QPushButton(text) for text in choices]
        for each, chosen in zip(buttons, choices.values(), strict=True):
            each.clicked.connect(lambda _=False, chosen=chosen: chosen())
        for centred in (logo, title, hint):
            centred.setAlignment(Qt.AlignmentFlag.AlignCenter)
        stack(self, None, logo, title, hint, row(None, *buttons, None), None, None, spacing=14)
