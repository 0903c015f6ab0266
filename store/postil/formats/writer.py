"""What every format's writer is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from postil.arrays import Ints
from postil.errors import PostilError
from postil.formats.batch import Batch


@dataclass(frozen=True)
class Export:
    """The tokens to write. Every batch has all of `attributes`, and its `sids` and `tids`."""

    attributes: list[str]
    length: int
    batches: Callable[[], Iterator[Batch]]

    def tables(self) -> Iterator[pl.DataFrame]:
        """A row a token: document, sid, tid, then the attributes."""
        name, sid = "", 0
        for batch in self.batches():
            assert batch.sids is not None
            names = pl.Series([name, *(opening.name for opening in batch.openings)])
            sids = np.append(sid, batch.sids)
            name, sid = names[-1], sids[-1]
            openings = np.array([opening.offset for opening in batch.openings], np.int64)
            yield batch.tokens.select(
                names.gather(_run_numbers(openings, len(batch))).alias("document"),
                pl.Series("sid", sids[_run_numbers(batch.sentences, len(batch))], pl.Int64),
                pl.Series("tid", batch.tids).cast(pl.Int64),
                *(batch.tokens[attribute] for attribute in self.attributes),
            )


def _run_numbers(starts: Ints, length: int) -> Ints:
    """For each token, how many of `starts` are at or before it."""
    return np.repeat(np.arange(len(starts) + 1), np.diff(starts, prepend=0, append=length))


@dataclass(frozen=True)
class Writer:
    title: str
    extensions: tuple[str, ...]
    write: Callable[[Export, Path], None]


def refuse_line_breaks(table: pl.DataFrame, format: str) -> None:
    """For formats that have no way to write a tab or a line break inside a cell."""
    broken = pl.any_horizontal(pl.col(pl.String).str.contains_any(["\t", "\n"]))
    if not (found := table.filter(broken)).is_empty():
        document, sid, tid = found.row(0)[:3]
        raise PostilError(
            f"{document} {sid}:{tid} holds a tab or a line break, which {format} cannot. "
            "Export as CSV, xlsx or Parquet instead."
        )
