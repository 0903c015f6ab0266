"""Export tokens or results to a file, which appears whole or not at all."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from postil.errors import PostilError
from postil.formats import spreadsheet
from postil.formats.writer import Loss
from postil.formats.writers import writer_for
from postil.formats.xlsx.writer import write_xlsx
from postil.progress import Progress
from postil.query.spans import Spans
from postil.storage.snapshot import Snapshot
from postil.transfer.losses import in_words, losses_of
from postil.transfer.outgoing import Outgoing
from postil.transfer.output import replacing


class FileExport:
    """One export of tokens. What it will lose can be asked before it is written."""

    def __init__(
        self, snapshot: Snapshot, spans: Spans, path: Path, notes: bool, progress: Progress
    ) -> None:
        writer = writer_for(path)
        self._path = path
        self._tokens = Outgoing(snapshot, spans, progress, notes)
        self._plan = writer.plan(self._tokens, path)

    def losses(self) -> list[Loss]:
        return losses_of(self._tokens, self._plan)

    def warning(self) -> str:
        return in_words(self.losses(), self._plan, self._path.name)

    def write(self) -> None:
        with replacing(self._path, self._tokens.snapshot.reading) as temporary:
            self._plan.write(temporary)


def export_table(
    snapshot: Snapshot, tables: Iterable[pl.DataFrame], length: int, path: Path
) -> None:
    """Write results, such as a concordance, as CSV or xlsx."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise PostilError(f"{path.name}: the name must end in .csv or .xlsx.")
    tables = (table.select(~pl.selectors.nested()) for table in tables)
    with replacing(path, snapshot.reading) as temporary:
        if path.suffix.lower() == ".csv":
            spreadsheet.write_csv(tables, temporary)
        else:
            write_xlsx(tables, length, temporary)
