"""Rivals of a probe that see one other fact about each example, and the probe's score with that fact held level."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from lrh_core.methods.probing import scores
from lrh_core.methods.probing.folds import training_rows
from lrh_core.methods.shapes import Numbering, Targets

CLOSE = 2 / 3
"""The share of the probe's lead over guessing that a rival must reach."""
_STANDARD_ERRORS = 3.3
"""By which it must beat guessing. Among fifty unrelated columns, one does so once in forty tables."""
_FEWEST_COMPARED = 20


@dataclass(frozen=True)
class HeldLevel:
    """The probe's score among examples that are alike in one respect."""

    score: float
    low: float
    high: float
    chance: float
    """The most that a probe gets there if it reads nothing else."""
    examples: int


def by_level(level: Numbering, targets: Targets, folds: Numbering) -> Targets:
    """Held-out guesses from a category alone: its likeliest class, with all classes counting equally, or its mean."""
    predicted = np.empty_like(targets)
    levels = int(level.max()) + 1
    for train in training_rows(folds):
        if targets.dtype.kind == "f":
            mean = targets[train].mean()
            totals = np.bincount(level[train], targets[train] - mean, levels)
            guesses = mean + totals / (np.bincount(level[train], minlength=levels) + 1)
        else:
            counts = np.zeros((levels, targets.max() + 1))
            np.add.at(counts, (level[train], targets[train]), 1)
            guesses = (counts / np.maximum(counts.sum(axis=0), 1)).argmax(axis=1)
        predicted[~train] = guesses[level[~train]]
    return predicted


def by_amount(amounts: Float[np.ndarray, " example"], targets: Targets, folds: Numbering) -> Targets:
    """Held-out guesses from a number alone, by a small decision tree."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    limits = {"max_leaf_nodes": 12, "min_samples_leaf": 0.04, "random_state": 0}
    numeric = targets.dtype.kind == "f"
    tree = DecisionTreeRegressor(**limits) if numeric else DecisionTreeClassifier(class_weight="balanced", **limits)
    predicted = np.empty_like(targets)
    for train in training_rows(folds):
        if not train.all():
            predicted[~train] = tree.fit(amounts[train, None], targets[train]).predict(amounts[~train, None])
    return predicted


def comes_close(rival: Targets, targets: Targets, weights: scores.Resamples, probe: float, chance: float) -> bool:
    lead = float(scores.score(rival, targets)) - chance
    if lead < CLOSE * (probe - chance):
        return False
    return lead > max(1e-9, _STANDARD_ERRORS * float(scores.score(rival, targets, weights).std()))


def held_level(predicted: Targets, targets: Targets, level: Numbering, weights: scores.Resamples) -> HeldLevel | None:
    """Only examples of one level are compared. None if hardly any level has more than one label."""
    if targets.dtype.kind == "f":
        sizes = np.bincount(level)
        predicted, targets = (x - (np.bincount(level, x) / np.maximum(sizes, 1))[level] for x in (predicted, targets))
        varies = (np.bincount(level, targets**2) > 1e-12 * (targets @ targets) + 1e-18)[level]
        if varies.sum() < _FEWEST_COMPARED:
            return None
        within = scores.estimate(predicted[varies], targets[varies], weights[:, varies])
        return HeldLevel(within.score, within.low, within.high, 0.0, int(varies.sum()))
    counts = np.zeros((level.max() + 1, targets.max() + 1))
    np.add.at(counts, (level, targets), 1)
    present = (counts > 0).sum(axis=1)
    # Within a level the classes count equally. A level counts by the inverse of its score's variance.
    worth = (present > 1) * present**2 / np.maximum(((counts > 0) / np.maximum(counts, 1)).sum(axis=1), 1e-9)
    if worth.sum() < _FEWEST_COMPARED:
        return None
    each = worth[level] / (present[level] * counts[level, targets])
    right = each * (predicted == targets)
    score = float(right.sum() / each.sum())
    low, high = scores.interval(weights @ right / np.maximum(weights @ each, 1e-300))
    chance = float(worth @ (1 / np.maximum(present, 1)) / worth.sum())
    lowest = min(score, float(low), scores.surest(int(worth.sum())))
    return HeldLevel(score, lowest, max(score, float(high)), chance, int((each > 0).sum()))
