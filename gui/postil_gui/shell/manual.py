"""The manual, shown offline."""

from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QTextBrowser, QWidget

from postil_gui.widgets.basics import named
from postil_resources import MANUAL

_PICTURE_WIDTH = 820
_PAGES = {
    "getting-started": "Getting started",
    "formats": "Formats",
    "documents": "Documents",
    "records": "Texts in rows and records",
    "annotation": "Treebanks and annotation tools",
    "xml": "TEI and other XML",
    "languages": "Languages",
    "queries": "Searching",
    "regions": "Regions and entities",
    "review": "Reviewing",
    "statistics": "Statistics",
    "command-line": "Command line",
    "python": "Python",
}


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Screenshots are wider than the page, so they are drawn smaller."""
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture = QImage(MANUAL / "images" / QUrl(name).fileName())
        width = round(_PICTURE_WIDTH * self.devicePixelRatio())
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(self.devicePixelRatio())
        return picture


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Postil manual")
        self.contents = named(QListWidget(), "Contents")
        self.contents.addItems(list(_PAGES.values()))
        self.contents.setFixedWidth(220)
        self.page = named(_Page(openLinks=False), "Manual")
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
