"""The key to the tags' colours."""

import html

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QLabel

from postil.text.tagsets import UNIVERSAL, word_class
from postil_gui.theme import colours


class Legend(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setAccessibleName("Colours of the tags")
        self.setContentsMargins(10, 4, 10, 5)
        self._tags: list[str] = []

    def show_tags(self, tags: list[str]) -> None:
        self._tags = tags
        theme = colours(self)
        names: dict[str, dict[str, None]] = {}
        for tag in tags:
            kind = word_class(tag)
            name = UNIVERSAL[kind].split(" ")[0] if kind else tag[:20]
            names.setdefault(theme.tag(tag), {})["verb" if kind == "AUX" else name] = None
        if names.pop(theme.muted, None):
            names[theme.muted] = {"other": None}
        entries = (
            f"<span style='color:{ink}'>●&nbsp;{html.escape(', '.join(list(found)[:4]))}</span>"
            for ink, found in names.items()
        )
        self.setText(" &nbsp; ".join(entries) or "This document has no tags.")

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and getattr(self, "_tags", None):
            self.show_tags(self._tags)
