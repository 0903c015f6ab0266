"""The user's requests to change the selection: corrections, splits, notes and marks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import QFileDialog, QLineEdit

from postil.arrays import Ints
from postil.corpus import Corpus
from postil.editing import states
from postil.errors import Cancelled, PostilError, StaleError
from postil.progress import Progress
from postil.spans import Spans
from postil.storage.snapshot import Snapshot
from postil.view import flagged
from postil_gui import keys
from postil_gui.review.chosen import chosen_rows
from postil_gui.widgets.dialogs import ask_paths, ask_save_path, ask_text, show
from postil_gui.widgets.typed_ahead import TypedAhead
lazy from postil.editing.reviewer import Reviewer
lazy from postil.exchange.patches.report import PatchReport
lazy from postil_gui.review.correction import (
    BulkDialog,
    Correction,
    TokenDialog,
    prepare_correction,
)
lazy from postil_gui.shell.window import Window

# Finds the positions to correct, off the UI thread.
Where = Callable[[Progress], Ints]


class EditCommands:
    def __init__(self, window: Window) -> None:
        self._window, self._session = window, window.session
        self._forms = TypedAhead(window, window.tasks)

    def change[T](
        self,
        snapshot: Snapshot,
        edit: Callable[[Reviewer], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[PostilError], object] | None = None,
    ) -> None:
        """Make an edit whose positions are those of `snapshot`."""

        def work(corpus: Corpus, progress: Progress) -> tuple[T, str]:
            try:
                return edit(reviewer := corpus.reviewer(snapshot, progress)), reviewer.description
            except StaleError:
                raise PostilError(
                    "The corpus changed meanwhile, so nothing was done. Try again."
                ) from None

        def finish(outcome: tuple[T, str]) -> None:
            said = (
                f"{outcome[1]}. {keys.spelled('undo')} undoes it."
                if outcome[1]
                else "Nothing was changed."
            )
            window.status.say(said)
            # A text box would take that key for its own text.
            if isinstance(window.focusWidget(), QLineEdit):
                window.tabs.currentWidget().setFocus()
            if done:
                done(outcome[0])

        window = self._window
        window.notice.withdraw_passing()
        self._session.write(work, finish, failed=failed)

    def step(self, back: bool) -> None:
        def tell(what: str) -> None:
            self._window.status.say(f"{'Undone' if back else 'Redone'}: {what}")
            # Whole documents have gone, and the next change would make that final.
            if back and what.startswith("Import "):
                redo = ("Redo", partial(self.step, False))
                self._window.notice.say(
                    f"Undone: {what}. Redo brings it back, until your next change.", offer=redo
                )
                self._window.notice.is_passing = True
            elif what.startswith(("Import ", "Apply ")):
                self._window.notice.hide()

        self._session.write(
            lambda corpus, progress: corpus.reviewer(progress=progress).step(back),
            tell,
            "Undoing" if back else "Redoing",
        )

    def correct(self, attribute: str = "pos") -> None:
        """One token gets a form with all its attributes; several get a preview."""
        grid = self._window.grid
        attribute = (grid.table.hasFocus() and grid.current_column()) or attribute
        if chosen := chosen_rows(self._window):
            self._correct(lambda _: chosen(), attribute)
        elif found := self._selected():
            self._correct(lambda _: np.arange(*found[1:]), attribute)

    def correct_hits(self) -> None:
        if result := self._window.search.current:
            self._correct(lambda _: result.ordered.edited_positions(), preview="")

    def split_token(self) -> None:
        self._ask(
            "word",
            "Split token",
            "Put a space wherever it should be split:",
            lambda reviewer, start, _, text: reviewer.reshape("split token", start, text=text),
        )

    def merge_tokens(self) -> None:
        """One selected token is merged with the next."""
        if (found := self._selected()) is None:
            return
        (snapshot, start, end), chosen = found, chosen_rows(self._window)

        def merge(reviewer: Reviewer) -> int:
            positions = chosen() if chosen else np.arange(start, max(end, start + 2))
            if positions[-1] - positions[0] >= len(positions):
                raise PostilError("Only tokens that stand side by side can be merged.")
            reviewer.reshape("merge tokens", int(positions[0]), len(positions))
            return int(positions[0])

        self.change(snapshot, merge, lambda first: self._session.select(first, first + 1))

    def reshape_sentence(self, action: str) -> None:
        if found := self._selected():
            self.change(found[0], lambda reviewer: reviewer.reshape(action, found[1]))

    def note(self, sentence: bool) -> None:
        self._ask(
            states.SENTENCE_NOTE if sentence else states.NOTE,
            "Note",
            f"Note on this {'sentence' if sentence else 'token'} (empty for none):",
            lambda reviewer, start, _, text: reviewer.note(start, text, sentence),
        )

    def toggle(self, attribute: str, whole_documents: bool = False) -> None:
        """Mark the selection as reviewed or left out; or unmark it, if all of it is marked."""
        snapshot, selection = self._session.snapshot, self._session.selection
        if not snapshot or selection is None or not (whole_documents or self._selected()):
            return
        documents = snapshot.documents
        whole = [
            documents.span(documents.index(name)) for name in self._window.tree.chosen_documents()
        ]
        chosen = None if whole_documents else chosen_rows(self._window)

        def edit(reviewer: Reviewer) -> None:
            spans = Spans.of(whole if whole_documents else [selection])
            if chosen:
                spans = Spans(positions := chosen(), positions + 1).joined()
            on = len(spans & flagged(snapshot, attribute)) < len(spans)
            (reviewer.exclude if attribute == states.EXCLUDED else reviewer.mark_reviewed)(
                spans, on
            )

        self.change(snapshot, edit)

    def export_patch(self) -> None:
        if opened := self._session.current:
            ask_save_path(
                self._window,
                "Export corrections",
                opened.name,
                [("Postil patch", ".jsonl")],
                lambda path: self._session.tasks.export(
                    lambda progress: opened.corpus.export_patch(path, progress), path
                ),
            )

    def apply_patch(self) -> None:
        def tell(report: PatchReport) -> None:
            self._window.notice.say(str(report), report.conflicts, bad=bool(report.conflicts))

        def apply(paths: list[Path]) -> None:
            self._session.write(
                lambda corpus, progress: corpus.apply_patch(paths[0], progress), tell, "Applying"
            )

        ask_paths(
            self._window,
            "Apply a colleague's corrections",
            QFileDialog.FileMode.ExistingFile,
            apply,
        )

    def set_author(self) -> None:
        def keep(name: str) -> None:
            self._window.settings.put("author", name)
            for opened in self._session.corpora:
                opened.corpus.author = name

        ask_text(
            self._window,
            "Your name",
            "The name to record with your changes:",
            self._window.settings.get("author", ""),
            keep,
        )

    def _selected(self) -> tuple[Snapshot, int, int] | None:
        snapshot, (start, end) = self._session.snapshot, self._session.selection or (0, 0)
        if snapshot and end > start:
            return snapshot, start, end
        self._window.status.say("Select a word first.")
        return None

    def _ask(
        self,
        attribute: str,
        title: str,
        question: str,
        edit: Callable[[Reviewer, int, int, str], Any],
    ) -> None:
        if (found := self._selected()) is None:
            return
        snapshot, start, end = found

        def present(_: Progress) -> str:
            of_sentence = attribute == states.SENTENCE_NOTE
            at = snapshot.sentence_span(snapshot.sentence_of(start))[0] if of_sentence else start
            return snapshot.texts(attribute, np.array([at]))[0]

        def answered(text: str) -> None:
            self.change(snapshot, lambda reviewer: edit(reviewer, start, end, text))

        self._forms.prepare(
            present,
            lambda text: ask_text(self._window, title, question, text, answered, True),
        )

    def _correct(
        self,
        where: Where,
        attribute: str = "pos",
        preview: str | None = None,
        confirm: bool = False,
    ) -> None:
        """With a `preview`, which is the value to start from, even one token gets a preview."""
        snapshot = self._session.snapshot
        if not snapshot:
            return
        first = attribute if attribute in snapshot.attributes else "pos"
        # Named here, so that its module, which has Qt classes, is loaded on the UI thread.
        read = partial(prepare_correction, snapshot)

        def apply(correction: Correction, positions: Ints, values: dict[str, str]) -> None:
            def ask_again(error: PostilError) -> None:
                if isinstance(error, Cancelled) or self._session.snapshot is not snapshot:
                    self._window.tasks.failed.emit(error)
                else:
                    ask(replace(correction, positions=positions), values, str(error))

            self.change(
                snapshot,
                lambda reviewer: reviewer.set(positions, values, confirm),
                failed=ask_again,
            )

        def ask(
            correction: Correction, typed: dict[str, str] | None = None, refusal: str = ""
        ) -> None:
            """After a refusal the form comes back with what was typed in it."""
            name, applied = next(iter(typed or [first])), partial(apply, correction)
            form: TokenDialog | BulkDialog
            if len(correction.positions) == 1 and preview is None:
                form = TokenDialog(self._window, correction, name, applied)
                form.widened.connect(partial(self._correct, self._uses(correction), confirm=True))
                for attribute, value in (typed or {}).items():
                    form.boxes[attribute].setText(value)
                form.boxes[name].selectAll()
            elif len(correction.positions):
                form = BulkDialog(self._window, self._session.tasks, correction, name, applied)
                form.box.setText(typed[name] if typed else preview or "")
                form.box.selectAll()
            else:
                return
            form.warn(refusal)
            show(form)

        self._forms.prepare(lambda progress: read(where(progress)), ask)

    def _uses(self, correction: Correction) -> Where:
        """The token, and those with its word in the documents that the tree has selected."""
        snapshot, scope = correction.snapshot, self._session.place.scope

        def find(progress: Progress) -> Ints:
            words = snapshot.columns["word"]
            alike = words.positions_of(words.at(int(correction.positions[0])), progress)
            return np.union1d(alike[scope.spans(snapshot).holds(alike)], correction.positions)

        return find
