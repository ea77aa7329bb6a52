"""Taking a concept out of activations."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from lrh_core.methods.edits import Edit
from lrh_core.methods.erasure.rlace import adversarial_axes
from lrh_core.methods.maps import random_axes
from lrh_core.methods.shapes import Axes, States, Targets, Vector

METHODS = {"leace": "LEACE", "project": "Project it out", "mean": "Set it to its average"}


@dataclass(frozen=True, eq=False)
class Eraser:
    """The map x → x - (x - centre) @ reads.T @ writes."""

    reads: Axes
    writes: Axes
    centre: Vector

    def __call__(self, x: States) -> States:
        return (x - (x - self.centre) @ self.reads.T @ self.writes).astype(x.dtype)

    def edit(self, layer: int) -> Edit:
        """The same map on every token but the start token."""
        vector = self.centre @ self.reads.T @ self.writes
        return Edit(layer, vector, reads=self.reads, writes=self.writes)

    def randomised(self, seed: int) -> "Eraser":
        """The control: as many random directions, set to the same centre."""
        axes = random_axes(len(self.reads), len(self.centre), seed)
        return Eraser(axes, axes, self.centre)


def fit_eraser(method: str, x: States, targets: Targets) -> Eraser:
    """Afterwards x has no covariance with the targets: on these rows, all classes have the same mean."""
    x = x.astype(np.float64)
    if method == "leace":
        return _leace(x, _columns(targets))
    if method == "rlace":  # For two classes only, and with no such guarantee.
        axes = adversarial_axes(x, targets)
        return Eraser(axes, axes, x.mean(axis=0))
    axes = concept_axes(x, targets)
    return Eraser(axes, axes, x.mean(axis=0) if method == "mean" else np.zeros(x.shape[1]))


def concept_axes(x: States, targets: Targets) -> Axes:
    """Orthonormal, spanning the differences of the class means, or a number's covariance."""
    _, sizes, axes = np.linalg.svd(_columns(targets).T @ (x - x.mean(axis=0)), full_matrices=False)
    return axes[: max(1, int((sizes > 1e-6 * sizes[0]).sum()))]


def mean_gap(x: States, targets: Targets) -> float:
    """The largest difference between two class means in any coordinate; for numbers, the largest covariance."""
    x = x.astype(np.float64)
    if targets.dtype.kind == "f":
        return float(abs(_columns(targets).T @ x).max() / len(x))
    return float(np.ptp([x[targets == label].mean(axis=0) for label in np.unique(targets)], axis=0).max())


def _columns(targets: Targets) -> Float[np.ndarray, "example column"]:
    """The targets as standardised columns: one for a number, and one for each class but the first."""
    classes = np.unique(targets)
    z = targets[:, None] if targets.dtype.kind == "f" else targets[:, None] == classes[min(1, len(classes) - 1) :]
    z = z - z.mean(axis=0)
    return z / np.maximum(z.std(axis=0), 1e-300)


def _leace(x: States, z: Float[np.ndarray, "example column"]) -> Eraser:
    """Least-squares concept erasure (Belrose et al. 2023): of all such maps, the one that moves x least."""
    import torch
    from concept_erasure import LeaceEraser

    spread = float(x.std(axis=0).mean())
    if spread == 0:
        return Eraser(np.zeros((1, x.shape[1])), np.zeros((1, x.shape[1])), x[0])
    # The defaults drop weak correlations and may blend in another projection; either would void the guarantee.
    fitted = LeaceEraser.fit(torch.tensor(x / spread), torch.tensor(z), constrain_cov_trace=False, svd_tol=1e-9)
    return Eraser(fitted.proj_right.numpy(), fitted.proj_left.numpy().T, x.mean(axis=0))
