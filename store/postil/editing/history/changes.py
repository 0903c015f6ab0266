"""The changes that have been made, in order, and taking them back."""

import getpass
import json
import secrets
from datetime import UTC, datetime

import peewee as pw
import polars as pl

from postil.editing.history import parts
from postil.editing.history.operations import Operation
from postil.editing.history.transaction import Transaction
from postil.errors import PostilError
from postil.progress import Progress
from postil.storage.models import Change, ChangePart, PastChange, Statement, put_rows, rows
from postil.storage.snapshot import Snapshot

_SCHEMA = pl.Schema(
    {
        "change": pl.Int64,
        "time": pl.String,
        "author": pl.String,
        "description": pl.String,
        "undone": pl.Boolean,
    }
)
# The id of what stands for the history in a copy: which cells were corrected, and not how.
BUILT_IN = 0
IS_UNDONE = pw.SQL("turns % 2 = 1")
IS_IN_FORCE = pw.SQL("turns % 2 = 0")
_UNDONE = Statement(Change.select(Change.id, Change.key, Change.turns).where(IS_UNDONE))


def default_author() -> str:
    try:
        return getpass.getuser()
    except OSError, KeyError:
        return "unknown"


def record(
    transaction: Transaction,
    author: str,
    description: str,
    edits: list[parts.Part],
    is_import: bool = False,
) -> None:
    db, transaction.has_written = transaction.db, True
    _discard_undone(db)
    stored = parts.of_operations(transaction.applied) + edits
    row = {
        Change.key: secrets.token_hex(8),
        Change.time: datetime.now(UTC).isoformat(timespec="seconds"),
        Change.author: author,
        Change.description: description,
        Change.turns: 0,
        Change.imported: transaction.added if is_import else None,
        Change.parts: json.dumps([part.kind for part in stored]),
    }
    put_rows(db, list(row), [list(row.values())])
    parts.write(db, db.execute_sql("SELECT last_insert_rowid()").fetchone()[0], 0, stored)


def record_built_in(db: pw.Database, edits: list[parts.Part]) -> None:
    stored = parts.of_operations([]) + edits
    row = dict.fromkeys([Change.time, Change.author, Change.description], "") | {
        Change.id: BUILT_IN,
        Change.key: secrets.token_hex(8),
        Change.turns: 0,
        Change.parts: json.dumps([part.kind for part in stored]),
    }
    put_rows(db, list(row), [list(row.values())])
    parts.write(db, BUILT_IN, 0, stored)


def _discard_undone(db: pw.Database) -> None:
    """They can no longer be redone. Their keys are kept, so that patches can retract them."""
    if undone := _UNDONE.rows(db):
        put_rows(db, [PastChange.key, PastChange.turns], [row[1:] for row in undone])
        first = min(row[0] for row in undone)
        ChangePart.delete().where(ChangePart.change >= first).execute(db)
        Change.delete().where(Change.id >= first).execute(db)


def step(transaction: Transaction, back: bool) -> str:
    """Undo the last change, or redo the first undone one. Returns its description."""
    db, transaction.has_written = transaction.db, True
    query = Change.select(Change.id, Change.description, Change.parts, Change.imported)
    query = query.where(Change.id != BUILT_IN, IS_IN_FORCE if back else IS_UNDONE)
    for id, description, kinds, imported in rows(
        db, query.order_by(Change.id.desc() if back else Change.id).limit(1)
    ):
        operations = parts.operations(db, id, kinds)
        if back:
            transaction.replay(_inverse(operations))
        if imported and back:
            # Every later change is undone, so its documents are the last ones.
            count = len(transaction.snapshot.documents)
            transaction.apply(*(removal := transaction.removal([*range(count - imported, count)])))
            kept = parts.of_operations(_inverse(removal), parts.IMPORTED)
            parts.replace_imported(db, id, kinds, kept)
        elif imported:
            transaction.replay(parts.operations(db, id, kinds, parts.IMPORTED))
            parts.replace_imported(db, id, kinds, [])
        if not back:
            transaction.replay(operations)
        Change.update(turns=Change.turns + 1).where(Change.id == id).execute(db)
        return str(description)
    raise PostilError(f"There is nothing to {'undo' if back else 'redo'}.")


def revert_corrections(transaction: Transaction, progress: Progress) -> None:
    """Take back all but the imports, in a corpus that is then thrown away.

    An import only adds at the end, so the positions of the changes before it stay true.
    """
    transaction.has_written = True
    query = Change.select(Change.id, Change.parts).where(IS_IN_FORCE, Change.imported.is_null())
    for id, kinds in rows(transaction.db, query.order_by(Change.id.desc())):
        progress.check()
        transaction.replay(_inverse(parts.operations(transaction.db, id, kinds)))


def table(snapshot: Snapshot) -> pl.DataFrame:
    query = Change.select(Change.id, Change.time, Change.author, Change.description, Change.turns)
    with snapshot.reading() as db:
        found = rows(db, query.where(Change.id != BUILT_IN).order_by(Change.id))
    return pl.DataFrame([(*row[:4], row[4] % 2 == 1) for row in found], _SCHEMA, orient="row")


def turns_outside(snapshot: Snapshot) -> dict[str, int]:
    """By key, the changes that have no edits in force: undone, or built into a copy's text."""
    with snapshot.reading() as db:
        past = rows(db, PastChange.select(PastChange.key, PastChange.turns))
        return dict(past + [row[1:] for row in _UNDONE.rows(db)])


def keys(db: pw.Database) -> list[str]:
    """Of the changes in the history, in order; and then of those that have left it."""
    made = rows(db, Change.select(Change.key).order_by(Change.id))
    return [key for (key,) in made + rows(db, PastChange.select(PastChange.key))]


def _inverse(operations: list[Operation]) -> list[Operation]:
    return [each.inverse() for each in operations[::-1]]
