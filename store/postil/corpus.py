"""The corpus that users hold. The window, the command line and Python all go through it.

Modules that need Polars are imported where they are used, so opening a corpus stays quick.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from postil.progress import Progress
from postil.query.spans import Spans
from postil.storage.database import Database
from postil.storage.entries import Entries
from postil.storage.schema import FORMAT_VERSION
from postil.storage.snapshot import Snapshot

if TYPE_CHECKING:
    import peewee as pw
    import polars as pl

    from postil.hits import Hits
    from postil.transfer.report import ImportReport

StrPath: TypeAlias = str | os.PathLike[str]
Scope: TypeAlias = str | Iterable[str] | Spans | None

HISTORY_LENGTH = 50


def open(path: StrPath, create: bool = False) -> Corpus:
    """Open a `.postil` file. With `create`, make it first if it is not there."""
    return Corpus(path, create)


@contextmanager
def filling(path: Path) -> Iterator[Corpus]:
    """Open a corpus to import into. If it is new and stays empty, no file is left behind."""
    existed = path.exists()
    corpus = Corpus(path, create=True)
    try:
        yield corpus
    finally:
        unwanted = not existed and not len(corpus)
        corpus.close()
        if unwanted:
            path.unlink()


class Corpus:
    """One corpus file. Every change is stored when it is made; there is nothing to save."""

    def __init__(self, path: StrPath, create: bool = False) -> None:
        self._database = Database(Path(path), create)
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

    def same_file(self, other: Corpus) -> bool:
        return os.path.samestat(self._database.identity, other._database.identity)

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
        from postil.query.tables import token_table

        snapshot = self.snapshot()
        return token_table(snapshot, np.arange(*slice(start, end).indices(len(snapshot))))

    def documents(self) -> pl.DataFrame:
        """A row a document: its name, extent and metadata."""
        from postil.query.tables import document_table

        return document_table(self.snapshot())

    def search(
        self,
        query: str,
        strategy: str = "longest",
        *,
        scope: Scope = None,
        all_forms: bool = False,
        progress: Progress | None = None,
    ) -> Hits:
        """Find a word, a phrase or a CQL query. `all_forms` widens plain words to their lemmas."""
        from postil.hits import search

        snapshot = self.snapshot()
        return search(snapshot, query, strategy, _spans(snapshot, scope), all_forms, progress)

    def import_files(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        format: str | None = None,
        columns: Sequence[str] | None = None,
        encoding: str | None = None,
        strict: bool = True,
        progress: Progress | None = None,
    ) -> ImportReport:
        """Add files and folders. The good files are imported even if others are refused.

        A refusal is then raised as InputError, or with `strict=False` only listed in the report.
        """
        from postil.formats.reader import Options
        from postil.transfer.importer import import_files

        options = Options(format, tuple(columns) if columns else None, encoding)
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        with self._writing() as (db, snapshot):
            report = import_files(db, snapshot, listed, options, progress or Progress())
        if strict:
            report.raise_failures()
        return report

    def export(
        self,
        path: StrPath,
        scope: Scope = None,
        *,
        progress: Progress | None = None,
    ) -> None:
        """Write the corpus, or some documents, in the format that the extension names."""
        from postil.transfer.exporter import export

        snapshot = self.snapshot()
        spans = _spans(snapshot, scope)
        ranges = [(0, len(snapshot))] if spans is None else spans.joined().pairs()
        export(snapshot, ranges, Path(path), progress or Progress())

    @property
    def saved_searches(self) -> Entries:
        """Named queries, kept in the file: `.all()`, `.put(name, query)` and `.remove(name)`."""
        return Entries(self._database, "search")

    def search_history(self) -> list[str]:
        """The searches made in the window, the latest first."""
        return list(Entries(self._database, "history").all().get("searches", []))

    def remember_search(self, query: str) -> None:
        earlier = [text for text in self.search_history() if text != query]
        Entries(self._database, "history").put("searches", [query, *earlier][:HISTORY_LENGTH])

    def warm(self, progress: Progress | None = None) -> None:
        """Load and index now what searches would otherwise wait for."""
        from postil.query.warming import warm

        warm(self.snapshot(), progress or Progress())

    def rename_document(self, name: str, new_name: str) -> None:
        from postil.storage import document_writer

        with self._writing() as (db, snapshot):
            document_writer.rename(db, snapshot, name, new_name)

    def set_metadata(self, document: str, values: Mapping[str, str]) -> None:
        """Describe a document. An empty value removes its key."""
        from postil.storage import document_writer

        with self._writing() as (db, snapshot):
            id = int(snapshot.documents.ids[snapshot.documents.index(document)])
            document_writer.describe(db, [(id, {key: str(v) for key, v in values.items()})])

    def remove_documents(self, names: str | Iterable[str]) -> None:
        from postil.storage import document_writer
        from postil.storage.token_writer import TokenWriter

        with self._writing() as (db, snapshot):
            tokens = TokenWriter(db, snapshot)
            document_writer.remove(db, snapshot, tokens, _indexes(snapshot, names))
            tokens.save()

    @contextmanager
    def _writing(self) -> Iterator[tuple[pw.Database, Snapshot]]:
        # The snapshot is taken once the write lock is held, so nobody can make it stale.
        with self._database.write() as db:
            yield db, self.snapshot()


def _indexes(snapshot: Snapshot, names: str | Iterable[str]) -> list[int]:
    listed = [names] if isinstance(names, str) else names
    return sorted({snapshot.documents.index(name) for name in listed})


def _spans(snapshot: Snapshot, scope: Scope) -> Spans | None:
    if scope is None or isinstance(scope, Spans):
        return scope
    from postil.query.scopes import resolve

    return resolve(snapshot, scope)
