"""Colours that colour-blind readers can tell apart, on light and dark pages alike."""

from typing import Any

import altair as alt
import numpy as np

# Every chart imports this module. Altair uses pandas as soon as it is in `sys.modules`, and fails if another thread
# is still importing it.
import pandas  # noqa: F401

from lrh_core.data.dataset import Dataset
from lrh_core.views.blocks import END_COLOURS

alt.theme.enable("none")  # The default theme fixes sizes that the page should choose.

CLASSES = (*END_COLOURS, "#14a37f", "#cc6fa6", "#e2d23a", "#7dc4ee", "#8b8d98")
ACCENT = "#6f67e8"
CONTROL = "#8b8d98"
WORDS = CLASSES[0]
FLUENT = CLASSES[2]
PALE = ("#f2a65e", "#6db0ee")
"""The two ends' colours, light enough to print dark figures on."""
CLEAR = "rgba(150, 150, 160, 0.06)"
READING_LIMIT = 3.0
"""The reading at which a token's colour is full."""
SHAPES = ("circle", "square", "triangle", "diamond")
_RAMP = ("#d9690d", "#e8862a", "#d5a672", "#a3a5ad", "#74a6d6", "#2f86d6", "#1763b8")


def marks(dataset: Dataset, rows: np.ndarray) -> dict[str, Any]:
    """The kinds of point, for the legend, and each row's kind. Numbers fall into bands of equal count."""
    targets = dataset.targets[rows]
    if not dataset.numeric:
        kinds = [
            {"name": name, "colour": CLASSES[at % len(CLASSES)], "shape": SHAPES[at % len(SHAPES)]}
            for at, name in enumerate(dataset.classes)
        ]
        return {"kinds": kinds, "kind": targets.tolist()}
    edges = np.quantile(targets, np.linspace(0, 1, len(_RAMP) + 1)[1:-1], method="lower")
    used, bands = np.unique(np.searchsorted(edges, targets), return_inverse=True)
    kinds = []
    for band, shade in enumerate(np.linspace(0, len(_RAMP) - 1, len(used)).round().astype(int)):
        low = targets[bands == band].min()
        high = targets[bands == band].max()
        name = f"{low:.4g}" if low == high else f"{low:.4g} to {high:.4g}"
        kinds.append({"name": name, "colour": _RAMP[shade], "shape": SHAPES[0]})
    return {"kinds": kinds, "kind": bands.tolist()}
