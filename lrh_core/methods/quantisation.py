"""Matrices in 8 bits, with a scale for each block of numbers along a row."""

import math
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int8

_BLOCK = 32
_LARGEST = 127
_CANDIDATES = range(_LARGEST, _LARGEST - 12, -1)
"""The steps that a block's largest number may be given."""


@dataclass(frozen=True, eq=False)
class Quantised:
    steps: Int8[np.ndarray, "row block within"]
    scales: Float[np.ndarray, "row block 1"]

    @property
    def widened(self) -> Float[np.ndarray, "row column"]:
        return (self.steps * self.scales).reshape(len(self.steps), -1)

    def to_bytes(self) -> bytes:
        """The steps, and then the scales as little-endian float32. `assets/ui/live/worker/table.js` reads this."""
        return self.steps.tobytes() + self.scales.astype("<f4").tobytes()


def quantise(
    matrix: Float[np.ndarray, "row column"], importance: Float[np.ndarray, " column"] | None = None
) -> Quantised:
    """To the nearest step. Each block takes the scale that leaves the least squared error, weighted by `importance`.

    The scales are rounded to float16 first, so that they can be stored as that.

    Example:
        >>> quantise(np.array([[0.0, 127.0, -63.4, 1.0]]), np.array([1, 1, 0, 1])).widened.tolist()
        [[0.0, 127.0, -63.0, 1.0]]
    """
    blocks = matrix.reshape(len(matrix), -1, math.gcd(_BLOCK, matrix.shape[1]))
    weights = 1 if importance is None else importance.reshape(blocks.shape[1:])
    largest = abs(blocks).max(axis=2, keepdims=True)
    candidates = np.array([largest / steps for steps in _CANDIDATES]).astype(np.float16).astype(np.float32)
    errors = [(weights * (_steps(blocks, each) * each - blocks) ** 2).sum(axis=2, keepdims=True) for each in candidates]
    scales = np.choose(np.argmin(errors, axis=0), candidates)
    return Quantised(steps=_steps(blocks, scales).astype(np.int8), scales=scales)


def _steps(blocks: np.ndarray, scales: np.ndarray) -> np.ndarray:
    return np.rint(blocks / np.where(scales, scales, 1)).clip(-_LARGEST, _LARGEST)
