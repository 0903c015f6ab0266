"""Export tokens to a file, which appears whole or not at all."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from postil import parallel
from postil.arrays import bounds_of
from postil.errors import PostilError
from postil.formats import spreadsheet
from postil.formats.batch import Batch, Opening
from postil.formats.writer import Export
from postil.formats.writers import writer_for
from postil.progress import Progress
from postil.storage.layers import CORE_ATTRIBUTES
from postil.storage.passage import Passage
from postil.storage.snapshot import Snapshot
from postil.transfer.output import replacing

BATCH_TOKENS = 1 << 18

Span = tuple[int, int]


def export(snapshot: Snapshot, spans: Sequence[Span], path: Path, progress: Progress) -> None:
    writer = writer_for(path)
    length = sum(end - start for start, end in spans)
    attributes = [
        name
        for name in snapshot.attributes
        if name in CORE_ATTRIBUTES or _is_used(snapshot, name, spans)
    ]

    def batches() -> Iterator[Batch]:
        done = 0
        for batch in parallel.ahead(_batches(snapshot, spans)):
            progress.report(done, length)
            done += len(batch)
            yield batch

    with replacing(path, snapshot) as temporary:
        writer.write(Export(attributes, length, batches), temporary)


def export_table(
    snapshot: Snapshot, tables: Iterable[pl.DataFrame], length: int, path: Path
) -> None:
    """Write results, such as a concordance, as CSV or xlsx."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise PostilError(f"{path.name}: the name must end in .csv or .xlsx.")
    with replacing(path, snapshot) as temporary:
        if path.suffix.lower() == ".csv":
            spreadsheet.write_csv(tables, temporary)
        else:
            spreadsheet.write_xlsx(tables, length, temporary)


def _is_used(snapshot: Snapshot, attribute: str, spans: Sequence[Span]) -> bool:
    column = snapshot.columns[attribute]
    return any(column.between(start, end).any() for start, end in _pieces(spans))


def _pieces(spans: Sequence[Span]) -> Iterator[Span]:
    for start, end in spans:
        for at in range(start, end, BATCH_TOKENS):
            yield at, min(at + BATCH_TOKENS, end)


def _batches(snapshot: Snapshot, spans: Sequence[Span]) -> Iterator[Batch]:
    group: list[Span] = []
    size = 0
    last_document = -1
    for start, end in _pieces(spans):
        group.append((start, end))
        size += end - start
        if size >= BATCH_TOKENS:
            yield _batch(snapshot, group, last_document)
            last_document = snapshot.documents.of(end - 1)
            group, size = [], 0
    if group:
        yield _batch(snapshot, group, last_document)


def _batch(snapshot: Snapshot, spans: list[Span], last_document: int) -> Batch:
    documents = snapshot.documents
    passage = Passage.join([snapshot.passage(start, end) for start, end in spans])
    offsets = bounds_of([end - start for start, end in spans]).tolist()
    openings = []
    for (start, end), offset in zip(spans, offsets, strict=False):
        first, last = documents.at(np.array([start, end - 1])).tolist()
        for index in range(max(first, last_document + 1), last + 1):
            metadata = {key: values[index] for key, values in documents.metadata.items()}
            at = offset + max(documents.span(index)[0] - start, 0)
            known = {key: value for key, value in metadata.items() if value}
            openings.append(Opening(at, documents.names[index], metadata=known))
        last_document = last
    tokens = pl.DataFrame(
        {
            name: lexicon.values().gather(passage.ids(name))
            for name, lexicon in snapshot.lexicons.items()
        }
    )
    return Batch(tokens, openings, passage.sentences, passage.sids, passage.tids, passage.marks)
