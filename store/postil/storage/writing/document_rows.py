"""Describing and removing documents, inside a write transaction."""

from collections.abc import Iterable, Mapping

import peewee as pw

from postil.storage.models import Document, Metadata, put_rows
from postil.storage.snapshot import Snapshot
from postil.storage.writing.tokens import Splice, TokenWriter


def describe(db: pw.Database, metadata: Iterable[tuple[int, Mapping[str, str]]]) -> None:
    """Set metadata on documents, given by id. An empty value removes its key."""
    cells = [(id, key, value) for id, values in metadata for key, value in values.items()]
    put_rows(db, [Metadata.document, Metadata.key, Metadata.value], cells)
    if not all(value for _, _, value in cells):
        Metadata.delete().where(Metadata.value == "").execute(db)


def remove(db: pw.Database, snapshot: Snapshot, tokens: TokenWriter, indexes: list[int]) -> None:
    documents = snapshot.documents
    indexes = sorted(set(indexes))
    tokens.splice(snapshot, [Splice(*documents.span(index)) for index in indexes])
    for ids in pw.chunked(documents.ids[indexes].tolist(), 500):
        Metadata.delete().where(Metadata.document.in_(ids)).execute(db)
        Document.delete().where(Document.id.in_(ids)).execute(db)
