"""The probes along which single tokens are read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from lrh_core.data.contrasts import contrast
from lrh_core.methods.probing import linear
from lrh_core.runtime.steps import Progress, Steps
from lrh_core.runtime.tasks import task
from lrh_core.tools.study import Study


@dataclass(frozen=True, eq=False)
class ScaledProbes:
    """A probe for each layer, scaled so that the two ends' averages read two apart, on either side of zero."""

    axes: Float[np.ndarray, "layer width"]
    offsets: np.ndarray


@task("read.scaled_probes", version=1)
def scaled_probes(study: Study, towards: str | None) -> Steps[tuple[ScaledProbes, ...]]:
    """The real one, and then the control: probes of shuffled labels, on the real ones' scale."""
    study = study.with_default_probe
    between = contrast(study.dataset, towards)
    values = (yield from study.activations()).values
    rows = between.sides >= 0
    sides = between.sides[rows]
    labellings = np.stack([sides, np.random.default_rng(0).permutation(sides)])
    axes = np.zeros((2, len(values), values.shape[2]))
    offsets = np.zeros((2, len(values)))
    for layer, x in enumerate(values):
        probes = linear.fit("logistic", x[rows], labellings)
        outputs = x[rows] @ probes.weights[0, 0, 0]
        half_gap = max((outputs[sides == 1].mean() - outputs[sides == 0].mean()) / 2, 1e-6)
        axes[:, layer] = probes.weights[0, :, 0] / half_gap
        offsets[:, layer] = -probes.biases[0, :, 0] / half_gap
        yield Progress("Training a probe on each layer", (layer + 1) / len(values))
    return tuple(map(ScaledProbes, axes, offsets))


def joined(pieces: Sequence[str], readings: np.ndarray) -> tuple[tuple[str, ...], np.ndarray]:
    """Give each token that has no text of its own to the next that has, and average their readings."""
    stops = [at + 1 for at, piece in enumerate(pieces) if piece]
    means = [readings[:, start:stop].mean(axis=1) for start, stop in zip([0, *stops], stops, strict=False)]
    return tuple(filter(None, pieces)), np.array(means).reshape(len(stops), len(readings)).T
