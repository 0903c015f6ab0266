"""How far to trust each view. They overlap, so multiplying them would count evidence twice."""

import numpy as np

from postil.arrays import Floats, Ints
from postil.checks.tag_model.tally import shares
from postil.progress import Progress

_START = 0.5
# Keeps the weights near the start in a corpus too small to say better.
_STIFFNESS = 10
_ROUNDS = 8


def combine(views: Floats, weights: Floats) -> Floats:
    """Tag probabilities, from logarithms laid out by view, token and tag."""
    logs = np.tensordot(weights, views, 1)
    logs[:, 0] = -np.inf
    # The floor keeps the odds against even a hopeless tag finite.
    return shares(np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -60)))


def fit(views: Floats, tags: Ints, progress: Progress) -> Floats:
    """The weights that best predict the corpus's own tags, by Newton's method."""
    weights = np.full(len(views), _START, np.float32)
    observed = views[:, np.arange(len(tags)), tags]
    for _ in range(_ROUNDS):
        progress.check()
        chances = combine(views, weights)
        expected = np.einsum("vnt,nt->vn", views, chances)
        spread = ((views - expected[:, :, None]) * np.sqrt(chances)).reshape(len(views), -1)
        curvature = spread @ spread.T + _STIFFNESS * np.eye(len(views))
        slope = (observed - expected).sum(axis=1) - _STIFFNESS * (weights - _START)
        step = np.linalg.solve(curvature, slope)
        # A full step can overshoot far when nearly every tag is predictable.
        step *= 0.25 / max(np.abs(step).max(), 0.25)
        weights += step.astype(np.float32)
    return weights.clip(0, None)
