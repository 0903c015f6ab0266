"""A change is stored in parts of limited size, so that whatever was written can be read."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import peewee as pw

from postil.editing.history.operations import Operation, as_json, from_json
from postil.storage.checksums import of_frames
from postil.storage.models import GIVEN, Change, ChangePart, Statement, put_rows
from postil.storage.packing import compress, damaged, decompress

PART_BYTES = 1 << 24

# The kinds of part. These two hold operations: a change's own, and an undone import's documents.
OPERATIONS, IMPORTED = "operations", "imported"
# These hold edits, or say which edits a patch took back.
VALUES, STRUCTURE, DOCUMENTS, TAKEN_BACK = EDITS = (
    "values",
    "structure",
    "documents",
    "taken back",
)

_FIELDS = (ChangePart.change, ChangePart.number, ChangePart.checksum, ChangePart.frame)
_PART = Statement(
    ChangePart.select(ChangePart.checksum, ChangePart.frame).where(
        ChangePart.change == GIVEN, ChangePart.number == GIVEN
    )
)


class Part(NamedTuple):
    kind: str
    frame: bytes


def of_operations(operations: list[Operation], kind: str = OPERATIONS) -> list[Part]:
    text = as_json(operations)
    cuts = range(0, len(text), PART_BYTES)
    return [Part(kind, compress(text[start : start + PART_BYTES])) for start in cuts]


def operations(db: pw.Database, change: int, kinds: str, kind: str = OPERATIONS) -> list[Operation]:
    return from_json(b"".join(read(db, change, number) for number in numbers(kinds, [kind])))


def numbers(kinds: str, wanted: Iterable[str]) -> Iterator[int]:
    """Of the parts of some kinds. `kinds` is the change's list of them."""
    return (number for number, kind in enumerate(json.loads(kinds)) if kind in wanted)


def read(db: pw.Database, change: int, number: int) -> bytes:
    for checksum, frame in _PART.rows(db, change, number):
        if checksum == of_frames(f"{change} {number}", frame):
            return decompress(frame)
    raise damaged()


def write(db: pw.Database, change: int, first: int, parts: Iterable[Part]) -> None:
    put_rows(
        db,
        _FIELDS,
        (
            (change, number, of_frames(f"{change} {number}", part.frame), part.frame)
            for number, part in enumerate(parts, first)
        ),
    )


def replace_imported(db: pw.Database, change: int, kinds: str, parts: list[Part]) -> None:
    """These parts stand last, and are there only while their import is undone."""
    kept = [kind for kind in json.loads(kinds) if kind != IMPORTED]
    others = (ChangePart.change == change) & (ChangePart.number >= len(kept))
    ChangePart.delete().where(others).execute(db)
    write(db, change, len(kept), parts)
    listed = json.dumps(kept + [part.kind for part in parts])
    Change.update(parts=listed).where(Change.id == change).execute(db)
