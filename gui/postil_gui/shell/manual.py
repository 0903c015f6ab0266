"""The manual, shown offline."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QTextBrowser, QWidget

from postil_gui.widgets.basics import named
from postil_resources import MANUAL

_PAGES = {
    "getting-started": "Getting started",
    "formats": "Formats",
    "queries": "Searching",
    "review": "Reviewing",
    "statistics": "Statistics",
    "command-line": "Command line",
    "python": "Python",
}


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Postil manual")
        self.contents = named(QListWidget(), "Contents")
        self.contents.addItems(list(_PAGES.values()))
        self.contents.setFixedWidth(150)
        self.page = named(QTextBrowser(openLinks=False), "Manual")
        self.page.document().setDocumentMargin(18)
        layout = QHBoxLayout(self)
        layout.addWidget(self.contents)
        layout.addWidget(self.page)
        self.resize(1080, 640)
        self.contents.currentRowChanged.connect(lambda row: self._turn(list(_PAGES)[row]))
        self.page.anchorClicked.connect(lambda url: self._turn(url.fileName().removesuffix(".md")))
        self.contents.setCurrentRow(0)

    def _turn(self, name: str) -> None:
        if (path := MANUAL / f"{name}.md").exists():
            self.page.setSource(
                QUrl.fromLocalFile(path), QTextDocument.ResourceType.MarkdownResource
            )
