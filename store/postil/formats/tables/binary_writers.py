"""Writing a row a token as xlsx, Parquet or an ordinary SQLite database."""

import os
import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from postil.formats.export import Export
from postil.formats.tables.headings import (
    NUMBERED,
    ROW_PARTS,
    Columns,
    renamed_attributes,
    row_losses,
    with_attributes,
)
from postil.formats.tables.xlsx.writer import write_xlsx
from postil.formats.writer import Part, Plan, Writer
from postil.storage.layers import is_hidden

_CELLS_AT_ONCE = 999


def _write_parquet(export: Export, columns: Columns, path: Path) -> None:
    schema = {"document": pl.String, "sid": pl.Int64, "tid": pl.Int64}
    schema |= {columns[name]: pl.String for name in export.attributes}
    tables = (table.rename(columns) for table in export.tables())
    try:
        register_io_source(lambda *_: tables, schema=schema).sink_parquet(path)
    except pl.exceptions.ComputeError as error:
        # Polars reports a full disk as an error of its own.
        if not (found := re.search(r"os error (\d+)", str(error))):
            raise
        raise OSError(int(found[1]), os.strerror(int(found[1]))) from error


def _write_sqlite(export: Export, names: list[str], path: Path) -> None:
    """Plain sqlite3, because the table's columns are the corpus's, and no model's."""
    columns = "".join(', "{}" TEXT'.format(name.replace('"', '""')) for name in names)
    try:
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("PRAGMA journal_mode = OFF")
            db.execute(
                "CREATE TABLE tokens (position INTEGER PRIMARY KEY, document TEXT, "
                f"sid INTEGER, tid INTEGER{columns})"
            )
            db.execute("CREATE TABLE metadata (document TEXT, key TEXT, value TEXT)")
            position = 0
            for batch, table in export.batches_with_tables():
                _insert_tokens(db, table, position)
                position += len(table)
                cells = [(o.name, *pair) for o in batch.openings for pair in o.metadata.items()]
                shown = [cell for cell in cells if not is_hidden(cell[1])]
                db.executemany("INSERT INTO metadata VALUES (?, ?, ?)", shown)
    except sqlite3.OperationalError as error:
        raise OSError(str(error)) from error


def _insert_tokens(db: sqlite3.Connection, table: pl.DataFrame, position: int) -> None:
    """Many rows to a statement, because running one costs as much as its cells."""
    columns = [range(position, position + len(table)), *(column.to_list() for column in table)]
    cells, width = list(chain.from_iterable(zip(*columns, strict=True))), len(columns)
    row, step = f"({','.join('?' * width)})", max(_CELLS_AT_ONCE // width, 1) * width
    for start in range(0, len(cells), step):
        some = cells[start : start + step]
        db.execute(f"INSERT INTO tokens VALUES {','.join([row] * (len(some) // width))}", some)


def _write_xlsx(export: Export, columns: Columns, path: Path) -> None:
    write_xlsx((table.rename(columns) for table in export.tables()), export.length, path)


def _plan_table(write: Callable[[Export, Columns, Path], None], export: Export, path: Path) -> Plan:
    columns = with_attributes(NUMBERED, export.attributes)
    return Plan(
        partial(write, export, columns),
        ROW_PARTS,
        lambda: renamed_attributes(columns, NUMBERED) + row_losses(export, columns),
    )


def _plan_sqlite(export: Export, path: Path) -> Plan:
    """SQL ignores case in a column's name."""
    columns: Columns = {}
    for name in export.attributes:
        taken, spelled = {"position", *NUMBERED, *map(str.lower, columns.values())}, name
        while spelled.lower() in taken or (spelled != name and spelled in export.attributes):
            spelled += "_"
        columns[name] = spelled
    write = partial(_write_sqlite, export, list(columns.values()))
    return Plan(
        write,
        ROW_PARTS | {Part.METADATA},
        lambda: renamed_attributes(columns, {}) + row_losses(export, NUMBERED),
    )


XLSX = Writer("Spreadsheet", (".xlsx",), partial(_plan_table, _write_xlsx))
PARQUET = Writer("Parquet", (".parquet",), partial(_plan_table, _write_parquet))
SQLITE = Writer("SQLite database", (".sqlite", ".db"), _plan_sqlite)
