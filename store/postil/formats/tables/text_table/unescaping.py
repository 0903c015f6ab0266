"""Removing the apostrophes that kept a table's values from being run as formulas."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from postil.formats.source import Source
from postil.formats.tables.rows import Rows
from postil.formats.tables.spreadsheet import is_escaped, is_formula, needs_escape

# A quick test, after which most tables need no exact one. The high bytes begin non-ASCII spaces.
_MAY_BE_ESCAPED = re.compile(rb"'(?:\s*[=+\-@]|[\xc2\xe1-\xe3])")


def may_be_escaped(separator: str, headings: Sequence[str]) -> bool:
    """Any CSV may have escapes, and so may a CSV of Postil's that was saved again with tabs."""
    return separator != "\t" or "word" in headings


def without_escapes(rows: Rows, text: bytes) -> tuple[Rows, list[Source]]:
    """Also returns the files that had any. In a file with a bare formula, apostrophes are data."""
    if not _MAY_BE_ESCAPED.search(text):
        return rows, []
    cell = pl.all()
    found = rows.frame.select(pl.arg_where(pl.any_horizontal(needs_escape(cell)))).to_series()
    at, frame = found.to_numpy(), rows.frame[found]
    is_bare = frame.select(pl.any_horizontal(is_formula(cell)).fill_null(False)).to_series()
    files = np.searchsorted([row for row, _ in rows.files], at, "right")
    changed = ~np.isin(files, files[is_bare.to_numpy()])
    _, firsts = np.unique(files[changed], return_index=True)
    places = [rows.place(row) for row in at[changed][firsts].tolist()]
    for source, line in places:
        source.note("the apostrophe that guards a formula was taken off.", [line] if line else [])
    plain = frame.select(pl.when(is_escaped(cell)).then(cell.str.slice(1)).otherwise(cell))
    columns = [rows.frame[new.name].scatter(at[changed], new) for new in plain.filter(changed)]
    return replace(rows, frame=pl.DataFrame(columns)), [source for source, _ in places]
