"""What is kept of a network's training."""

from dataclasses import dataclass

import numpy as np

SEEDS = 5


@dataclass(frozen=True, eq=False)
class Training:
    """Several networks that differ only in their seed, measured at the same moments."""

    steps: np.ndarray
    """`[moment]`: how many steps had been taken."""
    scores: np.ndarray
    """`[moment, network, measure]`"""
    points: np.ndarray
    """`[moment, point, 2]`: a picture of the first network."""
    kinds: np.ndarray
    """`[point]`"""
    length: int
    """The steps that it takes in all."""
