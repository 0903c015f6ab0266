"""Opening a corpus, and reading and searching it."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
lazy import peewee as pw
lazy import polars as pl

from postil.errors import StaleError
from postil.progress import Progress
from postil.query.spans import Spans
from postil.storage.database import Database
from postil.storage.entries import SEARCHES, Entries
from postil.storage.moves import Moves
from postil.storage.schema import FORMAT_VERSION
from postil.storage.snapshot import Snapshot
lazy from postil.corpus import migration
lazy from postil.hits import Hits, search
lazy from postil.query.scopes import resolve
lazy from postil.query.tables import document_table, token_table
lazy from postil.query.warming import warm

type StrPath = str | os.PathLike[str]
type Scope = "str | Iterable[str] | Spans | Hits | None"

HISTORY_LENGTH = 50


class BaseCorpus:
    def __init__(self, path: StrPath, create: bool = False) -> None:
        self._database = Database(Path(path), create, _migrate)
        # Recorded with each change. Without one, the login name is.
        self.author: str | None = None
        self.moves = Moves()
        self._snapshot: Snapshot | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self.snapshot())

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<Corpus {self.path}>"

    def close(self) -> None:
        self._database.close()
        self._snapshot = None

    @property
    def path(self) -> Path:
        return self._database.path

    @property
    def read_only(self) -> bool:
        return self._database.read_only

    @property
    def attributes(self) -> list[str]:
        return list(self.snapshot().attributes)

    def same_file(self, other: BaseCorpus) -> bool:
        return self._database.same_file(other._database)

    def snapshot(self) -> Snapshot:
        """The corpus as it is now, including what other programs have changed."""
        with self._lock:
            if self._snapshot is None or self._snapshot.revision != self._database.revision():
                self._snapshot = Snapshot.of(self._database)
            return self._snapshot

    def info(self) -> dict[str, Any]:
        snapshot = self.snapshot()
        return {
            "documents": len(snapshot.documents),
            "sentences": snapshot.sentence_count,
            "tokens": len(snapshot),
            "attributes": list(snapshot.attributes),
            "metadata": snapshot.documents.metadata_keys(),
            "format_version": FORMAT_VERSION,
            "bytes": self.path.stat().st_size,
        }

    def tokens(self, start: int = 0, end: int | None = None) -> pl.DataFrame:
        """A row a token, from position `start` up to `end`, as in a Python slice."""
        snapshot = self.snapshot()
        return token_table(snapshot, np.arange(*slice(start, end).indices(len(snapshot))))

    def documents(self) -> pl.DataFrame:
        """A row a document: its name, extent and metadata."""
        return document_table(self.snapshot())

    def search(
        self,
        query: str,
        strategy: str = "longest",
        *,
        scope: Scope = None,
        all_forms: bool = False,
        include_excluded: bool = False,
        progress: Progress | None = None,
    ) -> Hits:
        """Find a word, a phrase or a CQL query. `all_forms` widens plain words to their lemmas."""
        snapshot = self.snapshot()
        return search(
            snapshot,
            query,
            strategy,
            spans_of(snapshot, scope),
            all_forms,
            progress,
            include_excluded,
        )

    @property
    def saved_searches(self) -> Entries:
        """Named queries, kept in the file: `.all()`, `.put(name, query)` and `.remove(name)`."""
        return Entries(self._database, SEARCHES)

    def search_history(self) -> list[str]:
        """The searches made in the window, the latest first."""
        return list(Entries(self._database, "history").all().get("searches", []))

    def remember_search(self, query: str) -> None:
        earlier = [text for text in self.search_history() if text != query]
        Entries(self._database, "history").put("searches", [query, *earlier][:HISTORY_LENGTH])

    def warm(self, progress: Progress | None = None) -> None:
        """Load and index now what searches would otherwise wait for."""
        warm(self.snapshot(), progress or Progress())

    @contextmanager
    def _writing(self, revision: int) -> Iterator[tuple[pw.Database, Snapshot]]:
        # The snapshot is taken once the write lock is held, so nobody can make it stale.
        with self._database.write(revision) as db:
            yield db, self.snapshot()


def _migrate(db: pw.SqliteDatabase) -> None:
    """Naming the migration would load it, which only a file of an earlier format needs."""
    migration.migrate(db)


def spans_of(snapshot: Snapshot, scope: Scope) -> Spans | None:
    if scope is None or isinstance(scope, Spans):
        return scope
    if isinstance(scope, Hits):
        if scope.snapshot.revision != snapshot.revision:
            raise StaleError
        return scope.spans()
    return resolve(snapshot, scope)


def some_spans(snapshot: Snapshot, scope: Scope) -> Spans:
    spans = spans_of(snapshot, scope)
    return Spans.of([(0, len(snapshot))]) if spans is None else spans
