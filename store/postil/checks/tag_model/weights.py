"""The weight of each factor. They overlap, so their plain product would count evidence twice."""

import numpy as np

from postil.arrays import Floats, Ints
from postil.checks.tag_model.counts import shares
from postil.progress import Progress

_START = 0.5
# Keeps the weights near the start in a corpus too small to fit them.
_REGULARISATION = 10
_ROUNDS = 8


def combine(factors: Floats, weights: Floats) -> Floats:
    """Tag probabilities, from logarithms laid out by factor, token and tag."""
    logs = np.tensordot(weights, factors, 1)
    logs[:, 0] = -np.inf
    # The floor keeps the odds against even the least likely tag finite.
    return shares(np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -60)))


def fit(factors: Floats, tags: Ints, progress: Progress) -> Floats:
    """The weights that best predict the corpus's own tags, by Newton's method."""
    weights = np.full(len(factors), _START, np.float32)
    observed = factors[:, np.arange(len(tags)), tags]
    for _ in range(_ROUNDS):
        progress.check()
        chances = combine(factors, weights)
        expected = np.einsum("vnt,nt->vn", factors, chances)
        spread = ((factors - expected[:, :, None]) * np.sqrt(chances)).reshape(len(factors), -1)
        hessian = spread @ spread.T + _REGULARISATION * np.eye(len(factors))
        gradient = (observed - expected).sum(axis=1) - _REGULARISATION * (weights - _START)
        step = np.linalg.solve(hessian, gradient)
        # A full step can overshoot far when nearly every tag is predictable.
        step *= 0.25 / max(np.abs(step).max(), 0.25)
        weights += step.astype(np.float32)
    return weights.clip(0, None)
