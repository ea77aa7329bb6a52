"""Scores that a lopsided dataset cannot flatter, and how sure we can be of them."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Real

from lrh_core.methods.shapes import Numbering, Targets

RESAMPLES = 500
Resamples = Float[np.ndarray, "resample example"]


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% range."""

    score: float
    low: float
    high: float


def score(predicted: Real[np.ndarray, "... example"], targets: Targets, weights: Resamples | None = None) -> np.ndarray:
    """Balanced accuracy for classes, R² for numbers. With weights, the result gains a last axis of resamples."""
    each = np.ones((1, len(targets))) if weights is None else weights
    if targets.dtype.kind == "f":
        centred = targets - targets.mean()
        spread = each @ centred**2 - (each @ centred) ** 2 / each.sum(axis=1)
        varies = spread > 1e-9 * (centred @ centred)  # A resample of equal numbers has nothing to explain.
        result = varies * (1 - (predicted - targets) ** 2 @ each.T / np.where(varies, spread, 1))
    else:
        totals = each @ (targets[:, None] == np.arange(targets.max() + 1))
        shares = each / np.maximum(totals, 1e-300)[:, targets] / (totals > 0).sum(axis=1, keepdims=True)
        result = (predicted == targets) @ shares.T
    result = np.minimum(result.round(12), 1)
    return result[..., 0] if weights is None else result


def auroc(readings: Real[np.ndarray, "... example"], sides: Numbering) -> np.ndarray:
    """How often an example of side 1 reads higher than one of side 0. A tie counts as half."""
    differences = readings[..., sides == 1, None] - readings[..., None, sides == 0]
    return np.asarray(0.5 + np.sign(differences).mean(axis=(-2, -1)) / 2)


def estimate(predicted: Targets, targets: Targets, weights: Resamples) -> Estimate:
    whole = float(score(predicted, targets))
    low, high = interval(score(predicted, targets, weights))
    return Estimate(whole, min(whole, float(low)), max(whole, float(high)))


def surest(groups: int) -> float:
    """Resampling a flawless run never shows a mistake. This is the exact 95% bound for that many groups all right."""
    return 0.025 ** (1 / groups)


def resample(groups: Numbering, seed: int) -> Resamples:
    """Bootstrap weights. Whole groups are drawn, since a pair is not two independent trials."""
    count = int(groups.max()) + 1
    resamples = RESAMPLES if len(groups) <= 10_000 else RESAMPLES // 2
    draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), size=resamples)
    return draws[:, groups].astype(np.float64)


def interval(resampled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle 95% along the last axis."""
    low, high = np.quantile(resampled, [0.025, 0.975], axis=-1)
    return low, high
