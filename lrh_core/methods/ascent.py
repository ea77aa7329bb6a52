"""Adam, for the few steps in which a steering direction is trained."""

from collections.abc import Callable

import numpy as np
from jaxtyping import Float

from lrh_core.runtime.steps import Progress, Steps

Vectors = Float[np.ndarray, "layer width"]
_MOMENTUM = 0.6
_DECAY = 0.95


def ascend(start: Vectors, gradient: Callable[[int, Vectors], Vectors], steps: int, stride: float) -> Steps[Vectors]:
    """Climb `gradient(step, vectors)`. A step moves each vector by about `stride` at most, whatever its width."""
    rate = stride / start.shape[1] ** 0.5
    vectors = start
    mean = np.zeros_like(start)
    square = np.zeros_like(start)
    for step in range(steps):
        yield Progress("Training a direction", step / steps)
        slope = gradient(step, vectors)
        mean = _MOMENTUM * mean + (1 - _MOMENTUM) * slope
        square = _DECAY * square + (1 - _DECAY) * slope**2
        spread = np.sqrt(square / (1 - _DECAY ** (step + 1))) + 1e-12
        vectors = vectors + rate * mean / (1 - _MOMENTUM ** (step + 1)) / spread
    return vectors
