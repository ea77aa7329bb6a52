"""Every layer as a flat picture, and where a new text falls in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from jaxtyping import Float

from lrh_core.data.contrasts import contrast
from lrh_core.data.limits import SAMPLE_ROWS
from lrh_core.errors import require_one_of
from lrh_core.methods import clusters, projections
from lrh_core.methods.activations import LayerStates
from lrh_core.methods.directions import difference_of_means
from lrh_core.methods.maps import unit_rows
from lrh_core.methods.probing.probes import ProbeReport
from lrh_core.methods.projections import Frame, Projection
from lrh_core.models.protocol import Model
from lrh_core.runtime.steps import Progress, Steps, part, relay, without_partial
from lrh_core.runtime.tasks import task
from lrh_core.tools import explanations, umap_process
from lrh_core.tools.project.colour_titles import CLUSTERS
from lrh_core.tools.project.options import Options
from lrh_core.tools.request import ToolRequest
from lrh_core.tools.study import Study, shown_layer

VIEWS = ("pca", "umap", "direction")
_NEAREST = 10
"""How many neighbours of an example or a sentence are listed."""


@dataclass(frozen=True)
class Request(ToolRequest[Options]):
    options: Options
    projection: str = field(init=False)
    """One of `VIEWS`."""
    only: int | None = field(init=False)
    """The layer, if a chosen one alone is drawn."""
    clustered: bool = field(init=False)

    def __post_init__(self) -> None:
        options = self.options
        object.__setattr__(self, "projection", "direction" if options.method == "histogram" else options.method)
        object.__setattr__(self, "only", None if options.aligned else options.layer)
        object.__setattr__(self, "clustered", options.colour == CLUSTERS)


@dataclass(frozen=True, eq=False)
class Clusters:
    of_example: np.ndarray
    words: tuple[tuple[str, ...], ...]


@dataclass(frozen=True, eq=False)
class Result:
    projection: Projection
    """Only the points. The axes, which are many times their size, stay with the task `project`."""
    probe: ProbeReport
    confounded: bool
    """Whether the examples' length or another column scores nearly as well as the probe."""
    angles: Mapping[int, float | None]
    """By layer, the degrees between the probe's direction and the difference of means, where the former is drawn."""
    clusters: Clusters | None
    """At the best layer."""

    def shown_layer(self, chosen: int | None) -> int:
        return shown_layer(self.probe, chosen)


@task("project.run", version=2)
def run(request: Request) -> Steps[Result]:
    study = request.study.uncorrected
    report = yield from without_partial(study.probe())
    _, close = yield from explanations.rivals(study)
    found = (yield from _clusters(study, report.best_layer)) if request.clustered else None
    means: dict[int, np.ndarray] = {}
    if request.projection == "direction" and len(study.dataset.classes) <= 2:
        activations = yield from study.activations()
        ends = contrast(study.dataset)
        means = {row.layer: difference_of_means(activations, row.layer, ends).vector for row in report.layers}

    def result(projection: Projection) -> Result:
        frames = projection.frames
        axes = {frame.layer: frame.basis[:, 0] for frame in frames if frame.basis is not None}
        bare = (replace(frame, points=frame.points.astype(np.float32), basis=None, origin=None) for frame in frames)
        return Result(
            projection=replace(projection, frames=tuple(bare)),
            probe=report,
            confounded=bool(close),
            angles={layer: projections.angle(axes[layer], means[layer]) for layer in axes if means},
            clusters=found,
        )

    only = None if request.options.aligned else (yield from study.layer(request.only))
    steps = project(study, request.projection, only, request.options.all_points and study.dataset.size > SAMPLE_ROWS)
    return result((yield from relay(steps, lambda step: replace(step, partial=step.partial and result(step.partial)))))


