"""What every format's writer is given, and what it says of itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from pathlib import Path
from typing import IO, Protocol

import numpy as np
import polars as pl

from postil.arrays import Ints
from postil.errors import PostilError
from postil.formats.batch import Batch


class Holds(Flag):
    """What a corpus may have, and a format may lack."""

    NOTHING = 0
    ATTRIBUTES = auto()
    NUMBERS = auto()
    METADATA = auto()
    REGIONS = auto()
    COMMENTS = auto()
    SPACING = auto()


class Export(Protocol):
    """The tokens to write. Batches hold whole sentences, with their `sids` and `tids`."""

    attributes: list[str]
    length: int

    def batches(self) -> Iterator[Batch]: ...

    def batches_with_tables(self) -> Iterator[tuple[Batch, pl.DataFrame]]:
        """Each batch, also as a row a token: document, sid, tid, then the attributes."""

    def tables(self) -> Iterator[pl.DataFrame]:
        """Just the rows. There is at least one table, if only an empty one."""

    def regions(self) -> pl.DataFrame:
        """name, start, end and attributes of every region but the documents."""

    def uses(self, attribute: str) -> bool: ...

    def shared(self, key: str, format: str) -> str:
        """A metadata value, if all the documents came from this format and agree on it."""


@dataclass(frozen=True)
class Writer:
    title: str
    extensions: tuple[str, ...]
    write: Callable[[Export, Path], None]
    holds: Holds


def refuse_line_breaks(table: pl.DataFrame, format: str) -> None:
    """For formats that have no way to write a tab or a line break inside a cell."""
    broken = pl.any_horizontal(pl.col(pl.String).str.contains_any(["\t", "\n"]))
    if not (found := table.filter(broken)).is_empty():
        document, sid, tid = found.row(0)[:3]
        raise PostilError(
            f"{document} {sid}:{tid} holds a tab or a line break, which {format} cannot. "
            "Export as CSV, xlsx or Parquet instead."
        )


def write_lines(
    out: IO[bytes], tokens: pl.Series, others: Sequence[tuple[Ints, pl.Series]]
) -> None:
    """Write token lines with other lines between them. Those in one gap keep the order given."""
    gaps = np.concatenate([*(gaps for gaps, _ in others), np.arange(len(tokens))])
    lines = pl.concat([*(texts.alias("") for _, texts in others), tokens.alias("")])
    ordered = lines.gather(np.argsort(gaps, kind="stable"))
    ordered.to_frame("line").write_csv(out, include_header=False, quote_style="never")
