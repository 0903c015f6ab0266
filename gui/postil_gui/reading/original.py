"""The text that a reconstructed document was made from, shown beside it."""

from functools import partial

from PySide6.QtWidgets import QPlainTextEdit

from postil_gui.engine.tasks import Tasks
from postil_gui.reading.in_engine import Document

# Shattered text has a letter or two a line, which nobody can read, so lines are run together.
_LINE_END = "·"
_AROUND = 3000


class OriginalView(QPlainTextEdit):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__(readOnly=True)
        self.setAccessibleName("The original text")
        self.setToolTip(f"The text as it came. {_LINE_END} stands for the end of a line.")
        self.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self._tasks = tasks

    def show_at(self, document: Document, position: int) -> None:
        self._tasks.read(
            self,
            partial(document.original, position, _AROUND),
            lambda text: self.setPlainText(text.replace("\n", _LINE_END + "\u200b")),
        )
