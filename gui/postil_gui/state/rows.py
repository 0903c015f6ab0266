"""The rows that the scope, the filters and the sort order give."""

from PySide6.QtCore import QObject, QTimer, Signal

from postil.errors import Cancelled, PostilError
from postil.progress import Progress
from postil.query.rows import Sorting, TokenRows, select_rows
from postil.storage.snapshot import Snapshot
from postil_gui.state.session import Session


class RowState(QObject):
    """`rows` are positions in `snapshot`, which lags the session's while new ones are found."""

    changed = Signal()
    # A filter that cannot be used. The rows stay as they were.
    refused = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.sorting: Sorting | None = None
        self.rows: TokenRows | None = None
        self.snapshot: Snapshot | None = None
        self._applied: Sorting | None = None
        self._corpus: object = None
        # One change of place can come as three signals, and needs one look.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._select)
        for signal in (session.snapshot_changed, session.scope_changed, session.filters_changed):
            signal.connect(self._soon.start)

    @property
    def current(self) -> TokenRows | None:
        return self.rows if self.snapshot is self._session.snapshot else None

    def sort(self, sorting: Sorting | None) -> None:
        self.sorting = sorting
        self._soon.start()

    def _select(self) -> None:
        snapshot, place = self._session.snapshot, self._session.place
        if snapshot is None:
            self._session.tasks.drop(self)
            self._show(None, None)
            return
        if self._corpus is not self._session.current:
            self._corpus, self.sorting = self._session.current, None
        sorting = self.sorting

        def work(progress: Progress) -> TokenRows:
            scope = place.scope.spans(snapshot)
            return select_rows(snapshot, scope, place.filters, sorting, progress)

        if not (place.filters or sorting or place.scope.sentences):
            # Whole documents need nothing from the file.
            self._session.tasks.drop(self)
            self._show(snapshot, work(Progress()))
            return
        label = "Sorting" if sorting else "Filtering"
        self._session.tasks.read(self, work, lambda r: self._show(snapshot, r), self._fail, label)

    def _show(self, snapshot: Snapshot | None, rows: TokenRows | None) -> None:
        self.snapshot, self.rows, self._applied = snapshot, rows, self.sorting
        self.changed.emit()

    def _fail(self, error: PostilError) -> None:
        if self.current is None:
            self._show(None, None)
        if isinstance(error, Cancelled):
            self.sorting = self._applied
            error = PostilError("Cancelled. The rows are as they were before.")
        self.refused.emit(error)
