"""The bootstrap. A lesson's `figures` takes its examples through a `Pick`, and is called once for each resample."""

from dataclasses import dataclass

import numpy as np

REFITS = 100
"""How many resamples a lesson makes by itself, for a figure whose method must be fitted again to each."""


@dataclass(frozen=True)
class Pick:
    draws: np.random.Generator | None = None
    """Without it, every example is taken once, as it was measured."""

    def rows(self, count: int) -> np.ndarray:
        return self.draws.integers(count, size=count) if self.draws and count else np.arange(count)

    def of(self, values: np.ndarray, axis: int = -1) -> np.ndarray:
        return values.take(self.rows(values.shape[axis]), axis)

    def groups(self, groups: np.ndarray) -> np.ndarray:
        """The rows of whole groups, for examples that are not independent."""
        numbers = np.unique(groups, return_inverse=True)[1]
        count = numbers.max() + 1
        return np.arange(len(groups)).repeat(np.bincount(self.rows(count), minlength=count)[numbers])

    def pairs(self, count: int) -> np.ndarray:
        """Of that many rows, which come in twos."""
        return (2 * self.rows(count // 2)[:, None] + [0, 1]).ravel()

    def refit(self, values: np.ndarray) -> np.ndarray:
        """From what `refits` led to."""
        return values[self.draws.integers(1, len(values)) if self.draws else 0]


AS_MEASURED = Pick()


def refits(seed: int) -> list[Pick]:
    return [AS_MEASURED, *[Pick(np.random.default_rng(seed))] * REFITS]
