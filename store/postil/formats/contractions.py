"""Multiword tokens, such as French "du" for "de le"."""

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints, expand
from postil.storage.layers import ABSORBED, SURFACE
from postil.storage.packing import Texts
from postil.storage.passage import Marks

# A range that claims more tokens than this is a mistake, and is not shown as one word.
MAX_TOKENS = 50

_SURFACE = pl.col(SURFACE)
# A word that the text writes otherwise, and that is no part of a multiword token.
IS_RESPELLED = ~_SURFACE.is_in(["", ABSORBED]) & _SURFACE.shift(-1).ne_missing(ABSORBED)


def range_bounds(ranges: pl.Series) -> tuple[Ints, Ints]:
    """The two numbers of each `3-4`."""
    numbers = (
        ranges.str.split_exact("-", 1).struct.unnest().cast(pl.Int64, strict=False).fill_null(0)
    )
    return numbers[:, 0].to_numpy(), numbers[:, 1].to_numpy()


def range_ends(length: int, offsets: Ints, ranges: pl.Series) -> Ints:
    """The offset after each range's last token."""
    firsts, lasts = range_bounds(ranges)
    ends: Ints = offsets + np.clip(lasts - firsts + 1, 1, MAX_TOKENS)
    return ends.clip(max=length)


def surfaces(length: int, offsets: Ints, ranges: pl.Series, forms: pl.Series) -> pl.Series:
    """How each token is written, given where each range's first token is."""
    which = np.zeros(length, np.uint32)
    which[expand(offsets + 1, range_ends(length, offsets, ranges))] = 1
    which[offsets] = np.arange(len(offsets)) + 2
    return pl.concat([pl.Series(SURFACE, ["", ABSORBED]), forms.alias(SURFACE)]).gather(which)


class RangeRows:
    """udpipe gives a contraction a row of its own, numbered as in CoNLL-U: `3-4`.

    A piece of the table may end inside one, so a range is kept until its last token has come.
    """

    def __init__(self) -> None:
        self._open = pl.DataFrame(schema={"at": pl.Int64, "id": pl.String, "form": pl.String})

    def find(self, tids: pl.Series, words: pl.Series) -> Bools | None:
        """Which rows are ranges. None if the piece has nothing to do with any."""
        if self._open.is_empty() and not tids.str.contains("-", literal=True).any():
            return None
        is_range: Bools = tids.str.contains(r"^\d+-\d+$").fill_null(False).to_numpy()
        rows = np.flatnonzero(is_range)
        found = {"at": rows - np.arange(len(rows)), "id": tids[rows], "form": words[rows]}
        self._open = pl.concat([self._open, pl.DataFrame(found, self._open.schema)])
        return is_range

    def take(self, length: int) -> tuple[pl.Series, Marks]:
        """How the piece's tokens are written, and its ranges as lines of CoNLL-U."""
        ranges = self._open
        # With this margin at each side, ranges that run over the piece's edges lie inside.
        offsets, wide = ranges["at"].to_numpy() + MAX_TOKENS, length + 2 * MAX_TOKENS
        surface = surfaces(wide, offsets, ranges["id"], ranges["form"]).slice(MAX_TOKENS, length)
        runs_on = range_ends(wide, offsets, ranges["id"]) > MAX_TOKENS + length
        self._open = ranges.filter(runs_on).with_columns(pl.col("at") - length)
        own = ranges.filter(pl.col("at").is_between(0, length, "left"))
        lines = own["id"] + "\t" + own["form"].fill_null("_") + "\t_" * 8
        return surface, Marks(own["at"].to_numpy(), Texts.of_series(lines))
