"""Straight-line maps from one space of vectors to another."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from lrh_core.methods.shapes import Axes, States


@dataclass(frozen=True, eq=False)
class AffineMap:
    """x → x @ weights + bias"""

    weights: Float[np.ndarray, "source target"]
    bias: Float[np.ndarray, " target"]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return x @ self.weights + self.bias


def fit_map(x: Float[np.ndarray, "row source"], y: Float[np.ndarray, "row target"]) -> AffineMap:
    """Ridge regression on standardised columns. Generalised cross-validation on these rows chooses the penalty."""
    centre = x.mean(axis=0)
    target = y.mean(axis=0)
    scale = np.maximum(x.std(axis=0), 1e-12)
    z = (x - centre) / scale
    y = y - target
    sizes, axes = np.linalg.eigh((z.T @ z).astype(np.float64))
    used = sizes > 1e-6 * max(sizes[-1], 1e-30)
    sizes = sizes[used]
    axes = axes[:, used]
    along = axes.T @ (z.T @ y)
    explained = (along**2).sum(axis=1) / sizes
    total = np.square(y).sum(dtype=np.float64)

    def error(penalty: float) -> float:
        kept = sizes / (sizes + penalty)
        return (total - explained @ (kept * (2 - kept))) / max(len(z) - 1 - kept.sum(), 1e-3) ** 2

    penalty = min(len(z) * np.logspace(-3, 3, 13), key=error)
    weights = (axes @ (along / (sizes + penalty)[:, None]) / scale[:, None]).astype(x.dtype)
    return AffineMap(weights, target - centre @ weights)


def explained(predicted: np.ndarray, real: np.ndarray) -> float:
    """R², averaged over the columns."""
    return float(np.mean(explained_by_column(predicted, real)))


def explained_by_column(predicted: np.ndarray, real: np.ndarray) -> np.ndarray:
    return np.asarray(1 - np.square(predicted - real).mean(axis=0) / np.maximum(real.var(axis=0), 1e-30))


def cosines(
    one: Float[np.ndarray, "row width"], other: Float[np.ndarray, "column width"]
) -> Float[np.ndarray, "row column"]:
    return (rays(one) @ rays(other).T).clip(-1, 1)


def random_axes(rank: int, width: int, seed: int) -> Axes:
    return np.linalg.qr(np.random.default_rng(seed).standard_normal((width, rank)))[0].T


def rays(x: States) -> States:
    """Each row at length one; zero stays zero."""
    return x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-30)
