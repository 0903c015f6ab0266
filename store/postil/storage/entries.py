"""Small named values that are kept with a corpus, such as saved searches."""

import json
from typing import Any

from postil.storage.database import Database
from postil.storage.models import Entry, put_rows, rows

STOP_WORDS = "stop words"


class Entries:
    """The entries of one kind. Changing them leaves snapshots and results valid."""

    def __init__(self, database: Database, kind: str) -> None:
        self._database = database
        self._kind = kind

    def all(self) -> dict[str, Any]:
        query = Entry.select(Entry.name, Entry.value).where(Entry.kind == self._kind)
        with self._database.read() as db:
            return {name: json.loads(value) for name, value in rows(db, query.order_by(Entry.name))}

    def put(self, name: str, value: Any) -> None:
        with self._database.write(revise=False) as db:
            put_rows(
                db, [Entry.kind, Entry.name, Entry.value], [(self._kind, name, json.dumps(value))]
            )

    def remove(self, name: str) -> None:
        with self._database.write(revise=False) as db:
            Entry.delete().where((Entry.kind == self._kind) & (Entry.name == name)).execute(db)
