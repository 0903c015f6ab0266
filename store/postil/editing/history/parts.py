"""A change is stored in parts of limited size, so that whatever was written can be read."""

from postil.editing.history.operations import Operation, as_json, from_json
from postil.storage.database import Connection
from postil.storage.history import ChangeRow, Part, read_part
from postil.storage.packing import compress

PART_BYTES = 1 << 24

# The kinds of part. These two hold operations: a change's own, and an undone import's documents.
OPERATIONS, IMPORTED = "operations", "imported"
# These hold edits, or say which edits a patch took back.
VALUES, STRUCTURE, REGIONS, DOCUMENTS, TAKEN_BACK = EDITS = (
    "values",
    "structure",
    "regions",
    "documents",
    "taken back",
)


def of_operations(operations: list[Operation], kind: str = OPERATIONS) -> list[Part]:
    text = as_json(operations)
    cuts = range(0, len(text), PART_BYTES)
    return [Part(kind, compress(text[start : start + PART_BYTES])) for start in cuts]


def operations(db: Connection, change: ChangeRow, kind: str = OPERATIONS) -> list[Operation]:
    return from_json(b"".join(read_part(db, change.id, n) for n in change.part_numbers([kind])))
