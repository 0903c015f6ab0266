"""The findings that are still open. The corpus is checked once; after that they are only sifted."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from PySide6.QtCore import QObject, Signal

from postil.arrays import Ints, chained
from postil.checks.findings import find, still_open
from postil.corpus import Corpus
from postil.editing.history import changes
from postil.editing.structure import SPLIT_TOKEN
from postil.errors import PostilError, StaleError
from postil.progress import Progress
from postil.storage.snapshot import Snapshot
from postil_gui.state.session import Session


@dataclass(frozen=True)
class Listing:
    """`table` has the findings of one kind, or of all. `groups` numbers its runs of like ones."""

    snapshot: Snapshot
    kind: str
    table: pl.DataFrame
    groups: Ints
    counts: dict[str, int]

    def group_at(self, row: int) -> range:
        first, end = self.groups.searchsorted([self.groups[row], self.groups[row] + 1])
        return range(int(first), int(end))


@dataclass(frozen=True)
class _Check:
    """Its positions hold from `revision` on, for as long as no token moves."""

    table: pl.DataFrame
    revision: int
    last_change: int


class Backlog(QObject):
    """Only workers compute with its tables: Polars would keep the UI thread waiting its turn."""

    changed = Signal()
    failed = Signal(object)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.kind = ""
        self.listing: Listing | None = None
        # The corpus, and the part of it, that was checked or is being checked.
        self.subject: object = None
        self._check: _Check | None = None
        self._writing = False

    @property
    def is_behind(self) -> bool:
        """Whether the listing is about to change."""
        listing, now = self.listing, (self._session.snapshot, self.kind)
        return self._writing or (listing is not None and (listing.snapshot, listing.kind) != now)

    def check(self) -> None:
        session = self._session
        snapshot, scope = session.snapshot, session.place.scope
        if snapshot is None:
            return
        session.tasks.drop(self)
        self.subject = (session.current, scope)
        self._check = self.listing = None
        self.changed.emit()

        def work(progress: Progress) -> _Check:
            found = find(snapshot, scope.spans(snapshot) if scope else None, progress)
            found = found.with_row_index("id").sort(pl.col("id").min().over("kind", "group"), "id")
            return _Check(found, snapshot.revision, _last_change(snapshot))

        def keep(check: _Check) -> None:
            self._check = check
            self.refresh()

        session.tasks.read("check", work, keep, self.failed.emit, "Checking")

    def refresh(self) -> None:
        session, check, kind = self._session, self._check, self.kind
        if session.current is None or self._writing:
            return
        corpus, snapshot = session.current.corpus, session.current.snapshot
        if self.subject != (session.current, session.place.scope):
            self.check()
        elif check is not None and _holds(check, corpus, snapshot):
            session.tasks.read(self, lambda _: _sift(snapshot, check, kind), self._show)
        elif check is not None or not session.tasks.is_running("check"):
            self.check()

    def show_kind(self, kind: str) -> None:
        self.kind = kind
        self.refresh()

    def decide(self, rows: list[range], accept: bool) -> None:
        """Accepting passes over the findings that have nothing to suggest."""
        listing, check = self.listing, self._check
        if listing is None or check is None or self.is_behind:
            return

        def work(corpus: Corpus, _: Progress) -> _Check:
            chosen = pl.concat(listing.table[part.start : part.stop] for part in rows)
            chosen = chosen.filter(pl.col("action") != "") if accept else chosen
            try:
                if not _holds(check, corpus, corpus.file.snapshot()):
                    raise StaleError
                (corpus.accept if accept else corpus.dismiss)(chosen)
            except StaleError:
                message = "The corpus has changed since it was checked. Check again."
                raise PostilError(message) from None
            splits = chosen.filter(action=SPLIT_TOKEN) if accept else chosen.clear()
            return _Check(
                _shifted(check.table, splits), corpus.file.snapshot().revision, check.last_change
            )

        def finish(outcome: _Check | PostilError) -> None:
            self._writing = False
            if isinstance(outcome, PostilError):
                self._session.tasks.report(outcome)
                self.failed.emit(outcome)
            elif self._check is check:
                self._check = outcome
            self.refresh()

        self._writing = True
        self._session.write(work, finish, failed=finish)

    def _show(self, listing: Listing | None) -> None:
        if listing is None:
            self.check()
        else:
            self.listing = listing
            self.changed.emit()


def _holds(check: _Check, corpus: Corpus, snapshot: Snapshot) -> bool:
    return corpus.file.moves.between(check.revision, snapshot.revision) == []


def _last_change(snapshot: Snapshot) -> int:
    standing = changes.table(snapshot).filter(~pl.col("undone"))["change"]
    return int(standing.to_numpy().max(initial=0))


def _sift(snapshot: Snapshot, check: _Check, kind: str) -> Listing | None:
    """None after undoing what came before the check: that reopens findings which it never saw."""
    if _last_change(snapshot) < check.last_change:
        return None
    table = still_open(snapshot, check.table)
    counts = dict(table.group_by("kind", maintain_order=True).len().rows())
    table = (table.filter(kind=kind) if kind else table).rechunk()
    groups = table.select(pl.struct("kind", "group").rle_id()).to_series().to_numpy()
    return Listing(snapshot, kind, table, groups, counts)


def _shifted(table: pl.DataFrame, splits: pl.DataFrame) -> pl.DataFrame:
    """Tokens after a split have moved on."""
    if splits.is_empty():
        return table
    splits = splits.sort("position")
    spaces = splits["suggestion"].str.count_matches(" ").to_numpy()
    added = chained(0, np.cumsum(spaces, dtype=np.int64))
    starts, places = table["position"].to_numpy(), splits["position"].to_numpy()
    ends = starts + table["length"].to_numpy()
    starts, ends = (at + added[places.searchsorted(at)] for at in (starts, ends))
    return table.with_columns(position=starts, length=ends - starts)
