"""A projection as blocks. Every layer goes to the browser at once, so scrubbing needs no server."""

from functools import partial

import numpy as np

from lrh_core.data.dataset import Dataset
from lrh_core.tools.project.run import Request, Result
from lrh_core.tools.study import checked_layer
from lrh_core.views import palette, points, sentences, space
from lrh_core.views.blocks import Block, Scatter, Verdict

_LONGEST_TEXT = 300


def view(request: Request, result: Result, sentence: str = "", placed: np.ndarray | None = None) -> list[Block]:
    """`placed` is where a typed `sentence` falls at each layer."""
    dataset = request.study.dataset
    frames = result.projection.frames
    rows = result.projection.rows
    kind = "histogram" if request.histogram else request.method
    layer = result.best_layer if request.layer is None else checked_layer(request.layer, len(result.scores) - 1)
    data = {
        "view": kind,
        "layer": layer,
        "layers": len(result.scores),
        "frames": [
            space.drawing(frame, dataset, rows, kind, None if placed is None else placed[frame.layer])
            for frame in frames
        ],
        "scores": [sentences.shown(score, dataset.numeric) for score in result.scores],
        "texts": [sentences.shortened(dataset.texts[row], _LONGEST_TEXT) for row in rows],
        "labels": [sentences.shortened(dataset.labels[row]) for row in rows],
        "sentence": sentences.shortened(sentence, 60),
        **palette.marks(dataset, rows),
        **space.captions(dataset, kind, len(rows)),
    }
    still = (
        partial(points.projection, frames[layer], dataset, rows, kind) if len(frames) == len(result.scores) else None
    )
    return [_verdict(result, layer, dataset), Scatter(f"{kind}-layer-{layer}", data, still)]


def _verdict(result: Result, layer: int, dataset: Dataset) -> Verdict:
    score, first = (sentences.shown(result.scores[at], dataset.numeric) for at in (layer, 0))
    guessing = sentences.shown(0 if dataset.numeric else 1 / len(dataset.classes), dataset.numeric)
    start = f", and layer 0 gets {first}" if layer else ""
    return Verdict("note", f"At layer {layer}, a probe scores {score}.", f"Guessing gets {guessing}{start}.")