@task("project.project", version=1)
def project(study: Study, view: str, only: int | None = None, all_points: bool = False) -> Steps[Projection]:
    """The picture of every layer, lined up with the best one's; or that of one layer `only`."""
    require_one_of("projection", view, VIEWS)
    if view == "umap":
        umap_process.require_rows(len(set(_identities(study))))
    values = (yield from study.activations()).values
    folds = yield from study.folds()
    first = yield from study.layer(only)
    layers = sorted(range(len(values)), key=lambda layer: abs(layer - first)) if only is None else [first]
    plane = view == "direction" and len(study.dataset.classes) > 2
    shown = folds < 2 if plane else np.ones(len(folds), dtype=bool)
    sampled = np.sort(np.random.default_rng(study.seed).permutation(np.flatnonzero(shown))[:SAMPLE_ROWS])
    rows = np.flatnonzero(shown) if all_points else sampled
    frames: dict[int, Frame] = {}
    so_far = None
    for layer in layers:
        x = values[layer]
        targets = study.dataset.targets
        stage = "Drawing each layer"
        if plane:
            frame = projections.lda_plane(layer, x, targets, shown, rows)
        elif view == "direction":
            frame = projections.along_direction(layer, x, targets, folds, study.method)
            frame = replace(frame, points=frame.points[rows])
        elif view == "pca":
            frame = projections.pca(layer, x[sampled])
            frame = replace(frame, points=projections.place(frame, x, x)) if all_points else frame
        else:
            steps = _umap(study, layer, x, sampled, rows)
            done = len(frames) / len(layers)
            frame = yield from (part(steps, stage, done, done, so_far) if frames else steps)
        if neighbour := frames.get(layer + (1 if layer < first else -1)):
            frame = projections.align(frame, neighbour, keep_first_axis=view == "direction" and not plane)
        frames[layer] = frame
        projection = Projection(method=view, rows=rows, frames=tuple(frames[layer] for layer in sorted(frames)))
        # Each partial picture goes to the browser whole, so of a large one only the first does.
        so_far = so_far if all_points and so_far else projection
        yield Progress(stage, len(frames) / len(layers), so_far)
    return projection


def _identities(study: Study) -> list[str]:
    return [example if isinstance(example, str) else example.fingerprint for example in study.dataset.examples]


def _umap(study: Study, layer: int, x: np.ndarray, sampled: np.ndarray, rows: np.ndarray) -> Steps[Frame]:
    """Each distinct example is arranged once, so that its copies land on one spot."""
    texts = _identities(study)
    firsts: dict[str, int] = {}
    for row in sampled.tolist():
        firsts.setdefault(texts[row], row)
    fitted = x[list(firsts.values())]
    points = yield from umap_process.embed(
        projections.cosine_distances(fitted), projections.pca(layer, fitted).points, study.seed
    )
    for row in rows.tolist():
        firsts.setdefault(texts[row], row)
    if rest := list(firsts.values())[len(fitted) :]:
        points = np.concatenate([points, projections.place(Frame(layer, points), fitted, x[rest])])
    spot = {text: at for at, text in enumerate(firsts)}
    return Frame(layer, points[[spot[texts[row]] for row in rows.tolist()]])


@task("project.place", version=1)
def place(study: Study, view: str, text: str) -> Steps[Float[np.ndarray, "layer 2"]]:
    """Where a new text falls in each layer's picture."""
    projection = yield from project(study.uncorrected, view, None, study.dataset.size > SAMPLE_ROWS)
    values = (yield from study.activations()).values
    new = yield from _encoded(study.reader, study.pooling, text)
    return np.concatenate(
        [
            projections.place(frame, values[frame.layer, projection.rows], new[frame.layer])
            for frame in projection.frames
        ]
    )


@task("project.nearest", version=1)
def nearest(study: Study, layer: int | None, to: str | int) -> Steps[tuple[tuple[int, float], ...]]:
    """The examples most like a text or an example, by cosine about their centre, in the whole space."""
    layer = yield from study.layer(layer)
    x = (yield from study.activations()).values[layer]
    vector = x[[to]] if isinstance(to, int) else (yield from _encoded(study.reader, study.pooling, to))[layer]
    centre = x.mean(axis=0)
    cosines = unit_rows(x - centre) @ unit_rows(vector - centre)[0]
    order = np.argsort(-cosines, kind="stable")[: _NEAREST + 1].tolist()
    order = [to, *(at for at in order if at != to)][: _NEAREST + 1] if isinstance(to, int) else order[:_NEAREST]
    return tuple((at, float(cosines[at])) for at in order)


@task("project.encoded", version=1)
def _encoded(model: Model, pooling: str, text: str) -> Steps[LayerStates]:
    return (yield from model.encode([text], [pooling]))[0].values


@task("project.clusters", version=1)
def _clusters(study: Study, layer: int) -> Steps[Clusters]:
    x = (yield from study.activations()).values[layer]
    yield Progress("Finding clusters")
    found = clusters.k_means(x, study.seed)
    return Clusters(of_example=found, words=tuple(clusters.distinctive_words(study.dataset.names, found)))
