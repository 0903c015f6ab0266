"""Ways to group words by how they are written, in any script."""

import numpy as np
import polars as pl

from postil.arrays import Ints

_KINDS = (
    (r"[\p{Ll}\p{Lm}\p{Lo}][\p{Ll}\p{Lm}\p{Lo}\p{M}]*", "a"),
    (r"[\p{Lu}\p{Lt}][\p{Lu}\p{Lt}\p{M}]*", "A"),
    (r"\p{N}+", "9"),
    (r"[^aA9]+", "."),
)


def folded(words: pl.Series) -> pl.Series:
    return words.str.to_lowercase().str.replace_all("ς", "σ", literal=True)


def shapes(words: pl.Series) -> pl.Series:
    """The first four runs of one kind of character: `Aa` for Paris, `a9` for vgg16."""
    for pattern, mark in _KINDS:
        words = words.str.replace_all(pattern, mark)
    return words.str.head(4)


def groups(values: pl.Series) -> Ints:
    """A number for each value, from 0 up, the same for equal values. Hashes sort faster."""
    numbers: Ints = values.hash().rank("dense").to_numpy().astype(np.int32) - 1
    return numbers
