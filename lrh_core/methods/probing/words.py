"""The control that needs no language model: predicting the label from which words a text contains."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lrh_core.methods.probing.folds import training_rows
from lrh_core.methods.shapes import Numbering, Targets
from lrh_core.runtime.steps import Progress, Steps

# Chinese and Japanese put no spaces between words, so there each character counts as one.
_WORD = r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|[^\w\s]"


def word_predictions(texts: Sequence[str], targets: Targets, folds: Numbering) -> Steps[np.ndarray]:
    """Held-out predictions on the same folds as the probes."""
    counts = word_counts(texts)
    predicted = np.empty_like(targets)
    for fold, train in enumerate(training_rows(folds)):
        if not train.all():
            predicted[~train] = word_learner(targets).fit(counts[train], targets[train]).predict(counts[~train])
        yield Progress("Counting words, for comparison", (fold + 1) / (folds.max() + 1))
    return predicted


def word_counts(texts: Sequence[str]) -> Any:
    """A word that only held-out texts use gets no weight, so one vocabulary for all folds leaks nothing."""
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(token_pattern=_WORD, max_features=50_000).fit_transform(texts).astype(np.float64)


def word_learner(targets: Targets) -> Any:
    from sklearn.linear_model import LogisticRegression, Ridge

    return Ridge() if targets.dtype.kind == "f" else LogisticRegression(class_weight="balanced", max_iter=500)
