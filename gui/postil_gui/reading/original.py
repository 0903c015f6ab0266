"""The text that a reconstructed document was made from, shown beside it."""

from PySide6.QtWidgets import QPlainTextEdit
lazy import numpy as np

from postil.progress import Progress
from postil_gui.reading.document import Document
from postil_gui.tasks import Tasks
lazy from postil.importing.retagging import original_text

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
        """From the token's place on. Repair changes only white space, so letters can be counted."""
        snapshot = document.snapshot

        def work(_: Progress) -> str:
            text = original_text(snapshot, document.index) or ""
            letters = sum(map(len, snapshot.texts("word", np.arange(document.start, position))))
            solid = np.flatnonzero(
                ~np.strings.isspace(np.frombuffer(text.encode("utf-32-le"), "U1"))
            )
            start = int(solid[min(letters, len(solid) - 1)]) if len(solid) else 0
            return text[start : start + _AROUND].replace("\n", _LINE_END + "\u200b")

        self._tasks.read(self, work, self.setPlainText)
