"""Activations in which the right answer is known."""

import numpy as np


def planted(rows=400, width=24, classes=2, gap=3.0, seed=0, axis=0):
    """Correlated noise, with each class but the first moved along a coordinate of its own. One class means numbers."""
    draws = np.random.default_rng(seed)
    mixing = np.eye(width) + 0.15 * np.random.default_rng(99).standard_normal((width, width))
    x = draws.standard_normal((rows, width)) @ mixing + 5
    targets = draws.standard_normal(rows) if classes == 1 else draws.permutation(rows) % classes
    shifts = targets[:, None] if classes == 1 else np.eye(classes)[targets, 1:]
    x[:, axis : axis + shifts.shape[1]] += gap * shifts
    return x.astype(np.float32), targets, np.arange(rows) % 5, np.arange(rows)
