"""The inspector: all about the selected token, with each count a link to its rows."""

from functools import partial

from PySide6.QtCore import QEvent, QTimer, QUrl
from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QTextBrowser

from postil.analysis.usage import Usage, usage_at
from postil_gui.inspector.report import Facts, Report, read_facts
from postil_gui.state.place import Place
from postil_gui.state.session import Session
from postil_gui.theme import colours

# Up to this size a word's usage is found so quickly that it can come with the other facts.
_SMALL = 2_000_000
_AFTER_EDIT_MS = 25


class InspectorPane(QTextBrowser):
    def __init__(self, session: Session) -> None:
        self._shown: tuple[Facts, Usage | None] | None = None
        super().__init__(openLinks=False)
        self.setAccessibleName("Inspector")
        self.setObjectName("inspector")
        self._session = session
        self._report: Report | None = None
        self.document().setDocumentMargin(14)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.anchorClicked.connect(self._open_link)
        # A moment later, so that the text and the grid are read first.
        soon = QTimer(self, singleShot=True)
        soon.timeout.connect(self._follow)
        session.selection_changed.connect(
            lambda origin: soon.start(_AFTER_EDIT_MS * (origin is session))
        )

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._shown:
            self._show(*self._shown)

    def _follow(self) -> None:
        session = self._session
        snapshot, selection = session.snapshot, session.selection
        if snapshot is None or selection is None:
            session.tasks.drop(self)
            self._shown = None
            self.clear()
            return
        start, end = selection
        is_small = len(snapshot) <= _SMALL

        def show(facts: Facts) -> None:
            if start == end or not is_small:
                self._show(facts, None)
            if end > start:
                read = session.tasks.read if is_small else session.tasks.read_later
                read(self, partial(usage_at, snapshot, start), partial(self._show, facts))

        session.tasks.glance(self, lambda: read_facts(snapshot, start, end), show)

    def _show(self, facts: Facts, usage: Usage | None) -> None:
        self._shown = (facts, usage)
        self._report = Report(facts, usage, colours(self))
        self.setHtml(self._report.html)

    def _open_link(self, url: QUrl) -> None:
        if self._report:
            filters = self._report.links[int(url.fragment())]
            self._session.go(Place(filters=filters, selection=self._session.place.selection))
