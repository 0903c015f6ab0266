"""Where to export a view, and which version of its tokens."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from postil.progress import Progress
lazy from postil.editing.corpus_file import CorpusFile
lazy from postil.exporting.exporter import FileExport
lazy from postil.exporting.whole_file import as_imported
lazy from postil.view import View


@dataclass(frozen=True)
class Export:
    """The path's extension names the format. Notes are private, and go only with `notes`."""

    path: Path
    as_imported: bool = False
    notes: bool = False

    def losses(self, file: CorpusFile, view: View, progress: Progress) -> str:
        with self._prepared(file, view, progress) as export:
            return export.warning()

    def write(self, file: CorpusFile, view: View, progress: Progress, warn: bool = False) -> None:
        with self._prepared(file, view, progress) as export:
            if lost := warn and export.warning():
                logging.getLogger("postil").warning(lost)
            export.write()

    @contextmanager
    def _prepared(self, file: CorpusFile, view: View, progress: Progress) -> Iterator[FileExport]:
        with as_imported(file, view, progress) if self.as_imported else nullcontext(view) as source:
            yield FileExport(source, self.path, self.notes, progress)
