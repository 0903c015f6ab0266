"""The search bar: the box, its switches and its scope, and the searches kept in the corpus."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QMenu, QWidget

from postil.errors import PostilError, QueryError
from postil.progress import Progress
from postil.search import Steps
from postil.storage.snapshot import Snapshot
from postil.wording import shortened
from postil_gui.keys import spelled
from postil_gui.search.box import SearchBox
from postil_gui.search.saved import SavedSearch
from postil_gui.search.scope import ScopeChoice
from postil_gui.state.search import Request, SearchState
from postil_gui.state.session import Session
from postil_gui.widgets.basics import button, label, mark_invalid, menu_text
from postil_gui.widgets.dialogs import ask_text
lazy from postil.hits import Hits, search
lazy from postil.query.completion import common_values
lazy from postil.query.engine.catalogue import Catalogue
lazy from postil.query.syntax.grammar import quote
lazy from postil_gui.search.builder import QueryBuilder


class SearchBar(QWidget):
    strategy_changed = Signal(str)

    def __init__(self, session: Session, state: SearchState) -> None:
        super().__init__()
        self._session, self._state = session, state
        self.strategy = "longest"
        self.box = SearchBox(session)
        self.all_forms = QCheckBox("All forms")
        self.all_forms.setToolTip("Find every form of a word: ran finds runs")
        self.scope = ScopeChoice(session, None)
        self._builder = button(f"Build a query ({spelled('build')})", self.open_builder, "form")
        history = button("Recent and saved searches", self.offer_history, "history")
        # The window places this under the bar.
        self.problem = label(style="error", wrap=True)
        self.problem.setContentsMargins(14, 5, 14, 5)
        self.problem.hide()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 0, 0, 0)
        layout.addWidget(self.box, 1)
        for widget in (history, self._builder, self.all_forms, self.scope):
            layout.addWidget(widget)
        self.setFocusProxy(self.box)

        self.box.submitted.connect(self.search)
        self.box.history_wanted.connect(self.offer_history)
        self.box.textEdited.connect(self._edited)
        self.all_forms.toggled.connect(self.search_again)
        self.scope.changed.connect(self.search_again)
        state.refused.connect(self._explain)
        state.changed.connect(lambda: self._explain(None))

    def search_for(self, text: str) -> None:
        self.box.setText(text)
        self.search()

    def search_selection(self) -> None:
        snapshot, (start, end) = self._session.snapshot, self._session.selection or (0, 0)
        if not snapshot or start == end:
            return

        def work(_: Progress) -> str:
            words = snapshot.texts("word", np.arange(start, min(end, start + 20)))
            if all(word.isalnum() for word in words):
                return " ".join(words)
            return " ".join(f"{quote(word)}%c" for word in words)

        self._session.tasks.read(self, work, self.search_for)

    def set_strategy(self, strategy: str) -> None:
        self.strategy = strategy
        self.strategy_changed.emit(strategy)
        self.search_again()

    def search_again(self) -> None:
        if self._state.request and self._state.request.label == self.box.text():
            self.search()

    def search(self) -> None:
        self._search(None)

    def _search(self, steps: Steps | None) -> None:
        text, opened = self.box.text(), self._session.current
        if opened is None or not text.strip():
            self._state.clear()
            return
        strategy, all_forms, spans = (
            self.strategy,
            self.all_forms.isChecked(),
            self.scope.resolver(),
        )

        session = self._session

        def find(snapshot: Snapshot, progress: Progress) -> Hits:
            return search(
                snapshot,
                text,
                strategy,
                spans(snapshot),
                all_forms,
                progress,
                session.include_excluded,
            )

        def remember() -> None:
            # History is a convenience: a corpus that cannot take it is still searched.
            self._session.tasks.write(
                lambda _: opened.corpus.saved_searches.remember(text), None, lambda _: None
            )

        self._state.search(Request(text, find), None if opened.read_only else remember, steps)

    def open_builder(self) -> None:
        if (snapshot := self._session.snapshot) is None:
            return

        def work(_: Progress) -> list[str]:
            return sorted(
                tag for tag, _ in common_values(Catalogue.of(snapshot).field("pos"), "", 200)
            )

        def show(tags: list[str]) -> None:
            builder = QueryBuilder(self.box, snapshot.attributes, tags)
            builder.built.connect(self.search_for)
            builder.drop()

        self._session.tasks.read("builder", work, show)

    def offer_history(self) -> None:
        if opened := self._session.current:
            self._session.tasks.read(
                "history",
                lambda _: (
                    opened.corpus.saved_searches.all(),
                    opened.corpus.saved_searches.history(),
                ),
                lambda found: self._show_history(*found),
            )

    def save_search(self) -> None:
        text, state = self.box.text(), self._state
        if not text.strip():
            return
        saved = SavedSearch(
            text,
            self.strategy,
            self.all_forms.isChecked(),
            self._session.include_excluded,
            self.scope.choice(),
            state.typed[1].steps if state.typed and state.typed[0].label == text else (),
        )
        ask_text(
            self,
            "Save search",
            "Name for this search:",
            shortened(text),
            lambda name: self._session.write(lambda corpus, _: saved.save(corpus, name)),
        )

    def _open_saved(self, name: str, query: str) -> None:
        def restore(saved: SavedSearch) -> None:
            if self._session.current is not opened:
                return
            # With no search under way, the controls change without starting one each.
            self._state.clear()
            self.box.setText(saved.query)
            self.set_strategy(saved.strategy)
            self.all_forms.setChecked(saved.all_forms)
            self._session.set_include_excluded(saved.include_excluded)
            self.scope.restore(saved.scope)
            self._search(saved.steps)

        if opened := self._session.current:
            load = partial(SavedSearch.load, opened.corpus, name, query)
            self._session.tasks.read("saved search", lambda _: load(), restore)

    def _show_history(self, saved: dict[str, str], recent: list[str]) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        sections = {
            "Saved": {name: partial(self._open_saved, name, str(saved[name])) for name in saved},
            "Recent": {text: partial(self.search_for, text) for text in recent[:15]},
        }
        for title, entries in sections.items():
            if entries:
                menu.addAction(title).setEnabled(False)
                for name, chosen in entries.items():
                    menu.addAction(menu_text(shortened(name, 80)), chosen)
                menu.addSeparator()
        menu.addAction("Save this search…", self.save_search).setEnabled(bool(self.box.text()))
        if saved:
            forget = menu.addMenu("Forget a saved search")
            for name in saved:
                forget.addAction(menu_text(shortened(name, 80)), partial(self._forget, name))
        menu.popup(self.box.mapToGlobal(self.box.rect().bottomLeft()))

    def _forget(self, name: str) -> None:
        self._session.write(lambda corpus, _: SavedSearch.forget(corpus, name))

    def _edited(self, text: str) -> None:
        self._explain(None)
        if not text:
            self._state.clear()

    def _explain(self, error: PostilError | None) -> None:
        mark_invalid(self.box, isinstance(error, QueryError))
        text = str(error or "")
        self.problem.setText(text[:1].upper() + text[1:])
        self.problem.setVisible(error is not None)
        if isinstance(error, QueryError) and error.column:
            self.box.point_at(error.column)
