"""The user's requests to change the selection: corrections, splits, notes and marks."""

from collections.abc import Callable
from functools import partial

import numpy as np

from postil.arrays import Bools
from postil.editing import states
from postil.errors import Cancelled, PostilError
from postil.spans import Spans
from postil_gui import keys
from postil_gui.commands.context import Context
from postil_gui.commands.in_engine import edits as in_engine
from postil_gui.commands.in_engine.edits import Correction, Edit, Positions
from postil_gui.engine.corpus import Revision
from postil_gui.engine.tasks import Done, Failed
from postil_gui.state.search import SearchState
from postil_gui.widgets.dialogs import ask_text, show
from postil_gui.widgets.typed_ahead import TypedAhead
lazy from postil_gui.commands.correction_forms import BulkDialog, TokenDialog


class EditCommands:
    """`chosen_rows` gives the tokens of the rows that are selected, if they are several."""

    def __init__(
        self, context: Context, search: SearchState, chosen_rows: Callable[[], Positions | None]
    ) -> None:
        self._context, self._session = context, context.session
        self._search, self._chosen_rows = search, chosen_rows
        self._forms = TypedAhead(context.window, self._session.tasks)

    def change[T](
        self, seen: Revision, edit: Edit[T], done: Done[T] = None, failed: Failed = None
    ) -> None:
        """Make an edit whose positions are those of a revision."""

        def finish(outcome: tuple[T, str]) -> None:
            result, what = outcome
            undoing = f"{what}. {keys.spelled('undo')} undoes it."
            self._context.say(undoing if what else "Nothing was changed.")
            if done:
                done(result)

        self._context.notice.withdraw_passing()
        self._session.write(
            partial(in_engine.make, self._present(seen), edit), finish, failed=failed
        )

    def step(self, back: bool) -> None:
        def tell(outcome: tuple[str, int]) -> None:
            what, added = outcome
            self._context.say(f"{'Undone' if back else 'Redone'}: {what}")
            notice.withdraw_report()
            # Whole documents have gone, and the next change would make that final.
            if back and added < 0:
                text = f"Undone: {what}. Redo brings it back, until your next change."
                notice.report(text, offer=("Redo", partial(self.step, False)))
                notice.is_passing = True

        notice = self._context.notice
        self._session.write(partial(in_engine.step, back), tell, "Undoing" if back else "Redoing")

    def correct(self, attribute: str = "pos") -> None:
        """One token gets a form with all its attributes; several get a preview."""
        if chosen := self._chosen_rows():
            self._correct(chosen, attribute)
        elif self._selected():
            self._correct(partial(in_engine.between, *self._session.selection), attribute)

    def correct_hits(self) -> None:
        if result := self._search.current:
            self._correct(partial(result.positions, None), preview="")

    def add_attribute(self) -> None:
        def add(name: str) -> None:
            if (revision := self._session.revision) is not None:
                self.change(revision, partial(in_engine.add_attribute, name))

        question = "The name of a column for your own annotation, such as sense:"
        ask_text(self._context.window, "Add an attribute", question, "", add)

    def split_token(self) -> None:
        question = "Put a space wherever it should be split:"
        self._ask("word", "Split token", question, partial(in_engine.reshape, "split token"))

    def merge_tokens(self) -> None:
        """One selected token is merged with the next."""
        if seen := self._selected():
            start, end = self._session.selection
            find = self._chosen_rows() or partial(in_engine.between, start, max(end, start + 2))
            edit = partial(in_engine.merge_tokens, find)
            self.change(seen, edit, lambda first: self._session.select(first, first + 1))

    def reshape_sentence(self, action: str) -> None:
        if seen := self._selected():
            self.change(seen, partial(in_engine.reshape, action, self._session.selection[0], ""))

    def note(self, sentence: bool) -> None:
        question = f"Note on this {'sentence' if sentence else 'token'} (empty for none):"
        attribute = states.SENTENCE_NOTE if sentence else states.NOTE
        self._ask(attribute, "Note", question, partial(in_engine.note, sentence))

    def toggle(self, attribute: str) -> None:
        """Mark the selection as reviewed or left out; or unmark it, if all of it is marked."""
        if seen := self._selected():
            where = self._chosen_rows() or Spans.of([self._session.selection])
            self.change(seen, partial(in_engine.toggle, seen, attribute, where))

    def toggle_documents(self, attribute: str) -> None:
        if seen := self._session.revision:
            indexes = map(seen.documents.index, self._session.chosen_documents())
            where = Spans.of(map(seen.documents.span, indexes))
            self.change(seen, partial(in_engine.toggle, seen, attribute, where))

    def set_author(self) -> None:
        def keep(name: str) -> None:
            self._context.settings.put("author", name)
            self._session.author = name

        question = "The name to record with your changes:"
        ask_text(self._context.window, "Your name", question, self._session.author, keep)

    def _present(self, seen: Revision) -> Revision:
        """A new engine may have opened the same revision while a form was being filled in."""
        now = self._session.revision
        return now if now is not None and now.number == seen.number else seen

    def _selected(self) -> Revision | None:
        start, end = self._session.selection
        if start == end:
            self._context.say("Select a word first.")
        return self._session.revision if start < end else None

    def _ask(self, attribute: str, title: str, question: str, edit: Callable[..., None]) -> None:
        """`edit` takes the selected position, the answer and a reviewer."""
        if (seen := self._selected()) is None:
            return
        position = self._session.selection[0]

        def answered(text: str) -> None:
            self.change(seen, partial(edit, position, text))

        self._forms.prepare(
            partial(in_engine.value_at, seen, attribute, position),
            lambda text: ask_text(self._context.window, title, question, text, answered, True),
        )

    def _correct(
        self,
        find: Positions,
        attribute: str = "pos",
        preview: str | None = None,
        confirm: bool = False,
    ) -> None:
        """With a `preview`, which is the value to start from, even one token gets a preview."""
        session, window, seen = self._session, self._context.window, self._session.revision
        if not seen:
            return

        def apply(correction: Correction, ticks: Bools, values: dict[str, str]) -> None:
            def ask_again(error: PostilError) -> None:
                if isinstance(error, Cancelled) or self._present(seen) is not session.revision:
                    session.tasks.failed.emit(error)
                else:
                    ask(correction, ticks, values, str(error))

            edit = partial(in_engine.set_values, correction.finder(ticks), values, confirm)
            self.change(seen, edit, failed=ask_again)

        def ask(correction: Correction, ticks: Bools, typed: dict[str, str], refusal: str) -> None:
            """After a refusal the form comes back with what was typed in it."""
            name, applied = next(iter(typed or [correction.first])), partial(apply, correction)
            form: TokenDialog | BulkDialog
            if correction.total == 1 and preview is None:
                form = TokenDialog(window, correction, name, applied)
                uses = partial(correction.uses_of_word, session.place.scope)
                form.widened.connect(partial(self._correct, uses, confirm=True))
                for attribute, value in typed.items():
                    form.boxes[attribute].setText(value)
                form.boxes[name].selectAll()
            elif correction.total:
                form = BulkDialog(window, session.tasks, correction, name, applied, ticks)
                form.box.setText(typed[name] if typed else preview or "")
                form.box.selectAll()
            else:
                return
            form.warn(refusal)
            show(form)

        self._forms.prepare(
            partial(Correction, seen, find, attribute),
            lambda c: ask(c, np.ones(c.total, bool), {}, ""),
        )
