"""The few questions that must be answered before going on. None of them blocks the event loop."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QDir, QStandardPaths, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QInputDialog,
    QLabel,
    QMessageBox,
    QWidget,
)

from postil_gui.settings import Settings
from postil_gui.widgets.basics import stack

CORPUS_KINDS = (("Postil corpus", ".postil"),)
TABLE_KINDS = (("Spreadsheet", ".xlsx"), ("CSV", ".csv"))


class Form(QDialog):
    """Its `buttons` are Cancel and `go_on`, which has the verb on it and which Enter presses."""

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        self.go_on = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.go_on.setDefault(True)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def lay_out(self, *lines: QWidget) -> None:
        stack(self, *lines, margin=14, spacing=10)


def show(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def ask_text(
    parent: QWidget,
    title: str,
    question: str,
    text: str,
    answered: Callable[[str], object],
    may_be_empty: bool = False,
) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    dialog.resize(440, dialog.sizeHint().height())
    for each in dialog.findChildren(QLabel):
        each.setTextFormat(Qt.TextFormat.PlainText)
    dialog.textValueSelected.connect(
        lambda answer: (may_be_empty or answer.strip()) and answered(answer.strip(" "))
    )
    show(dialog)


def confirm(
    parent: QWidget,
    question: str,
    detail: str,
    verb: str,
    confirmed: Callable[[], object],
    other: tuple[str, Callable[[], object]] | None = None,
) -> None:
    """`other` is a second way to go on: its button's text, and what it does."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, verb, f"{question}\n\n{detail}", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.addButton(verb, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: confirmed())
    if other:
        second = box.addButton(other[0], QMessageBox.ButtonRole.ActionRole)
        second.clicked.connect(lambda: other[1]())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    show(box)


def _file_dialog(
    parent: QWidget, title: str, folder: Path | None = None, kinds: str = ""
) -> QFileDialog:
    """It starts in `folder`, or where the last one ended, even in an earlier run."""
    top = parent
    while (above := top.parentWidget()) is not None:
        top = above
    settings = top.findChild(Settings)
    assert settings is not None
    places = [str(folder or ""), settings.get("last folder", "")]
    # After a double click, the working folder is none of the user's choosing.
    if sys.stdin is None or not sys.stdin.isatty():
        documents = QStandardPaths.StandardLocation.DocumentsLocation
        places += [QStandardPaths.writableLocation(documents), QDir.homePath()]
    start = next((place for place in places if place and QDir(place).exists()), "")
    dialog = QFileDialog(parent, title, start, kinds)
    dialog.filesSelected.connect(
        lambda names: settings.put("last folder", str(Path(names[0]).parent))
    )
    return dialog


def ask_paths(
    parent: QWidget,
    title: str,
    mode: QFileDialog.FileMode,
    chosen: Callable[[list[Path]], object],
    kinds: str = "",
    folder: Path | None = None,
) -> None:
    dialog = _file_dialog(parent, title, folder, kinds)
    dialog.setFileMode(mode)
    dialog.filesSelected.connect(lambda names: chosen([Path(name) for name in names]))
    show(dialog)


def ask_save_path(
    parent: QWidget,
    title: str,
    name: str,
    kinds: Sequence[tuple[str, str]],
    chosen: Callable[[Path], object],
) -> None:
    """`kinds` pairs a format's name with its extension."""
    extensions = {f"{kind} (*{extension})": extension[1:] for kind, extension in kinds}
    dialog = _file_dialog(parent, title)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(extensions))
    dialog.setDefaultSuffix(kinds[0][1][1:])
    dialog.selectFile("".join("-" if c in '.\\/:*?"<>|' else c for c in name[:80]))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(extensions[kind]))
    dialog.fileSelected.connect(lambda file: chosen(Path(file)))
    show(dialog)
