"""Noticing damage. A frame checks its own content; these checks cover all that lies around it."""

import sqlite3
import zlib
from collections.abc import Iterable
from typing import Any

import peewee as pw

from postil.storage.models import SMALL_TABLES, TableChecksum, put_rows, rows
from postil.storage.packing import damaged

_TABLES = {table._meta.table_name: table for table in SMALL_TABLES}


def of_frames(label: str, *frames: bytes | None) -> int:
    """Ties frames to their place. Each ends with a hash of its content, so its ends are enough."""
    try:
        ends = (frame[:1] + frame[-4:] for frame in frames if frame is not None)
        return zlib.crc32(b"".join([label.encode(), *ends]))
    except TypeError:
        raise damaged() from None


def of_page(attribute: str, page: int, counts: bytes, texts: bytes) -> int:
    return of_frames(f"{attribute} {page}", counts, texts)


def store(db: pw.Database, names: Iterable[str] = _TABLES) -> None:
    """Of those of some tables that are checked whole."""
    found = [(name, _of_table(db, _TABLES[name])) for name in names if name in _TABLES]
    put_rows(db, [TableChecksum.name, TableChecksum.checksum], found)


def damaged_tables(db: pw.Database) -> set[str]:
    stored = dict(rows(db, TableChecksum.select(TableChecksum.name, TableChecksum.checksum)))

    def is_whole(name: str) -> bool:
        try:
            # A table may give all its rows in order, and yet fail to find one by its key.
            is_sound = db.execute_sql(f"PRAGMA quick_check({name})").fetchall() == [("ok",)]
            return is_sound and _of_table(db, _TABLES[name]) == stored.get(name)
        except (pw.DatabaseError, sqlite3.DatabaseError) as error:
            if "malformed" not in str(error):
                raise
            return False

    return {name for name in _TABLES if not is_whole(name)}


def _of_table(db: pw.Database, table: Any) -> int:
    name = table._meta.table_name
    columns = ", ".join(
        f'CAST(group_concat(quote({name}."{field.column_name}")) AS BLOB)'
        for field in table._meta.sorted_fields
    )
    checksum = 0
    for column in db.execute_sql(f"SELECT {columns} FROM {name} NOT INDEXED").fetchone():
        checksum = zlib.crc32(column or b"", checksum)
    return checksum
