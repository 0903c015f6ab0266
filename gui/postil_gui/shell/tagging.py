"""The user's requests about raw text: the tagging model, tagging, and the original text."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from postil.corpus import Corpus
from postil.errors import PostilError
from postil.progress import Progress
from postil_gui.widgets.dialogs import ask_paths, confirm, show
lazy from postil.text import download, taggers
lazy from postil.text.taggers import default_tagger, load
lazy from postil_gui.shell.window import Window


class TaggingCommands:
    def __init__(self, window: Window) -> None:
        self._window, self._session = window, window.session

    @property
    def tagger(self) -> str | None:
        return self._window.settings.get("tagger", "") or None

    def tag_document(self) -> None:
        def explain(error: PostilError) -> None:
            self._window.notice.say(
                str(error), bad=True, offer=("Tagging model…", self.choose_model)
            )

        if names := self._window.tree.chosen_documents():
            self._session.write(
                lambda corpus, progress: corpus.tag_document(names[0], self.tagger, progress),
                label="Tagging",
                failed=explain,
            )

    def reread(self) -> None:
        def work(corpus: Corpus, progress: Progress) -> None:
            corpus.reread_document(names[0], False, self.tagger, progress)

        if names := self._window.tree.chosen_documents():
            confirm(
                self._window,
                f"Import {names[0]} again, without repair?",
                "Its corrections and notes go with the repaired text. Undo brings all of it back.",
                "Import again",
                lambda: self._session.write(work, label="Importing"),
            )

    def choose_model(self) -> None:
        def find(_: Progress) -> str | None:
            return self.tagger or default_tagger()

        def ask(present: str | None) -> None:
            state = (
                f"Postil tags raw text with {present}."
                if present
                else "Postil has no tagging model yet."
            )
            text = (
                f"{state}\n\nAny spaCy pipeline will do, in any language: choose its folder. Or "
                "download the English one (13 MB) from its makers at huggingface.co. That is the "
                "only thing for which Postil uses the network."
            )
            box = QMessageBox(QMessageBox.Icon.NoIcon, "Tagging model", text, parent=self._window)
            box.setTextFormat(Qt.TextFormat.PlainText)
            choices = {"Download English": self._download, "Choose a folder…": self._ask_folder}
            if self.tagger:
                choices["Use the default"] = lambda: self._use(None)
            for title, chosen in choices.items():
                box.addButton(title, QMessageBox.ButtonRole.AcceptRole).clicked.connect(
                    lambda _=False, chosen=chosen: chosen()
                )
            box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Close))
            show(box)

        self._session.tasks.read(self, find, ask)

    def _download(self) -> None:
        def work(progress: Progress) -> Path:
            return download.download_english(taggers.models_folder(), progress, download.URL)

        self._session.tasks.read("download", work, lambda _: self._use(None), label="Downloading")

    def _ask_folder(self) -> None:
        def check(paths: list[Path]) -> None:
            def work(_: Progress) -> None:
                load(str(paths[0]))

            self._session.tasks.read(
                self, work, lambda _: self._use(paths[0]), label="Loading the model"
            )

        ask_paths(self._window, "A spaCy pipeline's folder", QFileDialog.FileMode.Directory, check)

    def _use(self, folder: Path | None) -> None:
        self._window.settings.put("tagger", str(folder or ""))
        offer = ("Tag this document", self.tag_document) if self._session.snapshot else None
        self._window.notice.say("The tagging model is ready.", offer=offer)
