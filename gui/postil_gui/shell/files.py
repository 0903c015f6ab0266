"""The user's requests to open, import and export files."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog, QWidget

from postil.corpus import Corpus, filling
from postil.errors import Cancelled, PostilError
from postil.progress import Progress
from postil_gui.settings import Settings
from postil_gui.shell.library import Library, make_folder
from postil_gui.shell.notice import Notice
from postil_gui.state.session import OpenCorpus, Session
from postil_gui.widgets.dialogs import ask_paths, ask_save_path, ask_text, show
lazy from postil.formats.reader import Guess, Options
lazy from postil.importing.importer import preview
lazy from postil.importing.report import ImportReport
lazy from postil_gui.shell.columns_dialog import ColumnsDialog

_CORPUS_KIND = ("Postil corpus", ".postil")


class Files:
    def __init__(
        self,
        window: QWidget,
        session: Session,
        library: Library,
        notice: Notice,
        settings: Settings,
    ) -> None:
        self._settings = settings
        self._window, self._session, self._library, self._notice = window, session, library, notice

    def take(self, paths: Sequence[Path]) -> None:
        """Open the corpora among some paths, and import the rest."""
        corpora = [path for path in paths if path.suffix.lower() == ".postil"]
        sources = [path for path in paths if path not in corpora]
        for path in corpora[:-1]:
            self._library.open(path)
        if corpora:
            then = (lambda opened: self.import_paths(sources, opened)) if sources else None
            self._library.open(corpora[-1], then=then)
        elif sources:
            self.import_paths(sources, self._session.current)

    def import_paths(self, paths: Sequence[Path], into: OpenCorpus | None, **options: Any) -> None:
        """Ask about any columns that must be guessed, then import."""
        corrections: dict[tuple[str, ...], tuple[str, ...]] = {}

        def look(_: Progress) -> list[Guess]:
            return preview(paths, Options(encoding=options.get("encoding")))

        def ask(guesses: list[Guess]) -> None:
            if not guesses:
                self._import(paths, into, corrections=corrections, **options)
                return

            def answered(names: tuple[str, ...]) -> None:
                corrections[guesses[0].columns] = names
                ask(guesses[1:])

            show(ColumnsDialog(self._window, guesses[0], answered))

        if into is None or self._library.is_sample(into):
            self._session.tasks.write(look, ask, self._failed, "Looking at the files")
            return
        work, added = self._work(paths, options), partial(self._added, into, len(into.snapshot))

        # One task: an undo between the looking and the import would take back another change.
        def look_and_import(corpus: Corpus, progress: Progress) -> list[Guess] | ImportReport:
            return look(progress) or work(corpus, progress)

        def finish(outcome: list[Guess] | ImportReport) -> None:
            if isinstance(outcome, list):
                ask(outcome)
            else:
                added(outcome)

        self._session.write(look_and_import, finish, "Importing", into, self._failed)

    def ask_import_as(self) -> None:
        def chosen(paths: list[Path]) -> None:
            ask_text(
                self._window,
                "Import with an encoding",
                "The files' encoding, such as cp1250, cp1251, mac_roman, shift_jis or gb18030:",
                "",
                lambda encoding: self.import_paths(paths, self._session.current, encoding=encoding),
            )

        ask_paths(self._window, "Import files", QFileDialog.FileMode.ExistingFiles, chosen)

    def _work(
        self, paths: Sequence[Path], options: dict[str, Any]
    ) -> Callable[[Corpus, Progress], ImportReport]:
        tagger = self._settings.get("tagger", "") or None
        return lambda corpus, progress: corpus.import_files(
            paths, tagger=tagger, strict=False, progress=progress, **options
        )

    def _added(self, into: OpenCorpus, before: int, report: ImportReport) -> None:
        if report.documents and into is self._session.current:
            self._session.select(before, before)
        self._report(report, f"Added to {into.name}.")

    def _import(self, paths: Sequence[Path], into: OpenCorpus | None, **options: Any) -> None:
        """With no corpus to take them, or only the sample, the files make a new one."""
        work = self._work(paths, options)
        if into is not None and not self._library.is_sample(into):
            added = partial(self._added, into, len(into.snapshot))
            self._session.write(work, added, "Importing", into, self._failed)
            return

        def create(progress: Progress) -> tuple[Path, ImportReport]:
            path = self._library.new_path(paths)
            make_folder(path.parent)
            with filling(path) as corpus:
                return path, work(corpus, progress)

        def open_new(made: tuple[Path, ImportReport]) -> None:
            path, report = made
            if report.documents:
                self._library.open(path)
            self._report(report, f"The new corpus is {path}")

        self._session.tasks.write(create, open_new, self._failed, "Importing")

    def ask_open(self) -> None:
        kinds = "Postil corpora (*.postil);;All files (*)"
        folder = next((path.parent for path in self._library.recent()), None)

        def open_all(paths: list[Path]) -> None:
            for path in paths:
                self._library.open(path)

        ask_paths(
            self._window, "Open corpus", QFileDialog.FileMode.ExistingFiles, open_all, kinds, folder
        )

    def ask_new(self) -> None:
        ask_save_path(self._window, "New corpus", "Corpus", [_CORPUS_KIND], self._create)

    def ask_save_copy(self) -> None:
        self._ask_copy("Save a copy to pass on", "copy", Corpus.save_copy)

    def ask_save_backup(self) -> None:
        self._ask_copy("Save a full backup", "backup", lambda c, path, _: c.save_backup(path))

    def _ask_copy(
        self, title: str, word: str, save: Callable[[Corpus, Path, Progress], None]
    ) -> None:
        if opened := self._session.current:
            ask_save_path(
                self._window,
                title,
                f"{opened.name} {word}",
                [_CORPUS_KIND],
                lambda path: self._session.tasks.export(partial(save, opened.corpus, path), path),
            )

    def ask_import(self) -> None:
        ask_paths(self._window, "Import files", QFileDialog.FileMode.ExistingFiles, self.take)

    def ask_import_folder(self) -> None:
        ask_paths(self._window, "Import a folder", QFileDialog.FileMode.Directory, self.take)

    def _create(self, path: Path) -> None:
        if path.exists():
            self._notice.say(f"{path.name} is there already, and was left alone.", bad=True)
        else:
            self._library.open(path, create=True)

    def _report(self, report: ImportReport, where: str) -> None:
        details = [*map(str, report.failures), *report.grouped_notes()]
        headline = f"{report.headline()} {where}" if report.documents else report.headline()
        self._notice.say(headline, details, bad=bool(report.failures))

    def _failed(self, error: PostilError) -> None:
        self._notice.say(str(error), bad=not isinstance(error, Cancelled))
