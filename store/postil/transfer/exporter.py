"""Export tokens or results to a file, which appears whole or not at all."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from postil.errors import PostilError
from postil.formats import spreadsheet
from postil.formats.writer import Holds
from postil.formats.writers import writer_for
from postil.formats.xlsx.writer import write_xlsx
from postil.progress import Progress
from postil.query.spans import Spans
from postil.storage.snapshot import Snapshot
from postil.transfer.outgoing import Outgoing
from postil.transfer.output import replacing

_LOSSES = {
    Holds.ATTRIBUTES: "lemmas, tags and other attributes",
    Holds.NUMBERS: "the source's own sentence and token numbers",
    Holds.METADATA: "the documents' metadata",
    Holds.REGIONS: "regions, such as paragraphs and entities",
    Holds.COMMENTS: "CoNLL-U comments, multiword tokens and empty nodes",
    Holds.SPACING: "the original spacing",
}


def losses(snapshot: Snapshot, spans: Spans, path: Path) -> str:
    """What the file's format would leave out, as a sentence; empty if nothing."""
    writer = writer_for(path)
    lost = Outgoing(snapshot, spans, Progress()).has(~writer.holds, writer.title)
    phrases = [phrase for kind, phrase in _LOSSES.items() if kind in lost]
    return f"{path.name} will leave out: {'; '.join(phrases)}." if phrases else ""


def export(snapshot: Snapshot, spans: Spans, path: Path, progress: Progress) -> None:
    writer = writer_for(path)
    with replacing(path, snapshot.reading) as temporary:
        writer.write(Outgoing(snapshot, spans, progress), temporary)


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
