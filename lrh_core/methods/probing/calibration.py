"""Temperature scaling: turning a probe's outputs into probabilities that are right as often as they claim."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from lrh_core.methods.shapes import Numbering

Outputs = Float[np.ndarray, "example output"]


@dataclass(frozen=True, eq=False)
class Calibration:
    temperature: float
    log_priors: Float[np.ndarray, " kind"]
    """The probes count all classes equally. This puts back how common each is."""

    def log_probabilities(self, outputs: Outputs) -> Float[np.ndarray, "example kind"]:
        logits = np.concatenate([np.zeros_like(outputs), outputs], axis=1) if outputs.shape[1] == 1 else outputs
        logits = logits / self.temperature + self.log_priors
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


def calibrate(held_out: Outputs, targets: Numbering) -> Calibration:
    """As in Platt scaling, the labels are smoothed a little, so that a flawless run does not claim certainty."""
    from scipy.optimize import minimize_scalar

    counts = np.bincount(targets)
    log_priors = np.log(counts / len(targets))
    doubt = 2 / (len(targets) + 2)
    wanted = (1 - doubt) * np.eye(len(counts))[targets] + doubt / len(counts)

    def loss(log_temperature: float) -> float:
        return -float((wanted * Calibration(np.exp(log_temperature), log_priors).log_probabilities(held_out)).sum())

    return Calibration(float(np.exp(minimize_scalar(loss, bounds=(-4, 6), method="bounded").x)), log_priors)
