"""The user's requests about raw text: the tagging model, tagging, and the original text."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QPushButton, QWidget

from postil.corpus import Corpus
from postil.errors import Cancelled, PostilError
from postil.progress import Progress
from postil_gui.widgets.basics import label, named, row, stack
from postil_gui.widgets.dialogs import ask_paths, confirm, show
lazy from postil.text import models, taggers
lazy from postil.text.download import download
lazy from postil_gui.shell.window import Window

type Action = Callable[[], object]

_ABOUT = (
    "Download a model from spaCy's makers at huggingface.co. That is the only thing for which "
    "Postil uses the network. Or choose the folder of any spaCy pipeline, in any language."
)


class ModelDialog(QDialog):
    """Each of `offers` is a line of text, the verb on its button, and what the button does."""

    def __init__(
        self,
        parent: QWidget,
        state: str,
        offers: list[tuple[str, str, Action]],
        others: dict[str, Action],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Tagging model")
        self.setMinimumWidth(520)
        rows = [
            row(label(text), None, self._button(verb, action, text), margins=(0, 0, 0, 0))
            for text, verb, action in offers
        ]
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        for title, action in others.items():
            buttons.addButton(self._button(title, action), QDialogButtonBox.ButtonRole.ActionRole)
        texts = label(state, wrap=True), label(_ABOUT, "muted", wrap=True)
        stack(self, *texts, *rows, None, buttons, margin=16, spacing=12)
        buttons.button(QDialogButtonBox.StandardButton.Close).setFocus()

    def _button(self, title: str, action: Action, subject: str = "") -> QPushButton:
        made = named(QPushButton(title), f"{title} {subject}".strip())
        made.clicked.connect(self.accept)
        made.clicked.connect(lambda: action())
        return made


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
        chosen = self.tagger

        def look(_: Progress) -> tuple[str | None, list[tuple[str, str, Action]]]:
            offers = [self._offer(model) for model in models.find_models(models.TAGGER)]
            return chosen or taggers.default_tagger(), offers

        def ask(found: tuple[str | None, list[tuple[str, str, Action]]]) -> None:
            present, offers = found
            state = (
                f"Postil tags raw text with {Path(present).name}."
                if present
                else "Postil has no tagging model yet."
            )
            others: dict[str, Action] = {"Choose a folder…": self._ask_folder}
            if chosen:
                others["Use the default"] = partial(self._use, "")
            show(ModelDialog(self._window, state, offers, others))

        self._session.tasks.read(self, look, ask)

    def _offer(self, model: models.Model) -> tuple[str, str, Action]:
        text = f"{model.title}: {model.name}"
        if model.location():
            return text, "Use", partial(self._use_model, model)
        verb = "Resume" if model.is_partial() else "Download"
        return f"{text}, about {model.megabytes} MB", verb, partial(self._download, model)

    def _download(self, model: models.Model) -> None:
        def stopped(error: PostilError) -> None:
            again = partial(self._download, model)
            if isinstance(error, Cancelled):
                text = f"The download of {model.name} was stopped."
                self._window.notice.say(text, offer=("Resume", again))
            else:
                self._window.notice.say(str(error), bad=True, offer=("Try again", again))

        if not self._session.tasks.is_running(model):
            self._session.tasks.read(
                model,
                lambda progress: download(model, progress),
                lambda _: self._use_model(model),
                stopped,
                label=f"Downloading {model.name}",
            )

    def _ask_folder(self) -> None:
        def check(paths: list[Path]) -> None:
            def work(_: Progress) -> None:
                taggers.load(str(paths[0]))

            self._session.tasks.read(
                self, work, lambda _: self._use(str(paths[0])), label="Loading the model"
            )

        ask_paths(self._window, "A spaCy pipeline's folder", QFileDialog.FileMode.Directory, check)

    def _use_model(self, model: models.Model) -> None:
        # As the default, the English model is kept from text in other languages.
        self._use("" if model == models.ENGLISH_TAGGER else model.name)

    def _use(self, tagger: str) -> None:
        self._window.settings.put("tagger", tagger)
        if tagger:
            text = f"All raw text will be tagged with {Path(tagger).name}."
        elif default := taggers.default_tagger():
            text = f"Raw text will be tagged with {Path(default).name}."
        else:
            self._window.notice.say("There is no default model, so raw text will not be tagged.")
            return
        offer = ("Tag this document", self.tag_document) if self._session.snapshot else None
        self._window.notice.say(text, offer=offer)
