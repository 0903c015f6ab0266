"""The reading pane: the document that holds the selection, with its matches marked."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QWidget

from postil.arrays import Ints
from postil_gui.keys import spelled
from postil_gui.reading.document import Paragraph
from postil_gui.reading.following import FollowingText
from postil_gui.reading.layouts import LEMMAS_AND_TAGS
from postil_gui.reading.legend import Legend
from postil_gui.settings import Settings
from postil_gui.state.place import Selection
from postil_gui.state.rows import RowState
from postil_gui.state.search import SearchState
from postil_gui.state.session import Session
from postil_gui.theme import colours, fading_icon, scaled
from postil_gui.widgets.basics import ElidedLabel, button, label, row, stack, switch
from postil_gui.widgets.deferred import Deferred
lazy from postil_gui.reading.arcs import ArcsView
lazy from postil_gui.reading.original import OriginalView

SIZES = (9, 10, 11, 12, 13, 14, 16, 18, 21, 24, 28, 36)
DEFAULT_SIZE = 12


class ReadingPane(QWidget):
    def __init__(
        self, session: Session, rows: RowState, search: SearchState, settings: Settings
    ) -> None:
        super().__init__()
        self._session, self._rows, self._search, self._settings = session, rows, search, settings
        size = settings.get("text size", DEFAULT_SIZE)
        self._size = size if size in SIZES else DEFAULT_SIZE
        self._hits_lead = self._had_matches = False
        self.view = FollowingText(session)
        self.view.highlighter = self._highlights
        self.title = ElidedLabel()
        self.title.setFont(scaled(self.font(), 1.05, bold=True))
        self.match_count = label(style="muted")
        self._match_buttons = row(
            self.match_count,
            button(
                f"Previous match ({spelled('previous match')})", lambda: self.go_to_match(-1), "up"
            ),
            button(f"Next match ({spelled('next match')})", lambda: self.go_to_match(1), "down"),
            margins=(0, 0, 6, 0),
        )
        self.switches = {
            "lines": switch("Sentences", self._restyle, "A sentence a line"),
            "interlinear": switch("Interlinear", self._restyle, "Lemma and tag under each word"),
            "colour": switch("Colour", self._restyle, "Colour words by their tags"),
            "arcs": switch("Arcs", self._restyle, "Draw the selected sentence's dependencies"),
        }
        self.show_original = switch(
            "Original", self._show_original, "This text was reconstructed. See it as it came."
        )
        self.show_original.hide()
        self.original = Deferred(self._make_original)
        self.original.hide()
        self.arcs = Deferred(self._make_arcs)
        self.legend = Legend()
        self._turners = [
            button(
                f"Previous document ({spelled('previous document')})", lambda: self.turn(-1), "back"
            ),
            button(f"Next document ({spelled('next document')})", lambda: self.turn(1), "forward"),
        ]
        for turner, name in zip(self._turners, ("back", "forward"), strict=True):
            turner.setIcon(fading_icon(name))
        top = row(
            *self._turners,
            self.title,
            self.show_original,
            None,
            self._match_buttons,
            *self.switches.values(),
            button("A−", lambda: self.resize_text(-1), tip="Smaller text"),
            button("A+", lambda: self.resize_text(1), tip="Larger text"),
            margins=(4, 4, 8, 4),
        )
        top.setObjectName("page")
        stack(
            self, top, row(self.view, self.original, margins=(0, 0, 0, 0)), self.legend, self.arcs
        ).setStretch(1, 1)
        self.setFocusProxy(self.view)
        for name, wanted in {name: settings.get(name, False) for name in self.switches}.items():
            self.switches[name].setChecked(wanted)
        self._restyle()
        self._show_matches()

        self.view.document_changed.connect(self._show_document)
        self.view.followed.connect(self._show_original)
        self.view.followed.connect(self._show_matches)
        session.snapshot_changed.connect(self._show_arcs)
        rows.changed.connect(lambda: self._matches_changed(hits=False))
        search.changed.connect(lambda: self._matches_changed(hits=True))

    def resize_text(self, steps: int) -> None:
        """No steps gives the usual size again."""
        at = max(min(SIZES.index(self._size) + steps, len(SIZES) - 1), 0)
        self._size = SIZES[at] if steps else DEFAULT_SIZE
        self._restyle()

    def turn(self, documents: int) -> None:
        snapshot, selection = self._session.snapshot, self._session.selection
        if snapshot and selection:
            index = snapshot.documents.of(selection[0]) + documents
            if 0 <= index < len(snapshot.documents):
                start = snapshot.documents.span(index)[0]
                self._session.select(start, start)

    def go_to_match(self, direction: int) -> None:
        matches, selection = self._matches(), self._session.selection
        if matches is None or not len(matches[0]) or selection is None:
            return
        starts, ends = matches
        after = direction > 0 and selection[1] > selection[0]
        at = int(starts.searchsorted(starts.dtype.type(selection[0]), "right" if after else "left"))
        at = (at - (direction < 0)) % len(starts)
        end = starts[at] + 1 if ends is None else ends[at]
        self._session.select(int(starts[at]), int(end), step="match")

    def keep_place(self) -> None:
        """If the selection is out of view, make what is in view the place to come back to."""
        document, opened = self.view.document, self._session.current
        if not document or not opened or self.view.is_behind:
            return
        if self.view.token_box(self.view.selection[0]) is None:
            here = self.view.position_at(QPointF(0, self.view.height() / 3)) or document.start
            opened.place = replace(
                opened.place, selection=Selection.at(document.snapshot, here, here)
            )

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and event.angleDelta().y():
            self.resize_text(1 if event.angleDelta().y() > 0 else -1)

    def _make_original(self) -> OriginalView:
        return OriginalView(self._session.tasks)

    def _show_original(self) -> None:
        document = self.view.document
        reconstructed = document is not None and document.is_reconstructed
        self.show_original.setVisible(reconstructed)
        self.original.setVisible(reconstructed and self.show_original.isChecked())
        if document and reconstructed and self.show_original.isChecked():
            self.original.content.show_at(document, self.view.selection[0])

    def _make_arcs(self) -> ArcsView:
        view = ArcsView(self._session)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        view.addAction("Save the arcs as SVG or PNG…", view.save)
        return view

    def _show_arcs(self) -> None:
        snapshot = self._session.snapshot
        has_trees = snapshot is not None and "head" in snapshot.attributes
        self.switches["arcs"].setVisible(has_trees)
        self.arcs.setVisible(has_trees and self.switches["arcs"].isChecked())

    def _restyle(self) -> None:
        on = {name: each.isChecked() for name, each in self.switches.items()}
        for name, value in (on | {"text size": self._size}).items():
            self._settings.put(name, value)
        self.legend.setVisible(on["colour"])
        self._show_arcs()
        self.view.set_look(self._size, LEMMAS_AND_TAGS if on["interlinear"] else (), on["colour"])
        self.view.set_by_sentence(on["lines"] or on["interlinear"])

    def _show_document(self) -> None:
        document = self.view.document
        self.title.setText(document.title if document else "")
        self.legend.show_tags(document.tags if document else [])
        index, count = (document.index, len(document.snapshot.documents)) if document else (0, 0)
        self._turners[0].setEnabled(index > 0)
        self._turners[1].setEnabled(index < count - 1)

    def _matches(self) -> tuple[Ints, Ints | None] | None:
        """The hits or the filters' matches, whichever were asked for last."""
        rows, result = self._rows.current, self._search.current
        filtered = None if rows is None else rows.matches
        if result is not None and (self._hits_lead or filtered is None):
            return result.ordered.starts, result.ordered.ends
        return None if filtered is None else (filtered, None)

    def _matches_changed(self, hits: bool) -> None:
        self._hits_lead, had_any = hits, self._had_matches
        self._had_matches = self._matches() is not None
        self._show_matches()
        if had_any or self._had_matches:
            self.view.viewport().update()

    def _show_matches(self) -> None:
        matches = self._matches()
        self._match_buttons.setVisible(matches is not None)
        if matches is not None:
            starts, (start, end) = matches[0], self.view.selection
            at = int(starts.searchsorted(starts.dtype.type(start)))
            on_one = end > start and at < len(starts) and starts[at] == start
            total = f"{len(starts):,} {'match' if len(starts) == 1 else 'matches'}"
            self.match_count.setText(f"{at + 1:,} of {len(starts):,}" if on_one else total)

    def _highlights(self, paragraph: Paragraph) -> Iterator[tuple[int, int, str]]:
        rows, result, document = self._rows.current, self._search.current, self.view.document
        if document is None or document.snapshot is not self._session.snapshot:
            return
        theme = colours(self)
        if result is not None:
            starts, ends = result.overlapping(paragraph.start, paragraph.end)
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
                yield start, end, theme.hit
        if rows is not None and rows.matches is not None:
            positions = np.arange(paragraph.start, paragraph.end)
            for position in positions[rows.has(positions)].tolist():
                yield position, position + 1, theme.match
