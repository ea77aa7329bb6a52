"""Labelling new examples with a probe that learned from all of a dataset."""

from dataclasses import dataclass

import numpy as np

from lrh_core.data.media.examples import Example
from lrh_core.errors import LabError
from lrh_core.methods.probing import linear
from lrh_core.methods.probing.probes import Reliability
from lrh_core.runtime.steps import Steps, part
from lrh_core.runtime.tasks import task
from lrh_core.tools.read.options import ScoringOptions
from lrh_core.tools.request import ToolRequest
from lrh_core.tools.study import Study
from lrh_core.tools.summary import Summary

_AT_ONCE = 500
"""New examples are read in batches, so that only one batch's activations are held at a time."""


@dataclass(frozen=True)
class Scored(Summary):
    """An empty text gets None."""

    layer: int
    guesses: tuple[str | float | None, ...]
    confidences: tuple[float | None, ...]
    """The probe's probability for its guess, if it is a logistic one."""
    cut: int

    @property
    def columns(self) -> dict[str, tuple[object, ...]]:
        return {"guess": self.guesses, **({"confidence": self.confidences} if any(self.confidences) else {})}


@dataclass(frozen=True)
class Request(ToolRequest[ScoringOptions]):
    options: ScoringOptions
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class Result:
    probe: Reliability
    scored: Scored


@task("read.predictions.run", version=1)
def run(request: Request) -> Steps[Result]:
    scored = yield from score_examples(request.study, request.options.layer, request.examples)
    return Result(probe=(yield from request.study.reliability(request.options.layer)), scored=scored)


def score_examples(study: Study, layer: int | None, examples: tuple[Example, ...]) -> Steps[Scored]:
    data = study.dataset
    rows = [row for row, example in enumerate(examples) if str(example).strip()]
    if not rows:
        raise LabError("There are no texts to score. Check the file and its column of texts.")
    chosen = yield from study.layer(layer)
    method = "ridge" if data.numeric else study.method
    x = (yield from study.activations()).values[chosen]
    probes = linear.fit(method, x, data.targets[None])
    by_batch = []
    cut = 0
    for first in range(0, len(rows), _AT_ONCE):
        batch = data.alike(examples[row] for row in rows[first : first + _AT_ONCE])
        span = first / len(rows), (first + len(batch)) / len(rows)
        [read] = yield from part(study.reader.encode(batch, [study.pooling]), f"Scoring the {data.kind.name}s", *span)
        by_batch.append(probes.outputs(read.values[chosen]))
        cut += read.cut
    outputs = np.concatenate(by_batch)
    guesses = outputs[:, 0].tolist() if data.numeric else [data.classes[at] for at in linear.predict_class(outputs)]
    guessed = dict(zip(rows, guesses, strict=True))
    sure = dict(zip(rows, _confidence(outputs).tolist(), strict=True)) if method == "logistic" else {}
    every = range(len(examples))
    return Scored(
        layer=chosen, guesses=tuple(map(guessed.get, every)), confidences=tuple(map(sure.get, every)), cut=cut
    )


def _confidence(logits: np.ndarray) -> np.ndarray:
    logits = np.concatenate([np.zeros_like(logits), logits], axis=1) if logits.shape[1] == 1 else logits
    return 1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1)
