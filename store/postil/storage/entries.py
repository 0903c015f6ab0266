"""Small named values that are kept with a corpus, such as saved searches."""

import json
from typing import Any

from postil.storage.blocks import Reading
from postil.storage.database import Database
from postil.storage.models import Entry, put_rows, rows

STOP_WORDS = "stop words"
# The name of the stop list that the user chose. The others are named after their carrels.
OWN_LIST = "own"
SEARCHES, SEARCH_SETTINGS, SEARCH_HISTORY = "search", "search settings", "history"
ORIGINS = "origins"
SUBCORPORA = "subcorpus"


def read_entries(reading: Reading, kind: str) -> dict[str, Any]:
    query = Entry.select(Entry.name, Entry.value).where(Entry.kind == kind).order_by(Entry.name)
    with reading() as db:
        return {name: json.loads(value) for name, value in rows(db, query)}


class Entries:
    """The entries of one kind. Changing them leaves snapshots and results valid."""

    def __init__(self, database: Database, kind: str) -> None:
        self._database = database
        self._kind = kind

    def all(self) -> dict[str, Any]:
        return read_entries(self._database.read, self._kind)

    def put(self, name: str, value: Any) -> None:
        with self._database.write(revision=None) as db:
            put_rows(
                db, [Entry.kind, Entry.name, Entry.value], [(self._kind, name, json.dumps(value))]
            )

    def put_only(self, name: str, value: Any) -> None:
        """In place of all the others of its kind."""
        self.put(name, value)
        for other in self.all().keys() - {name}:
            self.remove(other)

    def remove(self, name: str) -> None:
        with self._database.write(revision=None) as db:
            Entry.delete().where((Entry.kind == self._kind) & (Entry.name == name)).execute(db)
