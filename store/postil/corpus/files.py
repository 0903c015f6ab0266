"""Importing into a corpus, and copying it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
lazy import tempfile

import numpy as np

from postil.corpus.base import StrPath
from postil.corpus.editing import Editing
from postil.errors import PostilError
from postil.progress import Progress
from postil.query.spans import Spans
from postil.storage.database import new_revision
from postil.storage.snapshot import Snapshot
lazy from postil.formats.raw.annotating import Annotator
lazy from postil.formats.reader import Options
lazy from postil.review import history
lazy from postil.transfer.importer import import_files
lazy from postil.transfer.output import replacing
lazy from postil.transfer.report import ImportReport


class Files(Editing):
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
        progress = progress or Progress()
        annotator = Annotator(tagger and str(tagger), repair, progress)
        columns = columns.split(",") if isinstance(columns, str) else columns
        options = Options(
            format, tuple(columns) if columns else None, encoding, corrections or {}, annotator
        )
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        with self._writing(new_revision()) as (db, snapshot):
            report = import_files(db, snapshot, listed, options, progress)
        if strict:
            report.raise_failures()
        return report

    def save_copy(self, path: StrPath) -> None:
        """A whole, consistent copy, even while another program uses the file, or has deleted it."""
        if self._database.is_at(Path(path)):
            raise PostilError("A copy needs another name than the corpus has.")
        with replacing(Path(path), self._database.read, is_corpus=True) as temporary:
            self._database.copy_to(temporary)

    @contextmanager
    def _as_imported(
        self, scope: Spans | None, progress: Progress
    ) -> Iterator[tuple[Snapshot, Spans]]:
        """A passing copy with every change undone, and the scope's documents in it."""
        documents = self.snapshot().documents
        wanted = documents.ids
        if scope is not None:
            wanted = wanted[np.diff(scope.before(documents.token_bounds)) > 0]
        with tempfile.TemporaryDirectory() as folder:
            self.save_copy(Path(folder, "copy.postil"))
            with Editing(Path(folder, "copy.postil")) as copy:
                with copy._transaction() as transaction:
                    history.undo_all(transaction, progress)
                original = copy.snapshot().documents
                kept = np.isin(original.ids, wanted) | (scope is None)
                yield copy.snapshot(), Spans.between(original.token_bounds).pick(kept)
