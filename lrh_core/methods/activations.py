"""What a model holds for each example."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Float32

POOLINGS = ("mean", "last")


@dataclass(frozen=True, eq=False)
class Activations:
    """One vector for each layer and example."""

    values: Float32[np.ndarray, "layer example width"]
    norms: Float[np.ndarray, " layer"]
    """The median length of a single token's vector, which is the unit of steering strength."""
    model: str
    pooling: str
    cut: int = 0
    """How many examples were longer than the token cap, and were read only up to it."""
