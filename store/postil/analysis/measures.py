"""The statistics, as functions of counts. docs/statistics.md gives their formulas.

Each gives a finite number for any counts that a corpus can have, zeros included.
"""

import numpy as np
from numpy.typing import ArrayLike

from postil.arrays import Floats


def _floats(*values: ArrayLike) -> list[Floats]:
    return [np.asarray(value, np.float64) for value in values]


def ratio(above: ArrayLike, below: ArrayLike) -> Floats:
    """0 where there is nothing to divide by."""
    above, below = np.broadcast_arrays(*_floats(above, below))
    return np.divide(above, below, out=np.zeros(above.shape), where=below > 0)


def _log2(value: Floats) -> Floats:
    return np.log2(value, out=np.zeros(value.shape), where=value > 0)


def per_million(count: ArrayLike, size: ArrayLike) -> Floats:
    return ratio(count, size) * 1e6


def log_likelihood(
    count: ArrayLike, size: ArrayLike, other: ArrayLike, other_size: ArrayLike
) -> Floats:
    """Over all four cells. It is negative where the first rate is the lower."""
    a, n, b, m = _floats(count, size, other, other_size)
    share = ratio(a + b, n + m)
    cells = ((a, n * share), (b, m * share), (n - a, n * (1 - share)), (m - b, m * (1 - share)))
    total = sum(seen * _log2(ratio(seen, expected)) for seen, expected in cells) * 2 * np.log(2)
    signed: Floats = np.where(a * m < b * n, -1.0, 1.0) * np.maximum(total, 0)
    return signed


def log_ratio(count: ArrayLike, size: ArrayLike, other: ArrayLike, other_size: ArrayLike) -> Floats:
    a, n, b, m = _floats(count, size, other, other_size)
    return _log2(ratio(np.maximum(a, 0.5) * m, np.maximum(b, 0.5) * n))


def simple_maths(
    count: ArrayLike, size: ArrayLike, other: ArrayLike, other_size: ArrayLike
) -> Floats:
    return (per_million(count, size) + 1) / (per_million(other, other_size) + 1)


def mutual_information(joint: ArrayLike, expected: ArrayLike, power: int = 1) -> Floats:
    return _log2(ratio(_floats(joint)[0] ** power, expected))


def t_score(joint: ArrayLike, expected: ArrayLike) -> Floats:
    seen, wanted = _floats(joint, expected)
    return ratio(seen - wanted, np.sqrt(seen))


def log_dice(joint: ArrayLike, first: ArrayLike, second: ArrayLike) -> Floats:
    seen, a, b = _floats(joint, first, second)
    return 14 + _log2(ratio(2 * seen, a + b))
