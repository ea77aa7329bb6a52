"""How much of a model a probe needs: how many directions of one layer, and how many layers."""

from dataclasses import dataclass

import numpy as np

from lrh_core.methods.activations import LayerStates
from lrh_core.methods.probing import linear, scores
from lrh_core.methods.probing.folds import training_rows
from lrh_core.methods.probing.probes import ProbeReport
from lrh_core.methods.probing.scores import Estimate
from lrh_core.methods.shapes import Numbering, States, Targets
from lrh_core.runtime.steps import Progress, Steps


@dataclass(frozen=True)
class Kept:
    layer: int
    counts: tuple[int, ...]
    largest: tuple[float, ...]
    """The score when only that many principal components are kept."""
    random: tuple[float, ...]
    enough: int
    """The fewest components that give nine tenths of the whole layer's lead over guessing; 0 if it has no lead."""


@dataclass(frozen=True)
class Combined:
    single: tuple[float, ...]
    so_far: tuple[float, ...]
    """The score of the layers up to each one, together."""
    shuffled: tuple[float, ...]
    best: float
    gain: Estimate
    """All layers' lead over the best single one."""


def keep_directions(layer: int, x: States, targets: Targets, folds: Numbering, method: str) -> Steps[Kept]:
    """The usual probe, on activations from which all but a few directions have been flattened away."""
    width = x.shape[1]
    counts = (*(2**power for power in range((width - 1).bit_length())), width)
    predicted = np.empty((2, len(counts), len(targets)), dtype=targets.dtype)
    draws = np.random.default_rng(0)
    for fold, train in enumerate(training_rows(folds)):
        centred = x - x[train].mean(axis=0)
        components = np.linalg.eigh(centred[train].T @ centred[train])[1][:, ::-1]
        random = np.linalg.qr(draws.standard_normal((width, width), dtype=np.float32))[0]
        for at, count in enumerate(counts):
            for kind, axes in enumerate((components[:, :count], random[:, :count])):
                flat = centred @ axes @ axes.T
                outputs = linear.fit(method, flat, targets[None], train[None]).outputs(flat[~train])
                predicted[kind, at, ~train] = linear.guesses(outputs, targets)
            yield Progress("Keeping more and more directions", (fold + (at + 1) / len(counts)) / (folds.max() + 1))
    largest, by_chance = scores.score(predicted, targets)
    lead = largest - (0 if targets.dtype.kind == "f" else 1 / (targets.max() + 1))
    enough = counts[int(np.argmax(lead >= 0.9 * lead[-1]))] if lead[-1] > 0 else 0
    return Kept(layer, counts, tuple(largest.tolist()), tuple(by_chance.tolist()), enough)


def combine_layers(
    values: LayerStates, targets: Targets, groups: Numbering, report: ProbeReport, seed: int
) -> Steps[Combined]:
    """Average the layers' probes' outputs. That is one linear probe on all of them, with nothing more to tune."""
    draws = np.random.default_rng(seed)
    labellings = np.stack([targets, *(draws.permutation(targets) for _ in range(3))])
    total = np.zeros(1)
    curves = []
    for count, x in enumerate(values, start=1):
        total = total + linear.fit(report.method, x, labellings, training_rows(report.folds)).held_out(x, report.folds)
        guesses = linear.guesses(total / count, targets)
        real, *by_luck = (float(scores.score(*pair)) for pair in zip(guesses, labellings, strict=True))
        curves.append((real, float(np.mean(by_luck))))
        yield Progress("Combining the layers", count / len(values))
    weights = scores.resample(groups, seed)
    low, high = scores.interval(
        scores.score(guesses[0], targets, weights) - scores.score(report.headline, targets, weights)
    )
    so_far, shuffled = zip(*curves, strict=True)
    gain = Estimate(so_far[-1] - report.score, float(low), float(high))
    return Combined(tuple(layer.score for layer in report.layers), so_far, shuffled, report.score, gain)
