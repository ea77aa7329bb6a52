"""A linear recursive feature machine: fit, weigh each direction by the fit's slopes along it, and fit again."""

import numpy as np
from jaxtyping import Float

Matrices = Float[np.ndarray, "round width width"]


def rounds(covariance: np.ndarray, cross: np.ndarray, penalty: float, count: int) -> Matrices:
    """The feature matrix at first and after each round, scaled to the identity's trace.

    It is the square root of the average gradient outer product. Given a population's moments, this is the ideal
    that a sample's matrices approach.
    """
    identity = np.eye(len(covariance))
    matrices = [identity]
    for _ in range(count):
        weights = np.linalg.solve(matrices[-1] @ covariance + penalty * identity, matrices[-1] @ cross)
        axes, sizes, _ = np.linalg.svd(weights, full_matrices=False)
        matrices.append(axes * sizes @ axes.T * len(identity) / max(sizes.sum(), 1e-30))
    return np.stack(matrices)


def fit(x: np.ndarray, y: np.ndarray, penalty: float, count: int) -> Matrices:
    return rounds(x.T @ x / len(x), x.T @ y / len(x), penalty, count)
