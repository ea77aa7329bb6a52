"""Many logistic regressions on one matrix, solved together.

A layer needs one fit for each fold and each shuffle of the labels. Stacked, they cost two matrix products an
iteration between them. Each minimises scikit-learn's objective, ½‖w‖² + C · Σ weight · log loss, by conjugate
gradients; the logits are linear in the step length, so the line search needs no further product.
"""

import numpy as np
from jaxtyping import Float

from lrh_core.methods.shapes import States

_TOLERANCE = 1e-3
_ITERATIONS = 300


def solve(
    x: States,
    mean: Float[np.ndarray, "problem 1 width"],
    inverse_sd: Float[np.ndarray, "problem 1 width"],
    wanted: Float[np.ndarray, "problem output example"],
    weight: Float[np.ndarray, "problem 1 example"],
) -> tuple[Float[np.ndarray, "problem output width"], Float[np.ndarray, "problem output 1"]]:
    """Each problem's weights and biases on `(x - mean) * inverse_sd`, without ever forming that matrix.

    `wanted` is 0 or 1, with one output for two classes. `weight` includes C, and is 0 for held-out examples.
    """
    problems, outputs, examples = wanted.shape
    width = x.shape[1]
    theta = np.zeros((problems, outputs, width + 1), dtype=np.float32)
    logits = np.zeros(wanted.shape, dtype=np.float32)
    way = np.zeros_like(theta)
    old = np.zeros_like(theta)
    first = None
    for _ in range(_ITERATIONS):
        chance = _probabilities(logits)
        error = weight * (chance - wanted)
        total = error.sum(axis=2, keepdims=True)
        pulled = (error.reshape(-1, examples) @ x).reshape(problems, outputs, width)
        gradient = np.concatenate([(pulled - total * mean) * inverse_sd + theta[..., :-1], total], axis=2)
        size = _dot(gradient, gradient)
        first = np.maximum(size, 1e-4) if first is None else first
        unfinished = size > _TOLERANCE**2 * first
        if not unfinished.any():
            break
        keep = np.maximum(0, size - _dot(gradient, old)) / np.maximum(_dot(old, old), 1e-20)  # Polak–Ribière
        way = unfinished * (keep * way - gradient)
        old = gradient
        scaled = way[..., :-1] * inverse_sd
        change = (scaled.reshape(-1, width) @ x.T).reshape(logits.shape)
        change += way[..., -1:] - (scaled * mean).sum(axis=2, keepdims=True)

        stiffness = _dot(way[..., :-1], way[..., :-1])
        weighted = weight * change
        step = -_dot(gradient, way) / (stiffness + _curvature(chance, change, weighted) + 1e-20)
        chance = _probabilities(logits + step * change)
        slope = _dot(theta[..., :-1], way[..., :-1]) + step * stiffness + _dot(weighted, chance - wanted)
        mend = slope / (stiffness + _curvature(chance, change, weighted) + 1e-20)
        step -= np.clip(mend, -2 * abs(step), 0.75 * abs(step))
        theta += step * way
        logits += step * change
    return theta[..., :-1], theta[..., -1:]


def _dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.vecdot(one, other).sum(axis=1)[:, None, None]


def _probabilities(logits: np.ndarray) -> np.ndarray:
    if logits.shape[1] == 1:
        return 0.5 + 0.5 * np.tanh(0.5 * logits)
    raised = np.exp(logits - logits.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)


def _curvature(chance: np.ndarray, change: np.ndarray, weighted: np.ndarray) -> np.ndarray:
    """The loss's second derivative along `change`: the weighted variance of that change under the predictions."""
    return _dot(weighted * chance, change - (chance * change).sum(axis=1, keepdims=True))
