"""The inspector: all about the selected token, with each count a link to its rows."""

from functools import partial

from PySide6.QtCore import QEvent, QUrl
from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QTextBrowser

from postil.analysis.usage import Usage
from postil_gui.inspector.in_engine import Facts, read_facts, read_usage
from postil_gui.inspector.report import Report
from postil_gui.state.place import Place
from postil_gui.state.session import Session
from postil_gui.theme import colours

# Up to this size a word's usage is found so quickly that it can come with the other facts.
_SMALL = 2_000_000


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
        session.selection_changed.connect(self._follow)
        session.changed.connect(self._follow)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._shown:
            self._show(*self._shown)

    def _follow(self) -> None:
        session = self._session
        revision, (start, end) = session.revision, session.selection
        if not revision:
            session.tasks.drop(self)
            self._shown = None
            self.clear()
            return

        def show(facts: Facts) -> None:
            if start == end or len(revision) > _SMALL:
                self._show(facts, None)
            if end > start:
                work = partial(read_usage, revision, start)
                session.tasks.read(self, work, partial(self._show, facts))

        session.tasks.read(self, partial(read_facts, revision, start, end), show)

    def _show(self, facts: Facts, usage: Usage | None) -> None:
        self._shown = (facts, usage)
        self._report = Report(facts, usage, colours(self))
        self.setHtml(self._report.html)

    def _open_link(self, url: QUrl) -> None:
        if self._report:
            filters = self._report.links[int(url.fragment())]
            self._session.go(Place(filters=filters, selection=self._session.place.selection))
