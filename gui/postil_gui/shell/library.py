"""Opening, creating and closing corpora, and remembering which were open."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer

from postil.corpus import Corpus, filling
from postil.errors import PostilError
from postil.progress import Progress
from postil_gui.settings import Settings
from postil_gui.state.place import Place, Selection
from postil_gui.state.session import OpenCorpus, Session
from postil_resources import SAMPLE

_RECENT = 10
_SAVE_AFTER_MS = 700


class Library:
    def __init__(self, session: Session, settings: Settings) -> None:
        self._session, self._settings = session, settings
        self.sample_path = settings.folder / "Sample.postil"
        # Not only on closing: after a crash, a corpus that did not reopen would seem to be lost.
        self._saved = ""
        soon = QTimer(session, singleShot=True, interval=_SAVE_AFTER_MS)
        soon.timeout.connect(self._save)
        session.corpora_changed.connect(soon.start)

    def recent(self) -> list[Path]:
        return [Path(path) for path in self._settings.texts("recent")]

    def is_sample(self, opened: OpenCorpus) -> bool:
        return opened.corpus.path == self.sample_path.absolute()

    def open(
        self,
        path: Path,
        create: bool = False,
        then: Callable[[OpenCorpus], object] | None = None,
        failed: Callable[[PostilError], object] | None = None,
    ) -> None:
        place = self._remembered_place(path.absolute())

        def work(_: Progress) -> OpenCorpus:
            corpus = Corpus(path, create)
            corpus.author = self._settings.get("author", "") or None
            try:
                return OpenCorpus(
                    corpus, corpus.file.snapshot(), corpus.file.database.read_only, place
                )
            except BaseException:
                corpus.close()
                raise

        def show(opened: OpenCorpus) -> None:
            same = [
                other for other in self._session.corpora if other.corpus.same_file(opened.corpus)
            ]
            if same:
                opened.corpus.close()
                self._session.go(same[0].place, corpus=same[0])
            else:
                self._session.add(opened)
            others = [str(other) for other in self.recent() if other != opened.corpus.path]
            self._settings.put("recent", [str(opened.corpus.path), *others][:_RECENT])
            if then:
                then(same[0] if same else opened)

        self._session.tasks.write(work, show, failed, "Opening")

    def open_sample(self, then: Callable[[OpenCorpus], object] | None = None) -> None:
        def make(progress: Progress) -> None:
            make_folder(self.sample_path.parent)
            with filling(self.sample_path) as corpus:
                if not len(corpus):
                    corpus.import_files(SAMPLE, progress=progress)

        self._session.tasks.write(make, lambda _: self.open(self.sample_path, then=then))

    def new_path(self, sources: Sequence[Path]) -> Path:
        """A free name in the user's data folder, after what is being imported."""
        first = sources[0].resolve()
        named = first if len(sources) == 1 else first.parent
        stem = (named.parent if named.name in ("pos", "txt") else named).stem[:100] or "Corpus"
        folder = self._settings.corpora_folder
        names = (f"{stem} {number}" if number > 1 else stem for number in count(1))
        return next(path for name in names if not (path := folder / f"{name}.postil").exists())

    def close(self, opened: OpenCorpus) -> None:
        self._remember_place(opened)
        self._session.close(opened)

    def remember(self) -> None:
        current = self._session.current
        ordered = sorted(self._session.corpora, key=lambda opened: opened is current)
        self._settings.put("open", [str(opened.corpus.path) for opened in ordered])
        for opened in ordered:
            self._remember_place(opened)

    def _save(self) -> None:
        self.remember()
        if (text := self._settings.text()) != self._saved:
            self._saved = text
            self._session.tasks.read(self, lambda _: self._settings.save(text))

    def _remember_place(self, opened: OpenCorpus) -> None:
        known = {*self._settings.texts("recent"), *self._settings.texts("open")}
        places: dict[str, Any] = self._settings.get("places", {})
        places = {path: place for path, place in places.items() if path in known}
        if opened.place.selection:
            places[str(opened.corpus.path)] = list(astuple(opened.place.selection))
        self._settings.put("places", places)

    def _remembered_place(self, path: Path) -> Place:
        places: dict[str, Any] = self._settings.get("places", {})
        match places.get(str(path)):
            case [int(document), int(offset), int(length)] if (
                0 <= min(document, offset, length) <= max(document, offset, length) < 2**31
            ):
                return Place(selection=Selection(document, offset, length))
        return Place()


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PostilError(f"The folder {folder} cannot be made: {error.strerror}.") from error
