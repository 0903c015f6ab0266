"""The corpus that users hold. The window, the command line and Python all go through it.

Modules that need Polars are imported where they are used, so opening a corpus stays quick.
"""

from __future__ import annotations

import logging
import os
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from postil.errors import PostilError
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
    from postil.review.patches import PatchReport
    from postil.review.reviewer import Reviewer, Where
    from postil.review.transaction import Transaction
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
        # Recorded with each change. Without one, the login name is.
        self.author: str | None = None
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
        include_excluded: bool = False,
        progress: Progress | None = None,
    ) -> Hits:
        """Find a word, a phrase or a CQL query. `all_forms` widens plain words to their lemmas."""
        from postil.hits import search

        snapshot = self.snapshot()
        return search(
            snapshot,
            query,
            strategy,
            _spans(snapshot, scope),
            all_forms,
            progress,
            include_excluded,
        )

    def import_files(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        format: str | None = None,
        columns: Sequence[str] | None = None,
        corrections: Mapping[tuple[str, ...], tuple[str, ...]] | None = None,
        encoding: str | None = None,
        tagger: str | None = None,
        repair: bool = True,
        strict: bool = True,
        progress: Progress | None = None,
    ) -> ImportReport:
        """Add files and folders. The good files are imported even if others are refused.

        A refusal is then raised as InputError, or with `strict=False` only listed in the report.
        """
        from postil.formats.raw.annotating import Annotator
        from postil.formats.reader import Options
        from postil.transfer.importer import import_files

        progress = progress or Progress()
        annotator = Annotator(tagger and str(tagger), repair, progress)
        columns = columns.split(",") if isinstance(columns, str) else columns
        options = Options(format, tuple(columns) if columns else None, encoding, corrections or {}, annotator)
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        with self._writing() as (db, snapshot):
            report = import_files(db, snapshot, listed, options, progress)
        if strict:
            report.raise_failures()
        return report

    def export(
        self,
        path: StrPath,
        scope: Scope = None,
        *,
        as_imported: bool = False,
        warn: bool = True,
        progress: Progress | None = None,
    ) -> None:
        """Write the corpus, or some documents, in the format that the extension names.

        What the format cannot hold is logged as a warning first.
        """
        from postil.transfer.exporter import export

        if lost := warn and self.export_losses(path, scope):
            logging.getLogger("postil").warning(lost)
        snapshot = self.snapshot()
        if as_imported:
            with self._as_imported(_spans(snapshot, scope)) as (original, spans):
                export(original, spans, Path(path), progress or Progress())
        else:
            export(snapshot, _some_spans(snapshot, scope), Path(path), progress or Progress())

    def export_losses(self, path: StrPath, scope: Scope = None) -> str:
        """What exporting to this file would leave out, as a sentence; empty if nothing."""
        from postil.transfer.exporter import losses

        snapshot = self.snapshot()
        return losses(snapshot, _some_spans(snapshot, scope), Path(path))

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

    def tag_document(self, name: str, tagger: str | None = None, progress: Progress | None = None) -> None:
        """Fill in a document's empty lemmas and tags."""
        from postil.formats.raw.annotating import Annotator
        from postil.transfer.retagging import tag_document

        with self.reviewer().change(lambda: f"Tag “{name}”") as editor:
            annotator = Annotator(tagger, progress=progress or Progress())
            tag_document(editor, editor.snapshot.documents.index(name), annotator)

    def original_text(self, name: str) -> str | None:
        """What a reconstructed document was made from; None for any other."""
        from postil.transfer.retagging import original_text

        snapshot = self.snapshot()
        return original_text(snapshot, snapshot.documents.index(name))

    def reread_document(
        self, name: str, repair: bool = False, tagger: str | None = None, progress: Progress | None = None
    ) -> None:
        """Make a reconstructed document again from its original text, without repair or with."""
        from postil.formats.raw.annotating import Annotator
        from postil.transfer.retagging import reread_document

        with self.reviewer().change(lambda: f"Read “{name}” again with{'' if repair else 'out'} repair") as editor:
            annotator = Annotator(tagger, repair, progress or Progress())
            reread_document(editor, editor.snapshot.documents.index(name), annotator)

    def findings(
        self, limit: int | None = None, *, scope: Scope = None, progress: Progress | None = None
    ) -> pl.DataFrame:
        """Likely annotation faults, best first. Nothing is changed."""
        from postil.review.findings import find

        snapshot = self.snapshot()
        return find(snapshot, _spans(snapshot, scope), progress or Progress())[:limit]

    def accept(self, findings: pl.DataFrame) -> None:
        """Do what these rows of `findings()` suggest."""
        self.reviewer().accept(findings)

    def dismiss(self, findings: pl.DataFrame) -> None:
        self.reviewer().dismiss(findings)

    def edit(self, where: Where | str, /, **values: str) -> int:
        """Correct a position, several, or a query's hits: `edit('"issn"', pos="NOUN")`."""
        return self.reviewer().set(self.search(where) if isinstance(where, str) else where, values)

    def split_token(self, position: int, parts: Sequence[str]) -> None:
        text = parts if isinstance(parts, str) else " ".join(parts)
        self.reviewer().reshape("split token", position, text=text)

    def merge_tokens(self, start: int, end: int, word: str = "") -> None:
        self.reviewer().reshape("merge tokens", start, end - start, word)

    def split_sentence(self, position: int) -> None:
        """Start a new sentence at a token."""
        self.reviewer().reshape("split sentence", position)

    def merge_sentences(self, position: int) -> None:
        """Join the sentence that holds a token to the one before it."""
        self.reviewer().reshape("merge sentences", position)

    def note(self, position: int, text: str, sentence: bool = False) -> None:
        self.reviewer().note(position, text, sentence)

    def notes(self) -> pl.DataFrame:
        from postil.review.notes import note_table

        return note_table(self.snapshot())

    def exclude(self, start: int, end: int, on: bool = True) -> None:
        """Leave a stretch out of searches and counts, or bring it back."""
        self.reviewer().exclude(Spans.of([(start, end)]), on)

    def mark_reviewed(self, start: int, end: int, on: bool = True) -> None:
        self.reviewer().mark_reviewed(Spans.of([(start, end)]), on)

    def rename_document(self, name: str, new_name: str) -> None:
        self.reviewer().rename(name, new_name)

    def set_metadata(self, document: str, values: Mapping[str, object]) -> None:
        """Describe a document. An empty value removes its key."""
        self.reviewer().describe(document, {key: str(value) for key, value in values.items()})

    def remove_documents(self, names: str | Iterable[str]) -> None:
        self.reviewer().remove([names] if isinstance(names, str) else list(names))

    def undo(self) -> str:
        """Take back the last change. Returns its description."""
        return self.reviewer().step(back=True)

    def redo(self) -> str:
        return self.reviewer().step(back=False)

    def history(self, edits: bool = False) -> pl.DataFrame:
        """A row a change; or, with `edits`, a row for each edit that is in force."""
        from postil.review import history

        return (history.edit_table if edits else history.changes)(self.snapshot())

    def export_patch(self, path: StrPath) -> int:
        """Write the corrections for a colleague's copy. Returns how many edits it holds."""
        from postil.review.patches import write_patch
        from postil.transfer.output import replacing

        snapshot = self.snapshot()
        with replacing(Path(path), snapshot) as temporary:
            return write_patch(snapshot, temporary)

    def apply_patch(self, path: StrPath) -> PatchReport:
        return self.reviewer().apply_patch(Path(path))

    def save_copy(self, path: StrPath) -> None:
        """A whole, consistent copy, even while other programs use this one."""
        from postil.transfer.output import replacing

        if Path(path).exists() and Path(path).samefile(self.path):
            raise PostilError("A copy needs another name than the corpus has.")
        with replacing(Path(path), self.snapshot(), is_corpus=True) as temporary:
            self._database.copy_to(temporary)

    def reviewer(self, seen: Snapshot | None = None) -> Reviewer:
        """The edits above. Given a snapshot, it refuses them if the corpus has changed since."""
        from postil.review.reviewer import Reviewer

        return Reviewer(self._transaction, self.author, seen)

    @contextmanager
    def _transaction(self) -> Iterator[Transaction]:
        from postil.review.transaction import Transaction

        with self._writing() as (db, before):
            transaction = Transaction(db, before)
            yield transaction
            if transaction.applied:
                transaction.tokens.save()
            else:
                db.execute_sql("ROLLBACK")
        with self._lock:
            after = Snapshot.of(self._database)
            if transaction.applied and after.revision == before.revision + 1:
                transaction.pass_on(after)
                self._snapshot = after

    @contextmanager
    def _writing(self) -> Iterator[tuple[pw.Database, Snapshot]]:
        # The snapshot is taken once the write lock is held, so nobody can make it stale.
        with self._database.write() as db:
            yield db, self.snapshot()

    @contextmanager
    def _as_imported(self, scope: Spans | None) -> Iterator[tuple[Snapshot, Spans]]:
        """A passing copy with every change undone, and the scope's documents in it."""
        documents = self.snapshot().documents
        wanted = documents.ids
        if scope is not None:
            wanted = wanted[np.diff(scope.before(documents.token_bounds)) > 0]
        with tempfile.TemporaryDirectory() as folder:
            self.save_copy(Path(folder, "copy.postil"))
            with Corpus(Path(folder, "copy.postil")) as copy:
                changes = len(copy.history().filter(undone=False))
                with copy._transaction() as transaction:
                    from postil.review import history

                    for _ in range(changes):
                        history.step(transaction, back=True)
                original = copy.snapshot().documents
                kept = np.isin(original.ids, wanted) | (scope is None)
                yield copy.snapshot(), Spans.between(original.token_bounds).pick(kept)


def _spans(snapshot: Snapshot, scope: Scope) -> Spans | None:
    if scope is None or isinstance(scope, Spans):
        return scope
    from postil.query.scopes import resolve

    return resolve(snapshot, scope)


def _some_spans(snapshot: Snapshot, scope: Scope) -> Spans:
    spans = _spans(snapshot, scope)
    return Spans.of([(0, len(snapshot))]) if spans is None else spans
