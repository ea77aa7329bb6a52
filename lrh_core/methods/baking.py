"""Making a layer's own neurons give a push, so that it can be stored in the weights (CASAL, in closed form)."""

import numpy as np
from jaxtyping import Float


def gate(
    neurons: Float[np.ndarray, "token neuron"], wanted: Float[np.ndarray, " token"], penalty: float
) -> Float[np.ndarray, " neuron"]:
    """Weights whose sum of neurons is each token's `wanted` share of the push. The weights gain gate ⊗ push.

    It is ridge regression with no constant, which a layer's weights could not hold.
    """
    x = neurons.astype(np.float64)
    scale = np.maximum(np.sqrt(np.square(x).mean(axis=0)), 1e-9)
    x /= scale
    return np.linalg.solve(x.T @ x + penalty * len(x) * np.eye(x.shape[1]), x.T @ wanted) / scale
