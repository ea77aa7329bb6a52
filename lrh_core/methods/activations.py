"""What a model holds for each example."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Float, Float32

POOLINGS = ("mean", "last")


@dataclass(frozen=True, eq=False)
class Subset:
    """`whole[:, rows]`, copied only as far as it is asked for. A whole second copy could take gigabytes."""

    whole: Float32[np.ndarray, "layer every width"]
    rows: np.ndarray

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.whole), len(self.rows), self.whole.shape[2]

    def __len__(self) -> int:
        return len(self.whole)

    def __iter__(self) -> Iterator[np.ndarray]:
        return (layer[self.rows] for layer in self.whole)

    def __getitem__(self, key: Any) -> np.ndarray:
        layers, rows = key if isinstance(key, tuple) else (key, slice(None))
        return self.whole[layers][..., self.rows[rows], :]


LayerStates = Float[np.ndarray, "layer example width"] | Subset


@dataclass(frozen=True, eq=False)
class Activations:
    """One vector for each layer and example."""

    values: LayerStates
    norms: Float[np.ndarray, " layer"]
    """The median length of a single token's vector, which is the unit of steering strength."""
    model: str
    pooling: str
    cut: int = 0
    """How many examples were longer than the token cap, and were read only up to it."""
