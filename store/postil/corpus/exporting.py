"""Exporting a corpus."""

import logging
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from postil.corpus.base import Scope, StrPath, some_spans, spans_of
from postil.corpus.files import Files
from postil.progress import Progress
from postil.query.spans import Spans
from postil.storage.snapshot import Snapshot
lazy from postil.transfer.exporter import FileExport


class Exporting(Files):
    def export(
        self,
        path: StrPath,
        scope: Scope = None,
        *,
        as_imported: bool = False,
        notes: bool = False,
        warn: bool = True,
        progress: Progress | None = None,
    ) -> None:
        """Write the corpus, or some documents, in the format that the extension names.

        What the format cannot hold is logged as a warning first. Notes are private, and are
        written only with `notes`.
        """
        progress = progress or Progress()
        with self._to_export(scope, as_imported, progress) as (snapshot, spans):
            export = FileExport(snapshot, spans, Path(path), notes, progress)
            if lost := warn and export.warning():
                logging.getLogger("postil").warning(lost)
            export.write()

    def export_losses(
        self, path: StrPath, scope: Scope = None, *, as_imported: bool = False, notes: bool = False
    ) -> str:
        """What exporting to this file would leave out or change, in words; empty if nothing.

        For a vertical, the last line is the `cwb-encode` command that indexes it.
        """
        with self._to_export(scope, as_imported, Progress()) as (snapshot, spans):
            return FileExport(snapshot, spans, Path(path), notes, Progress()).warning()

    def _to_export(
        self, scope: Scope, as_imported: bool, progress: Progress
    ) -> AbstractContextManager[tuple[Snapshot, Spans]]:
        snapshot = self.snapshot()
        if as_imported:
            return self._as_imported(spans_of(snapshot, scope), progress)
        return nullcontext((snapshot, some_spans(snapshot, scope)))
