"""What bracketed trees have in common, whether they stand alone or in a column."""

from collections.abc import Callable

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints, changes
from postil.errors import InputError
from postil.formats.treebanks.region_marks import region_marks
from postil.storage.passage import Marks

CONSTITUENT = "constituent"
MAX_DEPTH = 100
# These only enclose a tree, and say no more than its sentence does.
WRAPPERS = ["", "ROOT", "TOP", "VROOT", "S1"]
_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "*LRB*": "(",
    "*RRB*": ")",
    r"\/": "/",
    r"\*": "*",
}


def unescaped(words: pl.Series) -> pl.Series:
    return words.str.replace_many(_ESCAPES, ascii_case_insensitive=True)


def pairs(
    is_open: Bools, groups: Ints, error: Callable[[int, str], InputError]
) -> tuple[Ints, Ints]:
    """The index of each opening bracket, in order, and that of the one which closes it.

    A group's brackets stand together, and must balance. `error` is given the index of one at fault.
    """
    depths = np.cumsum(np.where(is_open, 1, -1))
    is_last = np.roll(changes(groups), -1)
    for at in np.flatnonzero((depths < 0) | (is_last & (depths > 0)))[:1].tolist():
        if depths[at] < 0:
            raise error(at, "a bracket closes here that was never opened")
        unclosed = np.flatnonzero(is_open[: at + 1] & (depths[: at + 1] == 1))[-1]
        raise error(int(unclosed), "a bracket opens here that never closes")
    for at in np.flatnonzero(depths > MAX_DEPTH)[:1].tolist():
        raise error(at, f"brackets nest more than {MAX_DEPTH} deep, or some are not closed")
    order = np.argsort((depths + ~is_open).astype(np.uint8), kind="stable")
    partners = np.empty(len(order), np.int64)
    partners[order[0::2]] = order[1::2]
    opens = np.flatnonzero(is_open)
    return opens, partners[opens]


def constituents(firsts: Ints, lasts: Ints, labels: pl.Series) -> dict[str, Marks]:
    """`category` is the label without its functions and indexes: NP for NP-SBJ-1."""
    kept = (firsts <= lasts) & ~labels.is_in(WRAPPERS).to_numpy()
    labels = labels.filter(kept)
    fields = pl.DataFrame({"label": labels, "category": labels.str.replace(r"^(.+?)[-=].*", "$1")})
    return region_marks(CONSTITUENT, firsts[kept], lasts[kept], fields)
