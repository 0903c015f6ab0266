"""Exporting a corpus."""

import logging
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from postil.corpus.base import Scope, StrPath, some_spans, spans_of
from postil.corpus.files import Files
from postil.progress import Progress
from postil.query.spans import Spans
from postil.storage.snapshot import Snapshot
lazy from postil.transfer.exporter import export, losses


class Exporting(Files):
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
        progress = progress or Progress()
        with self._to_export(scope, as_imported, progress) as (snapshot, spans):
            if lost := warn and losses(snapshot, spans, Path(path)):
                logging.getLogger("postil").warning(lost)
            export(snapshot, spans, Path(path), progress)

    def export_losses(
        self, path: StrPath, scope: Scope = None, *, as_imported: bool = False
    ) -> str:
        """What exporting to this file would leave out, as a sentence; empty if nothing."""
        with self._to_export(scope, as_imported, Progress()) as (snapshot, spans):
            return losses(snapshot, spans, Path(path))

    def _to_export(
        self, scope: Scope, as_imported: bool, progress: Progress
    ) -> AbstractContextManager[tuple[Snapshot, Spans]]:
        snapshot = self.snapshot()
        if as_imported:
            return self._as_imported(spans_of(snapshot, scope), progress)
        return nullcontext((snapshot, some_spans(snapshot, scope)))
