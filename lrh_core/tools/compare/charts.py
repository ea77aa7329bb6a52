"""Charts of comparisons."""

from collections.abc import Mapping

import altair as alt
import numpy as np

from lrh_core.methods.probing.capacity import Combined, Kept
from lrh_core.methods.probing.probes import ProbeReport
from lrh_core.methods.probing.transfer import TOP, Transfer
from lrh_core.tools.compare.run import Angles
from lrh_core.views import grids, palette
from lrh_core.views.blocks import Figure
from lrh_core.views.lines import CONTROL, MAIN, RIVAL, layer_axis, score_lines

_OTHERS = "All the others"
_DASHES = ([1, 0], [9, 3], [5, 3], [11, 3, 3, 3], [14, 5])


def transfer(found: Transfer, words: bool = False) -> Figure:
    table, last = (found.word_scores, found.word_leave_one_out) if words else (found.scores, found.leave_one_out)
    names = [*found.datasets, *([_OTHERS] if len(found.datasets) > 2 else [])]
    title = "Word counts, the control" if words else f"The probe at layer {found.layer}"
    return _trained_and_tested(title, np.array([*table, last][: len(names)], dtype=float), names, found, 0.5, "score")


def overlap(found: Transfer) -> Figure:
    values = np.array(found.overlap, dtype=float)
    return _trained_and_tested("Agreement on the top fifth", values, list(found.datasets), found, TOP, "overlap")


def angles(found: Angles, between: str) -> Figure:
    axis = "Layer" if between == "layers" else ""
    title = f"Cosines between {between}" + ("" if between == "layers" else f" at layer {found.layer}")
    chart = grids.matrix(found.cosines, found.names, found.names, (axis, axis), None)
    return Figure(title, chart, ("first", "second", "cosine"), grids.long_form(found.cosines, found.names, found.names))


def models(reports: Mapping[str, ProbeReport], control: str) -> Figure:
    """`control` names the untrained copy."""
    lines = {}
    rows = []
    for at, (name, report) in enumerate(reports.items()):
        depths = np.linspace(0, 1, len(report.layers)).tolist()
        colours = (palette.ACCENT, *palette.CLASSES[:1], *palette.CLASSES[2:-1])
        style = CONTROL if name == control else (colours[at % len(colours)], _DASHES[at % len(_DASHES)])
        lines[name] = style, depths, [layer.score for layer in report.layers]
        rows += [(name, row.layer, depths[row.layer], row.score, row.low, row.high) for row in report.layers]
    x = alt.X("at:Q", title="Depth (from input to output)").axis(format="%", grid=False)
    chart = score_lines(x, lines, report.method == "ridge")
    return Figure("Each model's probe, by depth", chart, ("model", "layer", "depth", "score", "low", "high"), rows)


def kept(found: Kept, numeric: bool) -> Figure:
    x = alt.X("at:Q", title="Directions kept").scale(type="log", base=2, nice=False)
    lines = {"The largest": (MAIN, found.counts, found.largest), "Random ones": (CONTROL, found.counts, found.random)}
    chart = score_lines(x.axis(values=list(found.counts), format="d", grid=False), lines, numeric)
    rows = list(zip(found.counts, found.largest, found.random, strict=True))
    return Figure(f"The score with few directions, at layer {found.layer}", chart, ("kept", "largest", "random"), rows)


def combined(found: Combined, numeric: bool) -> Figure:
    layers = range(len(found.single))
    lines = {
        "All up to here": (MAIN, layers, found.so_far),
        "This one alone": (RIVAL, layers, found.single),
        "Shuffled": (CONTROL, layers, found.shuffled),
    }
    rows = list(zip(layers, found.so_far, found.single, found.shuffled, strict=True))
    chart = score_lines(layer_axis(0, layers[-1]), lines, numeric)
    return Figure("Layers together and alone", chart, ("layer", "all up to here", "alone", "shuffled"), rows)


def _trained_and_tested(
    title: str, values: np.ndarray, names: list[str], found: Transfer, middle: float, measure: str
) -> Figure:
    chart = grids.matrix(values, names, found.datasets, ("Trained on", "Tested on"), middle)
    return Figure(title, chart, ("trained on", "tested on", measure), grids.long_form(values, names, found.datasets))
