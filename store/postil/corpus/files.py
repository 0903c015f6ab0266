"""Importing into a corpus, and copying it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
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
lazy from postil.review.history import changes
lazy from postil.transfer.copying import copy_present, holds_other_work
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
        with self.reviewer().change(lambda: report.description(), is_import=True) as editor:
            report = import_files(editor, listed, options, progress)
        if strict:
            report.raise_failures()
        return report

    def save_copy(self, path: StrPath, progress: Progress | None = None) -> None:
        """A copy to pass on: the corpus as it stands, without its history or any folder's name."""
        with (
            self._replacing(Path(path)) as temporary,
            self._scratch_copy() as whole,
            Editing(temporary, create=True) as copy,
            copy._writing(new_revision()) as (db, _),
        ):
            copy_present(whole.snapshot(), db, progress or Progress())

    def save_backup(self, path: StrPath) -> None:
        """All of the file, even while another program uses it, or has deleted it."""
        with self._replacing(Path(path)) as temporary:
            self._database.copy_to(temporary)

    def _replacing(self, path: Path) -> AbstractContextManager[Path]:
        if self._database.is_at(path):
            raise PostilError("A copy needs another name than the corpus has.")
        with self._database.read() as db:
            if path.is_file() and holds_other_work(db, path):
                raise PostilError(
                    f"{path.name} is a corpus with work that this one lacks. "
                    "Choose another name, or delete it first."
                )
        return replacing(path, self._database.read, is_corpus=True)

    @contextmanager
    def _scratch_copy(self) -> Iterator[Editing]:
        with tempfile.TemporaryDirectory() as folder:
            self.save_backup(path := Path(folder, "copy.postil"))
            with Editing(path) as copy:
                yield copy

    @contextmanager
    def _as_imported(
        self, scope: Spans | None, progress: Progress
    ) -> Iterator[tuple[Snapshot, Spans]]:
        """A passing copy without the corrections, and in it the documents of the scope."""
        documents = self.snapshot().documents
        wanted = documents.ids
        if scope is not None:
            wanted = wanted[np.diff(scope.before(documents.token_bounds)) > 0]
        with self._scratch_copy() as copy:
            with copy._transaction() as transaction:
                changes.revert_corrections(transaction, progress)
            original = copy.snapshot().documents
            kept = np.isin(original.ids, wanted)
            yield copy.snapshot(), Spans.between(original.token_bounds).pick(kept)
