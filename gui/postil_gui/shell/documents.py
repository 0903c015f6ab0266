"""The user's requests to rename, describe, remove, export and go to documents."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from postil.corpus import Scope
from postil.progress import Progress
from postil.query.addresses import find_address
from postil.wording import counted, quoted
from postil_gui.state.session import Session
from postil_gui.widgets.dialogs import ask_save_path, ask_text, confirm
lazy from postil.formats.writers import WRITERS


class DocumentCommands:
    def __init__(self, window: QWidget, session: Session, chosen: Callable[[], list[str]]) -> None:
        self._window, self._session, self._chosen = window, session, chosen

    def rename(self) -> None:
        opened = self._session.current

        def apply(new_name: str) -> None:
            self._session.write(lambda c, _: c.rename_document(names[0], new_name), corpus=opened)

        if names := self._chosen():
            question = f"New name for {quoted(names[0])}:"
            ask_text(self._window, "Rename document", question, names[0], apply)

    def describe(self) -> None:
        names = self._chosen()

        def apply(text: str) -> None:
            key, _, value = (part.strip() for part in text.partition("="))
            self._session.write(lambda corpus, _: corpus.set_metadata(names, {key: value}))

        if names:
            question = (
                f"For {counted(len(names), 'document')}, as in genre = letter. No value removes it."
            )
            ask_text(self._window, "Set metadata", question, "", apply)

    def remove(self) -> None:
        names, opened = self._chosen(), self._session.current
        if not names or opened is None:
            return
        what = quoted(names[0]) if len(names) == 1 else counted(len(names), "document")
        confirm(
            self._window,
            f"Remove {what} from {opened.name}?",
            "Undo brings it back. The files that were imported are not touched.",
            "Remove",
            lambda: self._session.write(
                lambda c, _: c.remove_documents(names), None, "Removing", opened
            ),
        )

    def export(self, whole: bool, as_imported: bool = False) -> None:
        opened, scope = self._session.current, self._session.place.scope
        if opened is None:
            return
        names = None if whole else self._chosen()

        def kinds(_: Progress) -> list[tuple[str, str]]:
            return [(writer.title, writer.extensions[0]) for writer in WRITERS]

        def part() -> Scope:
            return scope.spans(opened.corpus.file.snapshot()) if scope and not whole else names

        def write(path: Path, notes: bool) -> None:
            self._session.tasks.export(
                lambda progress: opened.corpus.export(
                    path,
                    part(),
                    as_imported=as_imported,
                    notes=notes,
                    warn=False,
                    progress=progress,
                ),
                path,
            )

        def check(path: Path) -> None:
            def look(_: Progress) -> tuple[str, bool]:
                losses = partial(opened.corpus.export_losses, path, part(), as_imported=as_imported)
                lost, has_notes = losses(), not (as_imported or opened.corpus.notes().is_empty())
                return lost, has_notes and losses(notes=True) != lost

            def ask(found: tuple[str, bool]) -> None:
                (lost, can_hold_notes), plainly = found, partial(write, path, False)
                other = (
                    ("Export with the notes", partial(write, path, True))
                    if can_hold_notes
                    else None
                )
                if lost:
                    confirm(
                        self._window,
                        lost,
                        "The corpus itself is not changed.",
                        "Export",
                        plainly,
                        other,
                    )
                else:
                    plainly()

            self._session.tasks.read(self, look, ask, label="Preparing the export")

        name = opened.name if names is None else scope.label or names[0]
        self._session.tasks.read(
            self, kinds, lambda found: ask_save_path(self._window, "Export", name, found, check)
        )

    def go_to(self) -> None:
        snapshot, selection = self._session.snapshot, self._session.selection
        if snapshot is None or selection is None:
            return
        here = snapshot.documents.of(selection[0])

        def find(text: str) -> None:
            self._session.tasks.read(
                self,
                lambda _: find_address(snapshot, text, here),
                lambda s: self._session.select(*s),
            )

        example = f"{snapshot.documents.names[here][:40]}:12"
        question = f"Document and sentence, as in {example}. Or just 12, or 12:3 for a token."
        ask_text(self._window, "Go to", question, "", find)
