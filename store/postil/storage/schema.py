"""The format version, and bringing a file up to it."""

from collections.abc import Callable

import numpy as np
import peewee as pw

from postil.storage.layers import CORE_ATTRIBUTES
from postil.storage.models import TABLES, Attribute, LexiconPage, State
from postil.storage.packing import Texts, compress, pack

APPLICATION_ID = int.from_bytes(b"Pstl")

# MIGRATIONS[n] takes a file from version n + 1 to the next. They are functions, and not files
# on disk, so that a frozen app has them too.
MIGRATIONS: tuple[Callable[[pw.Database], None], ...] = ()
FORMAT_VERSION = len(MIGRATIONS) + 1


def upgrade(db: pw.SqliteDatabase) -> None:
    """Give an empty or older file the current schema, inside the caller's transaction."""
    version = db.pragma("user_version")
    if version == 0:
        for table in TABLES:
            pw.SchemaManager(table, db).create_all()
        State.insert(revision=0).execute(db)
        for name in CORE_ATTRIBUTES:
            Attribute.insert(name=name, size=1).execute(db)
            counts, texts = pack(np.zeros(1, np.int64)), compress(Texts.of([""]).data)
            LexiconPage.insert(attribute=name, page=0, counts=counts, texts=texts).execute(db)
        db.pragma("application_id", APPLICATION_ID)
    else:
        for migrate in MIGRATIONS[version - 1 :]:
            migrate(db)
    db.pragma("user_version", FORMAT_VERSION)


def looks_whole(db: pw.SqliteDatabase) -> bool:
    """A quick look at what has no checksum: the small tables, and the indexes of the token data.

    A chunk that an index has lost would otherwise read as empty, which a chunk may rightly be.
    """
    for table in ("state", "source", "document", "metadata", "attribute"):
        if db.execute_sql(f"PRAGMA quick_check({table})").fetchall() != [("ok",)]:
            return False
    by_layer, by_block = (
        db.execute_sql(f"SELECT count(block), sum(block) FROM chunk INDEXED BY {index}").fetchall()
        for index in ("sqlite_autoindex_chunk_1 WHERE typeof(layer) = 'text'", "chunk_block")
    )
    return bool(by_layer == by_block)
