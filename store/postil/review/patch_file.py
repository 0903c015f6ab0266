"""The file in which corrections travel: JSON lines, a mark and then an edit a line."""

import json
from pathlib import Path

import polars as pl

from postil.errors import InputError
from postil.review import history, structure
from postil.review.origins import trace
from postil.review.placing import imported_sizes
from postil.storage.snapshot import Snapshot

_FIRST_LINE = {"postil patch": 1}
_SHARED = ("set", "annotate", "leave out", "review", *structure.ACTIONS)
_PLACES = ("start", "end", "old_head", "new_head")
_SCHEMA = pl.Schema(
    [
        *history.EDIT_SCHEMA.items(),
        *((name, pl.Float64) for name in _PLACES),
        *((name, pl.Int64) for name in ("imported_tokens", "step")),
        *((name, pl.String) for name in ("imported_as", "first_name", "author")),
    ]
)


def write_patch(snapshot: Snapshot, path: Path) -> int:
    """Edits of one `step` were made at once."""
    edits, origins = trace(snapshot)
    edits = edits.filter(pl.col("action").is_in(_SHARED))
    documents, owners = snapshot.documents, edits["owner"]
    edits = edits.with_columns(
        document=pl.Series(documents.names, dtype=pl.String).gather(owners),
        imported_as=pl.Series(documents.imported_names, dtype=pl.String).gather(owners),
        first_name=pl.Series(origins.first_names, dtype=pl.String).gather(owners),
        imported_tokens=pl.Series(imported_sizes(snapshot, origins)).gather(owners),
    ).join(history.changes(snapshot), on="change", maintain_order="left")
    lines = edits.select(*_SCHEMA, "time").write_ndjson()
    path.write_bytes(f"{json.dumps(_FIRST_LINE)}\n{lines}".encode())
    return len(edits)


def read_patch(path: Path) -> pl.DataFrame:
    try:
        first, _, rest = path.read_bytes().partition(b"\n")
        if json.loads(first) != _FIRST_LINE:
            raise ValueError
        table = pl.read_ndjson(rest, schema=_SCHEMA) if rest.strip() else _SCHEMA.to_frame()
    except OSError as error:
        raise InputError(path.name, None, str(error.strerror).lower()) from error
    except (ValueError, RecursionError, pl.exceptions.PolarsError) as error:
        raise InputError(path.name, None, "this is not a Postil patch, or it is damaged") from error
    broken = pl.any_horizontal(
        pl.all().is_null(),
        ~pl.col("action").is_in(_SHARED),
        ~pl.col("offset", "tid", *_PLACES).is_between(-(2**32), 2**32),
        ~pl.col("length").is_between(1, 2**31),
        pl.col("start") >= pl.col("end"),
    )
    for row in table.select(broken).to_series().arg_true()[:1]:
        raise InputError(path.name, row + 2, "this edit is incomplete, or of an unknown kind")
    return table
