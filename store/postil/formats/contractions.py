"""Multiword tokens, such as French "du" for "de le"."""

import numpy as np
import polars as pl

from postil.arrays import Ints, expand
from postil.storage.layers import ABSORBED, SURFACE

# A range that claims more tokens than this is a mistake, and is not shown as one word.
MAX_TOKENS = 50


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
