"""The rows of documents and of their source files, inside a write transaction."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import peewee as pw

from postil.storage.models import GIVEN, Document, Metadata, Source, Statement, put_rows, rows
from postil.storage.snapshot import Snapshot
from postil.storage.writing.tokens import Splice, TokenWriter


class DocumentRow(NamedTuple):
    """See `models.Document`."""

    name: str
    imported_name: str
    source: int
    tokens: int
    sentences: int
    fingerprint: str


class SourceRow(NamedTuple):
    """See `models.Source`."""

    path: str
    format: str
    imported: str


_FIELDS = [getattr(Document, name) for name in DocumentRow._fields]
_SOURCE_FIELDS = [getattr(Source, name) for name in SourceRow._fields]
_RENAME = Statement(Document.update(name=GIVEN).where(Document.id == GIVEN))


def documents(db: pw.Database) -> dict[int, DocumentRow]:
    """By id, in corpus order."""
    found = rows(db, Document.select(Document.id, *_FIELDS).order_by(Document.id))
    return {row[0]: DocumentRow(*row[1:]) for row in found}


def sources(db: pw.Database) -> dict[int, SourceRow]:
    found = rows(db, Source.select(Source.id, *_SOURCE_FIELDS))
    return {row[0]: SourceRow(*row[1:]) for row in found}


def add_documents(
    db: pw.Database, new: Sequence[DocumentRow], ids: Sequence[int] = ()
) -> Sequence[int]:
    """Returns their ids, which follow the last one ever used unless they are given."""
    return _add(db, _FIELDS, new, ids)


def add_sources(db: pw.Database, new: Sequence[SourceRow]) -> Sequence[int]:
    return _add(db, _SOURCE_FIELDS, new, ())


def _add(
    db: pw.Database, fields: list[Any], new: Sequence[Sequence[Any]], ids: Sequence[int]
) -> Sequence[int]:
    table = fields[0].model
    if ids:
        put_rows(db, [table.id, *fields], ((id, *row) for id, row in zip(ids, new, strict=True)))
        return ids
    put_rows(db, fields, new)
    last = rows(db, table.select(pw.fn.max(table.id)))[0][0] or 0
    return range(last - len(new) + 1, last + 1)


def rename(db: pw.Database, names: Iterable[tuple[str, int]]) -> None:
    """Each name is given with its document's id."""
    _RENAME.run_for_each(db, names)


def set_fields(db: pw.Database, id: int, fields: dict[str, Any] | None) -> None:
    """Add a document, or change some of its fields or its `metadata`. None deletes it."""
    if fields is None:
        _delete(db, [id])
        return
    own = {key: value for key, value in fields.items() if key != "metadata"}
    if "name" in own:
        # A document imported since may have taken the name.
        names = (f"{own['name']} ({n})" if n > 1 else own["name"] for n in count(1))
        others = Document.select(Document.id).where(Document.id != id)
        own["name"] = next(n for n in names if not rows(db, others.where(Document.name == n)))
    if "source" in own:
        Document.insert(id=id, **own).execute(db)
    elif own:
        Document.update(**own).where(Document.id == id).execute(db)
    if "metadata" in fields:
        describe(db, [(id, fields["metadata"])])


def describe(db: pw.Database, metadata: Iterable[tuple[int, Mapping[str, str]]]) -> None:
    """Set metadata on documents, given by id. An empty value removes its key."""
    cells = [(id, key, value) for id, values in metadata for key, value in values.items()]
    put_rows(db, [Metadata.document, Metadata.key, Metadata.value], cells)
    if not all(value for _, _, value in cells):
        Metadata.delete().where(Metadata.value == "").execute(db)


def remove(db: pw.Database, snapshot: Snapshot, tokens: TokenWriter, indexes: list[int]) -> None:
    indexes = sorted(set(indexes))
    tokens.splice(snapshot, [Splice(*snapshot.documents.span(index)) for index in indexes])
    _delete(db, snapshot.documents.ids[indexes].tolist())


def _delete(db: pw.Database, ids: list[int]) -> None:
    for some in pw.chunked(ids, 500):
        Metadata.delete().where(Metadata.document.in_(some)).execute(db)
        Document.delete().where(Document.id.in_(some)).execute(db)
