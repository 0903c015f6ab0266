"""From columns that describe regions to their marks."""

import polars as pl

from postil.arrays import Ints
from postil.storage.packing import Texts
from postil.storage.passage import Marks
from postil.storage.regions import KEY, VALUE, paired_marks


def records_of(fields: pl.DataFrame) -> Texts:
    """A record for each row. A null is no field."""
    if not fields.width:
        return Texts.blank(len(fields))
    parts = (
        KEY + key + VALUE + pl.nth(at).str.replace_all(f"[{KEY}{VALUE}]", "\ufffd")
        for at, key in enumerate(fields.columns)
    )
    return Texts.of_series(fields.select(pl.concat_str(parts, ignore_nulls=True)).to_series())


def region_marks(name: str, firsts: Ints, lasts: Ints, fields: pl.DataFrame) -> dict[str, Marks]:
    if not len(firsts):
        return {}
    return paired_marks(name, firsts.astype(int), lasts.astype(int), records_of(fields))
