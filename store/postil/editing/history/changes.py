"""The changes that have been made, in order, and taking them back."""

import getpass
import secrets

import polars as pl

from postil.editing.history import parts
from postil.editing.history.operations import SetListed, inverse_of
from postil.editing.history.transaction import Transaction
from postil.errors import PostilError
from postil.progress import Progress
from postil.storage import history
from postil.storage.database import Connection, now
from postil.storage.history import BUILT_IN, ChangeRow, Part
from postil.storage.snapshot import Snapshot

_SCHEMA = {"change": int, "time": str, "author": str, "description": str, "undone": bool}


def default_author() -> str:
    try:
        return getpass.getuser()
    except OSError, KeyError:
        return "unknown"


def record(
    transaction: Transaction, author: str, description: str, edits: list[Part], is_import: bool
) -> None:
    db, transaction.has_written = transaction.db, True
    history.discard_undone(db)
    imported = transaction.added if is_import else None
    row = ChangeRow(transaction.key, now(), author, description, imported=imported)
    history.add(db, row, parts.of_operations(transaction.applied) + edits)


def record_built_in(db: Connection, edits: list[Part]) -> None:
    history.add(db, ChangeRow(secrets.token_hex(8), id=BUILT_IN), parts.of_operations([]) + edits)


def step(transaction: Transaction, back: bool) -> str:
    """Undo the last change, or redo the first undone one. Returns its description."""
    db, transaction.has_written = transaction.db, True
    if (change := history.next_step(db, back)) is None:
        raise PostilError(f"There is nothing to {'undo' if back else 'redo'}.")
    operations = parts.operations(db, change)
    if back:
        transaction.replay(inverse_of(operations))
    if change.imported and back:
        # Every later change is undone, so its documents are the last ones.
        count = len(transaction.snapshot.documents)
        removal = transaction.removal([*range(count - change.imported, count)])
        transaction.apply(*removal)
        kept = parts.of_operations(inverse_of(removal), parts.IMPORTED)
        history.replace_last_parts(db, change, parts.IMPORTED, kept)
    elif change.imported:
        transaction.replay(parts.operations(db, change, parts.IMPORTED))
        history.replace_last_parts(db, change, parts.IMPORTED, [])
    if not back:
        transaction.replay(operations)
    history.count_turn(db, change.id)
    return change.description


def revert_corrections(transaction: Transaction, progress: Progress) -> None:
    """Take back all but the imports, in a corpus that is then thrown away.

    An import only adds at the end, so the positions of the changes before it stay true.
    """
    transaction.has_written = True
    for change in reversed(history.changes(transaction.db)):
        progress.check()
        if not change.is_undone and change.imported is None:
            transaction.replay(inverse_of(parts.operations(transaction.db, change)))
    # An attribute that a correction brought may have been in a later import too.
    lexicons = transaction.snapshot.lexicons
    imported = [name for name in transaction.before.attributes if lexicons[name].counts()[1:].any()]
    transaction.apply(SetListed(imported, True))


def table(snapshot: Snapshot) -> pl.DataFrame:
    with snapshot.reading() as db:
        found = history.changes(db)
    found = [each for each in found if each.id != BUILT_IN]
    shown = [(each.id, each.time, each.author, each.description, each.is_undone) for each in found]
    return pl.DataFrame(shown, _SCHEMA, orient="row")


def turns_outside(snapshot: Snapshot) -> dict[str, int]:
    """By key, the changes that have no edits in force: undone, or built into a copy's text."""
    with snapshot.reading() as db:
        return history.past_turns(db) | {c.key: c.turns for c in history.changes(db) if c.is_undone}


def keys(db: Connection) -> list[str]:
    """Of the changes in the history, in order; and then of those that have left it."""
    return [*(change.key for change in history.changes(db)), *history.past_turns(db)]
