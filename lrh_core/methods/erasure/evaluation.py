"""What is left of a concept after erasing, as probes trained afterwards find it.

An eraser's guarantee covers only the rows that it was fitted on. So the rows are split three ways, and the parts
rotate: two folds fit the eraser, two others train the new probe, and the fifth tests it.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool

from lrh_core.methods.erasure.erasers import Eraser, fit_eraser, mean_gap
from lrh_core.methods.probing import linear, scores
from lrh_core.methods.probing.folds import FOLDS
from lrh_core.methods.probing.scores import Estimate
from lrh_core.methods.shapes import Numbering, States, Targets
from lrh_core.runtime.steps import Progress, Steps

GONE = "erased"
PARTLY = "partly erased"
REMAINS = "still there"
NOTHING = "nothing to erase"
CONDITIONS = ("Before", "Erased", "Random direction")
_CURVED_ROWS = 1000


@dataclass(frozen=True)
class Erasure:
    """The triples follow `CONDITIONS`."""

    layer: int
    method: str
    metric: str
    linear: tuple[Estimate, ...]
    nonlinear: tuple[Estimate, ...]
    own_rows: Estimate
    """A linear probe trained on the very rows that the eraser was fitted on."""
    mean_gap: float
    """How far apart the class means still are on those rows."""
    chance: float
    verdict: str

    @property
    def before(self) -> float:
        return self.linear[0].score

    @property
    def after(self) -> float:
        return self.linear[1].score


def roles(folds: Numbering, fold: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which rows fit the eraser, which train the probe, and which test it."""
    turn = (folds - fold) % FOLDS
    return (turn == 1) | (turn == 2), turn > 2, turn == 0


def with_control(method: str, x: States, targets: Targets, seed: int) -> tuple[Eraser, Eraser]:
    eraser = fit_eraser(method, x, targets)
    return eraser, eraser.randomised(seed)


def measure_erasure(
    layer: int, method: str, x: States, targets: Targets, folds: Numbering, groups: Numbering, seed: int
) -> Steps[Erasure]:
    return (yield from erasure_with_guesses(layer, method, x, targets, folds, groups, seed))[0]


def erasure_with_guesses(
    layer: int, method: str, x: States, targets: Targets, folds: Numbering, groups: Numbering, seed: int
) -> Steps[tuple[Erasure, np.ndarray]]:
    """The guesses are the linear probe's, `[condition, example]`."""
    numeric = targets.dtype.kind == "f"
    straight, curved = np.empty((2, len(CONDITIONS), len(targets)), dtype=targets.dtype)
    on_fitted_rows = np.empty_like(targets)
    gap = 0.0
    for fold in np.unique(folds).tolist():
        fitting, training, testing = roles(folds, fold)
        eraser, control = with_control(method, x[fitting], targets[fitting], seed + fold)
        erased = eraser(x)
        gap = max(gap, mean_gap(erased[fitting], targets[fitting]))
        on_fitted_rows[testing] = _linear_probe(erased, targets, fitting, testing)
        for condition, seen in enumerate((x, erased, control(x))):
            straight[condition, testing] = _linear_probe(seen, targets, training, testing)
            curved[condition, testing] = _rbf_probe(seen, targets, training, testing)
            yield Progress("Training new probes", (fold + (condition + 1) / len(CONDITIONS)) / FOLDS)

    weights = scores.resample(groups, seed)
    chance = 0.0 if numeric else 1 / (int(targets.max()) + 1)
    before, after, random = (scores.estimate(guesses, targets, weights) for guesses in straight)
    lost = scores.score(straight[2], targets, weights) - scores.score(straight[1], targets, weights)
    if before.low <= chance:
        verdict = NOTHING
    elif scores.interval(lost)[0] <= 0:
        verdict = REMAINS
    else:
        verdict = GONE if after.low <= chance else PARTLY
    erasure = Erasure(
        layer=layer,
        method=method,
        metric="R²" if numeric else "balanced accuracy",
        linear=(before, after, random),
        nonlinear=tuple(scores.estimate(guesses, targets, weights) for guesses in curved),
        own_rows=scores.estimate(on_fitted_rows, targets, weights),
        mean_gap=gap,
        chance=chance,
        verdict=verdict,
    )
    return erasure, straight


def _linear_probe(
    x: States, targets: Targets, training: Bool[np.ndarray, " example"], testing: Bool[np.ndarray, " example"]
) -> np.ndarray:
    probes = linear.fit(linear.usual(targets), x, targets[None], training[None])
    return linear.guesses(probes.outputs(x[testing]), targets)


def _rbf_probe(
    x: States, targets: Targets, training: Bool[np.ndarray, " example"], testing: Bool[np.ndarray, " example"]
) -> np.ndarray:
    """A support-vector machine with a radial kernel, whose boundary may bend."""
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC, SVR

    rows = np.random.default_rng(0).permutation(np.flatnonzero(training))[:_CURVED_ROWS]
    known = targets[rows]
    if len(np.unique(known)) == 1:
        return np.full(testing.sum(), known[0])
    scaler = StandardScaler().fit(x[rows])
    seen = scaler.transform(x[rows])
    new = scaler.transform(x[testing])
    if targets.dtype.kind == "f":
        return SVR().fit(seen, (known - known.mean()) / known.std()).predict(new) * known.std() + known.mean()
    return SVC(class_weight="balanced").fit(seen, known).predict(new)
