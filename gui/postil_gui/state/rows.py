"""The rows that the scope, the filters and the sort order give."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from postil.errors import Cancelled, PostilError
from postil.query.rows import Sorting
from postil_gui.engine.corpus import Change
from postil_gui.engine.messages import EngineStopped
from postil_gui.state.in_engine import Location, Rows
from postil_gui.state.session import Session


class RowState(QObject):
    """`rows` lag behind the session's revision while new ones are found."""

    changed = Signal()
    # A filter that cannot be used. The rows stay as they were.
    refused = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.sorting: Sorting | None = None
        self.rows: Rows | None = None
        self._applied: Sorting | None = None
        # One change of place can come as three signals, and needs one look.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._select)
        session.changed.connect(self._follow_corpus)
        session.scope_changed.connect(self._soon.start)
        session.filters_changed.connect(self._soon.start)

    @property
    def current(self) -> Rows | None:
        return self.rows if self.rows and self.rows.revision is self._session.revision else None

    def sort(self, sorting: Sorting | None) -> None:
        self.sorting = sorting
        self._soon.start()

    def _follow_corpus(self, change: Change) -> None:
        if change.tokens:
            self.sort(None if change.corpus else self.sorting)

    def _select(self) -> None:
        session = self._session
        if session.revision is None:
            session.tasks.drop(self)
            self._show(None)
            return
        # Undo may have taken the sorted column away.
        before = self.rows.revision.attributes if self.rows else []
        if self.sorting and self.sorting.column in set(before) - set(session.revision.attributes):
            self.sorting = None
        work = partial(Rows, session.revision, session.place, self.sorting, session.selection[0])
        label = "Sorting" if self.sorting else "Filtering" if session.place.filters else ""
        session.tasks.read(self, work, self._locate, self._fail, label)

    def _locate(self, rows: Rows, found: Location | None = None) -> None:
        """The grid must have its cursor as soon as it has its rows, and the user may move on."""
        rows.selected, position = found or rows.selected, self._session.selection[0]
        if rows.selected.position == position:
            self._show(rows)
        else:
            work = partial(rows.locate, position)
            self._session.tasks.read_quickly(self, work, partial(self._locate, rows))

    def _show(self, rows: Rows | None) -> None:
        self.rows, self._applied = rows, self.sorting
        self.changed.emit()

    def _fail(self, error: PostilError) -> None:
        if isinstance(error, Cancelled | EngineStopped):
            self.sorting = self._applied
        if self.current is None:
            self._show(None)
        if isinstance(error, Cancelled):
            error = PostilError("Cancelled. The rows are as they were before.")
        self.refused.emit(error)
