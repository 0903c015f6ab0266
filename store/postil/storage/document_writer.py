"""Renaming, describing and removing documents, inside a write transaction."""

from collections.abc import Iterable, Mapping

import peewee as pw

from postil.errors import PostilError
from postil.storage.models import Document, Metadata, Source, put_rows
from postil.storage.snapshot import Snapshot
from postil.storage.token_writer import Splice, TokenWriter
from postil.wording import quoted


def rename(db: pw.Database, snapshot: Snapshot, name: str, new_name: str) -> None:
    documents = snapshot.documents
    index = documents.index(name)
    if not new_name.strip() or any(character in new_name for character in "\t\r\n\0"):
        raise PostilError("A document's name cannot be empty, or hold a tab or a line break.")
    if documents.by_name.get(new_name, index) != index:
        raise PostilError(f"There is already a document named {quoted(new_name)}.")
    Document.update(name=new_name).where(Document.id == int(documents.ids[index])).execute(db)


def describe(db: pw.Database, metadata: Iterable[tuple[int, Mapping[str, str]]]) -> None:
    """Set metadata on documents, given by id. An empty value removes its key."""
    cells = ((id, key, value) for id, values in metadata for key, value in values.items())
    put_rows(db, [Metadata.document, Metadata.key, Metadata.value], cells)
    Metadata.delete().where(Metadata.value == "").execute(db)


def remove(db: pw.Database, snapshot: Snapshot, tokens: TokenWriter, indexes: list[int]) -> None:
    documents = snapshot.documents
    indexes = sorted(set(indexes))
    tokens.splice(snapshot, [Splice(*documents.span(index)) for index in indexes])
    for ids in pw.chunked(documents.ids[indexes].tolist(), 500):
        Metadata.delete().where(Metadata.document.in_(ids)).execute(db)
        Document.delete().where(Document.id.in_(ids)).execute(db)
    Source.delete().where(Source.id.not_in(Document.select(Document.source))).execute(db)
