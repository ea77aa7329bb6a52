"""One probe over chosen neurons of all layers, after SIREN. Here a neuron is one number of a layer's state."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from lrh_core.methods.activations import LayerStates
from lrh_core.methods.probing import linear
from lrh_core.methods.probing.folds import training_rows
from lrh_core.methods.shapes import Numbering, Targets
from lrh_core.runtime.steps import Progress, Steps

BUDGET = 512
"""How many neurons are chosen in all."""


@dataclass(frozen=True, eq=False)
class Chosen:
    predicted: Targets
    """Held out: the neurons too were chosen without the tested fold."""
    counts: Float[np.ndarray, " layer"]
    """How many came from each layer, on average over the folds."""


def probe_neurons(values: LayerStates, targets: Targets, folds: Numbering) -> Steps[Chosen]:
    """A neuron's say is its weight in its own layer's probe, times its spread. Those with the most say are kept."""
    method = linear.usual(targets)
    train = training_rows(folds)
    says = []
    for x in values:
        weights = np.linalg.norm(linear.fit(method, x, targets[None], train).weights[:, 0], axis=1)
        says.append(weights * [x[rows].std(axis=0) for rows in train])
        yield Progress("Choosing neurons", 0.8 * len(says) / len(values))
    predicted = np.empty_like(targets)
    counts = []
    for rows, say in zip(train, np.stack(says, axis=1), strict=True):
        kept = np.zeros(say.shape, dtype=bool)
        kept.flat[np.argsort(-say, axis=None, kind="stable")[:BUDGET]] = True
        x = np.hstack([layer[:, some] for layer, some in zip(values, kept, strict=True)])
        predicted[~rows] = linear.guesses(linear.fit(method, x, targets[None], rows[None]).outputs(x[~rows]), targets)
        counts.append(kept.sum(axis=1))
        yield Progress("Choosing neurons", 0.8 + 0.2 * len(counts) / len(train))
    return Chosen(predicted, np.mean(counts, axis=0))
