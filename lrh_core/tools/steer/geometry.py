"""What the stage draws, for any kind of example: a plane for each layer, the cloud in it, and the marks of a push."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Float, Integer

from lrh_core.methods.directions import shuffled_ends
from lrh_core.methods.plane import Plane, angle, end_means, fit_plane, held_out_projection, rejection
from lrh_core.methods.probing.probes import ProbeReport
from lrh_core.methods.shapes import Numbering, States, Vector
from lrh_core.runtime.steps import Progress, Steps

Pushes = Mapping[int, Vector]
"""The direction that is pushed at each layer that has one."""
MOST_POINTS = 100
"""From each end. The stage is sent every layer's places at once, at about ten bytes each."""
_NEARLY_AS_CLEAR = 0.05
"""Two layers whose arrows sort the examples within this share of each other look equally clear."""
_FEW_LAYERS = 4
_STEPS_TO_AN_ARROW = 100
"""The stage takes places in whole hundredths of the arrow, which is finer than its pixels."""
_STAGE = "Placing the examples"


@dataclass(frozen=True, eq=False)
class Cloud:
    """The examples in every layer's plane. Along the arrow, each is placed by the folds that do not hold it."""

    rows: Integer[np.ndarray, " point"]
    """Which examples are drawn."""
    sides: Integer[np.ndarray, " point"]
    points: Float[np.ndarray, "layer point 2"]
    means: Float[np.ndarray, "layer 2 2"]
    """Of each end's places, with those of the examples that are not drawn."""
    angles: Mapping[int, float]
    """For each pushed layer, the degrees between its arrow and the push."""
    control_angles: Mapping[int, float]
    layer: int
    """The one to show first."""
    captions: tuple[str, ...] = ()
    """What to call each point."""


@dataclass(frozen=True, eq=False)
class Marks:
    """The two marks of each row, which is one text or picture."""

    states: Float[np.ndarray, "layer row 2"]
    """The model's state under that row's push."""
    landings: Float[np.ndarray, "layer row 2"] | None
    """What it made, as the unsteered model reads it afresh. NaN for a row that is empty."""


def fit_planes(values: Iterable[States], sides: Numbering, pushes: Pushes, control: Pushes) -> Steps[tuple[Plane, ...]]:
    """One plane for each layer serves the push and its control, so the cloud stays as it is between the two.

    What a push adds is carried on to the later layers. So their planes keep the tilt of the last one.
    """
    planes = []
    sideways: list[Vector] = []
    heights = None
    for layer, x in enumerate(values):
        if layer in pushes:
            low, high = end_means(x, sides)
            sideways = [rejection(each[layer], high - low) for each in (pushes, control)]
        fitting = [vector for vector in sideways if len(vector) == x.shape[1]]
        planes.append(fit_plane(x, sides, fitting, like=heights))
        heights = planes[-1].project(x)[:, 1]
        yield Progress(_STAGE)
    return tuple(planes)


def place_examples(
    planes: Sequence[Plane],
    values: Iterable[States],
    sides: Numbering,
    folds: Numbering,
    pushes: Pushes,
    control: Pushes,
) -> Steps[Cloud]:
    """It opens on the first pushed layer that is nearly as clear as any: there the state moves by the push alone.

    A push that is spread over most of a deep model has hardly begun there, so then it opens on the last.
    """
    rows = np.sort(np.concatenate([end[:MOST_POINTS] for end in shuffled_ends(sides, np.arange(len(sides)), seed=0)]))
    points = []
    means = []
    accuracies = []
    for plane, x in zip(planes, values, strict=True):
        places = held_out_projection(plane, x, sides, folds)
        points.append(places[rows])
        means.append(end_means(places, sides))
        accuracies.append((np.mean(places[sides == 0, 0] < 0) + np.mean(places[sides == 1, 0] > 0)) / 2)
        yield Progress(_STAGE, len(points) / len(planes))
    clearest = max(accuracies[layer] for layer in pushes)
    clear = sorted(layer for layer in pushes if accuracies[layer] >= clearest - _NEARLY_AS_CLEAR)
    return Cloud(
        rows=rows,
        sides=sides[rows],
        points=np.array(points, dtype=np.float32),
        means=np.array(means, dtype=np.float32),
        angles={layer: angle(vector, planes[layer].arrow) for layer, vector in pushes.items()},
        control_angles={layer: angle(vector, planes[layer].arrow) for layer, vector in control.items()},
        layer=clear[-1] if len(pushes) > max(_FEW_LAYERS, len(planes) / 2) else clear[0],
    )


def project(planes: Sequence[Plane], values: Iterable[States]) -> Float[np.ndarray, "layer row 2"]:
    """Each layer's states in that layer's plane."""
    return np.array([plane.project(x) for plane, x in zip(planes, values, strict=True)], dtype=np.float32)


def geometry_data(cloud: Cloud, marks: Marks | None, report: ProbeReport | None, random: bool) -> dict[str, Any]:
    """The `Geometry` of `assets/ui/stage/data.js`. The marks and the probe's scores may come later than the cloud."""
    angles = cloud.control_angles if random else cloud.angles
    frames = []
    for layer, points in enumerate(cloud.points):
        frames.append(
            {
                "layer": layer,
                **_probe_data(report, layer),
                "pushed": layer in angles,
                "points": _places(points),
                "means": _places(cloud.means[layer]),
                "angle": round(angles[layer]) if layer in angles else None,
                "states": _places(marks.states[layer]) if marks else None,
                "landings": _places(marks.landings[layer]) if marks and marks.landings is not None else None,
            }
        )
    examples = {"sides": cloud.sides.tolist()} | ({"texts": list(cloud.captions)} if cloud.captions else {})
    scale = {"chance": report.chance, "numeric": report.reliability().numeric} if report else {"chance": None}
    return {"examples": examples, "frames": frames, "layer": cloud.layer, **scale}


def _probe_data(report: ProbeReport | None, layer: int) -> dict[str, Any]:
    if report is None:
        return {"score": None, "found": None}
    at_layer = report.reliability(layer)
    return {"score": round(at_layer.layer_score, 4), "found": not at_layer.could_be_luck}


def _places(places: Float[np.ndarray, "place 2"]) -> list[list[int] | None]:
    known = np.isfinite(places).all(axis=1)
    whole = np.rint(np.where(known[:, None], places, 0) * _STEPS_TO_AN_ARROW).astype(np.int64)
    return [place if is_known else None for place, is_known in zip(whole.tolist(), known.tolist(), strict=True)]
