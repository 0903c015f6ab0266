"""The changes that have been made, in order, and taking them back."""

import getpass
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import peewee as pw
import polars as pl

from postil.errors import PostilError
from postil.progress import Progress
from postil.review.operations import restored, stored
from postil.review.transaction import Transaction
from postil.storage.models import GIVEN, Change, Statement, put_rows, rows
from postil.storage.snapshot import Snapshot

# What is recorded of each edit: enough to read it, and to make it again in another copy.
EDIT_SCHEMA = pl.Schema(
    {
        "action": pl.String,
        "document": pl.String,
        "offset": pl.Int64,
        "length": pl.Int64,
        "sid": pl.Int64,
        "tid": pl.Int64,
        "word": pl.String,
        "context": pl.String,
        "attribute": pl.String,
        "old": pl.String,
        "new": pl.String,
    }
)
_CHANGE_SCHEMA = pl.Schema(
    {
        "change": pl.Int64,
        "time": pl.String,
        "author": pl.String,
        "description": pl.String,
        "undone": pl.Boolean,
    }
)
_FORGET = Statement(Change.delete().where(Change.undone == GIVEN))

Edits = dict[str, list[Any]]


def default_author() -> str:
    try:
        return getpass.getuser()
    except OSError, KeyError:
        return "unknown"


def record(transaction: Transaction, author: str, description: str, steps: list[Edits]) -> None:
    """What was undone can no longer be redone once something else has been done."""
    _FORGET.rows(transaction.db, True)
    row = {
        Change.time: datetime.now(UTC).isoformat(timespec="seconds"),
        Change.author: author,
        Change.description: description,
        Change.undone: False,
        Change.operations: stored(transaction.applied),
        Change.edits: stored(steps),
    }
    put_rows(transaction.db, list(row), [list(row.values())])


def step(transaction: Transaction, back: bool) -> str:
    """Undo the last change, or redo the first undone one. Returns its description."""
    query = Change.select(Change.id, Change.description, Change.operations)
    query = query.where(Change.undone != back).order_by(Change.id.desc() if back else Change.id)
    for id, description, blob in rows(transaction.db, query.limit(1)):
        operations = restored(blob)
        transaction.replay([each.inverse() for each in operations[::-1]] if back else operations)
        Change.update(undone=back).where(Change.id == id).execute(transaction.db)
        return str(description)
    raise PostilError(f"There is nothing to {'undo' if back else 'redo'}.")


def undo_all(transaction: Transaction, progress: Progress) -> None:
    for _ in rows(transaction.db, Change.select(Change.id).where(Change.undone == 0)):
        progress.check()
        step(transaction, back=True)


def changes(snapshot: Snapshot) -> pl.DataFrame:
    query = Change.select(Change.id, Change.time, Change.author, Change.description, Change.undone)
    with snapshot.reading() as db:
        found = rows(db, query.order_by(Change.id))
    return pl.DataFrame([(*row[:4], bool(row[4])) for row in found], _CHANGE_SCHEMA, orient="row")


def steps(snapshot: Snapshot, change: int | None = None) -> Iterator[tuple[int, Edits]]:
    """The edits of one change, or of all that are in force, a step at a time."""
    wanted: pw.Expression = Change.undone == 0 if change is None else Change.id == change
    with snapshot.reading() as db:
        found = rows(db, Change.select(Change.id, Change.edits).where(wanted).order_by(Change.id))
    for id, blob in found:
        for edits in restored(blob):
            yield id, edits


def changed_documents(snapshot: Snapshot) -> set[int]:
    """The ids of the documents that a change in force may have touched."""
    names: set[str] = set()
    for _, edits in steps(snapshot):
        names.update(edits["document"], edits["new"] if edits["action"][0] == "rename" else ())
    documents = snapshot.documents
    return {
        id
        for id, *known_as in zip(
            documents.ids.tolist(), documents.names, documents.imported_names, strict=True
        )
        if not names.isdisjoint(known_as)
    }


def edit_table(snapshot: Snapshot, change: int | None = None) -> pl.DataFrame:
    """A row for each edit, beside its change."""
    columns: Edits = {name: [] for name in ["change", *EDIT_SCHEMA]}
    for id, edits in steps(snapshot, change):
        for name, values in (edits | {"change": [id] * len(edits["action"])}).items():
            columns[name] += values
    edits_table = pl.DataFrame(columns, {"change": pl.Int64, **EDIT_SCHEMA}).drop("context")
    return (
        changes(snapshot).drop("undone").join(edits_table, on="change", maintain_order="left_right")
    )
