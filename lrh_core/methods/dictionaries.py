"""Sparse dictionaries: a state as the sum of a few features. A sparse autoencoder, and its two controls."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float

from lrh_core.methods.maps import rays
from lrh_core.methods.shapes import Axes, States, Vector

MASSIVE = 10
"""A token whose state is this many times the median length is an attention sink. A few would outweigh all the rest."""
Codes = Float[np.ndarray, "example feature"]


@dataclass(frozen=True, eq=False)
class SparseAutoencoder:
    """Standard, JumpReLU, gated and TopK autoencoders are all cases of this."""

    encoder: Float[np.ndarray, "width feature"]
    bias: Float[np.ndarray, " feature"]
    decoder: Float[np.ndarray, "feature width"]
    origin: Vector
    threshold: Float[np.ndarray, " feature"]
    """A feature is silent unless its activation would pass this."""
    k: int | None = None
    """Only so many of the largest stay active."""
    centred: bool = False
    """It was trained on states less their own mean, which a LayerNorm ignores."""
    standardised: bool = False
    """It was trained on centred states of unit variance."""

    def encode(self, x: States) -> Codes:
        shift, scale = self._normalisation(x)
        codes = (x - shift) / scale @ self.encoder + self.bias
        codes[codes <= np.maximum(self.threshold, 0)] = 0
        if self.k is not None and self.k < codes.shape[1]:
            np.put_along_axis(codes, np.argpartition(-codes, self.k, axis=1)[:, self.k :], 0, axis=1)
        return codes

    def decode(self, codes: Codes, x: States) -> States:
        """`x` gives back what normalising took away."""
        shift, scale = self._normalisation(x)
        return (codes @ self.decoder + self.origin) * scale + shift

    def _normalisation(self, x: States) -> tuple[np.ndarray | float, np.ndarray | float]:
        shift = x.mean(axis=1, keepdims=True) if self.centred or self.standardised else 0.0
        return shift, x.std(axis=1, ddof=1, keepdims=True) + 1e-5 if self.standardised else 1.0


def ordinary(x: States) -> Bool[np.ndarray, " example"]:
    norms = np.linalg.norm(x, axis=1)
    return norms <= MASSIVE * np.median(norms)


def components(x: States, count: int) -> Axes:
    centred = x - x.mean(axis=0)
    return np.linalg.eigh(centred.T @ centred)[1][:, -count:].T


def by_components(x: States, mean: Vector, axes: Axes) -> States:
    return (x - mean) @ axes.T @ axes + mean


def random_dictionary(features: int, width: int, seed: int) -> Float[np.ndarray, "feature width"]:
    return rays(np.random.default_rng(seed).standard_normal((features, width), dtype=np.float32))


def by_dictionary(x: States, mean: Vector, atoms: Float[np.ndarray, "feature width"], active: int) -> States:
    """Each state rebuilt by least squares from the atoms that lie most nearly along it."""
    centred = x - mean
    chosen = atoms[np.argpartition(-(centred @ atoms.T), active - 1, axis=1)[:, :active]]
    gram = chosen @ chosen.mT + 1e-5 * np.eye(active, dtype=np.float32)
    return (chosen.mT @ np.linalg.solve(gram, chosen @ centred[..., None]))[..., 0] + mean


def variance_explained(x: States, rebuilt: States) -> float:
    spread = np.square(x - x.mean(axis=0)).sum(dtype=np.float64)
    return float(1 - np.square(x - rebuilt).sum(dtype=np.float64) / (spread or 1))


def loss_recovered(clean: float, rebuilt: float, ablated: float) -> float:
    """1 if the model predicts as well as ever from the rebuilt states, and 0 if no better than from their mean."""
    return (ablated - rebuilt) / (ablated - clean) if ablated != clean else 0.0
