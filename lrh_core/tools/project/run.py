"""Every layer as a flat picture, and where a new text falls in it."""

from dataclasses import dataclass, field, replace

import numpy as np
from jaxtyping import Float

from lrh_core.data.limits import SAMPLE_ROWS
from lrh_core.errors import require_one_of
from lrh_core.methods import projections, umap_process
from lrh_core.methods.projections import Frame, Projection
from lrh_core.runtime.steps import Progress, Steps, part, relay, without_partial
from lrh_core.runtime.tasks import task
from lrh_core.tools.study import Study

VIEWS = ("pca", "umap", "direction")


@dataclass(frozen=True)
class Request:
    study: Study
    method: str = "pca"
    only: int | None = None
    """One layer alone, which is quicker, but is not lined up with the others."""
    layer: int | None = field(default=None, compare=False)
    histogram: bool = field(default=False, compare=False)


@dataclass(frozen=True, eq=False)
class Result:
    projection: Projection
    best_layer: int
    scores: tuple[float, ...]
    """The probe's, for each layer."""


@task
def run(request: Request) -> Steps[Result]:
    report = yield from without_partial(request.study.probe())

    def result(projection: Projection) -> Result:
        return Result(projection, report.best_layer, tuple(row.score for row in report.layers))

    steps = project(request.study, request.method, request.only)
    return result((yield from relay(steps, lambda step: replace(step, partial=step.partial and result(step.partial)))))


@task
def project(study: Study, view: str, only: int | None = None) -> Steps[Projection]:
    """The picture of every layer, lined up with the best one's; or that of one layer `only`."""
    require_one_of("projection", view, VIEWS)
    if view == "umap":
        umap_process.require_rows(len(study.dataset.texts))
    values = (yield from study.activations()).values
    folds = yield from study.folds()
    first = yield from study.layer(only)
    layers = sorted(range(len(values)), key=lambda layer: abs(layer - first)) if only is None else [first]
    plane = view == "direction" and len(study.dataset.classes) > 2
    shown = folds < 2 if plane else np.ones(len(folds), dtype=bool)
    rows = np.sort(np.random.default_rng(study.seed).permutation(np.flatnonzero(shown))[:SAMPLE_ROWS])
    frames: dict[int, Frame] = {}
    so_far = None
    for layer in layers:
        x = values[layer]
        targets = study.dataset.targets
        if plane:
            frame = projections.lda_plane(layer, x, targets, shown, rows)
        elif view == "direction":
            frame = projections.along_direction(layer, x, targets, folds, study.method)
            frame = replace(frame, points=frame.points[rows])
        else:
            frame = projections.pca(layer, x[rows])
        stage = "Drawing each layer"
        if view == "umap":
            steps = umap_process.embed(projections.cosine_distances(x[rows]), frame.points, study.seed)
            done = len(frames) / len(layers)
            points = yield from (part(steps, stage, done, done, so_far) if frames else steps)
            frame = Frame(layer, points)
        if neighbour := frames.get(layer + (1 if layer < first else -1)):
            frame = projections.align(frame, neighbour, keep_first_axis=view == "direction" and not plane)
        frames[layer] = frame
        so_far = Projection(view, rows, tuple(frames[layer] for layer in sorted(frames)))
        yield Progress(stage, len(frames) / len(layers), so_far)
    assert so_far
    return so_far


@task
def place(study: Study, view: str, text: str) -> Steps[Float[np.ndarray, "layer 2"]]:
    """Where a new text falls in each layer's picture."""
    projection = yield from project(study, view)
    values = (yield from study.activations()).values
    new = (yield from study.model.encode([text], [study.pooling]))[0].values[:, 0]
    return np.stack(
        [
            projections.place(frame, new[frame.layer], values[frame.layer][projection.rows])
            for frame in projection.frames
        ]
    )
