"""The format version, and the tables of a new corpus."""

import numpy as np
import peewee as pw

from postil.storage.layers import CORE_ATTRIBUTES
from postil.storage.models import TABLES, Attribute, LexiconPage, State
from postil.storage.packing import Texts, compress, pack, page_checksum

APPLICATION_ID = int.from_bytes(b"Pstl")
FORMAT_VERSION = 2


def create(db: pw.SqliteDatabase) -> None:
    for table in TABLES:
        pw.SchemaManager(table, db).create_all()
    State.insert(revision=0).execute(db)
    for name in CORE_ATTRIBUTES:
        Attribute.insert(name=name, size=1, listed=True).execute(db)
        frames = pack(np.zeros(1, np.int64)), compress(Texts.of([""]).data)
        checksum = page_checksum(name, 0, *frames)
        LexiconPage.insert(
            attribute=name, page=0, counts=frames[0], texts=frames[1], checksum=checksum
        ).execute(db)
    db.pragma("application_id", APPLICATION_ID)
