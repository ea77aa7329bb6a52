"""One model with one dataset: the activations, folds and probe that every tool starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float

from lrh_core.data import library
from lrh_core.data.cells import quoted
from lrh_core.data.checkup import require_enough
from lrh_core.data.concepts import is_about_the_speaker
from lrh_core.data.dataset import Dataset
from lrh_core.data.inference.corrections import changed, uncorrected
from lrh_core.data.inference.whole_table import reading_order
from lrh_core.data.limits import SAMPLE_ROWS
from lrh_core.data.media.examples import Example
from lrh_core.errors import LabError, require_one_of
from lrh_core.methods.activations import POOLINGS, Activations, Subset
from lrh_core.methods.probing import linear
from lrh_core.methods.probing.folds import group_folds
from lrh_core.methods.probing.probes import ProbeReport, Reliability, against_made_up_words
from lrh_core.models.hub.catalog import title
from lrh_core.models.in_chat import InChat
from lrh_core.models.language import LanguageModel, language_model
from lrh_core.models.protocol import Model
from lrh_core.models.values import ModelInfo
from lrh_core.runtime import memory
from lrh_core.runtime.steps import Progress, Steps, part, without_partial
from lrh_core.runtime.tasks import task
from lrh_core.tools import made_up
from lrh_core.tools.sweeps import baseline_predictions, probe_layers

_BOTH_POOLINGS_BYTES = 150_000_000
"""Up to this size one reading gives both poolings, so that switching between them is instant."""


@dataclass(frozen=True)
class Study:
    model: Model
    dataset: Dataset
    pooling: str = "mean"
    method: str = "logistic"
    seed: int = 0

    def __post_init__(self) -> None:
        require_one_of("pooling", self.pooling, POOLINGS)
        require_one_of("method", self.method, list(linear.PROBE_TYPES))
        if self.model.reads != self.dataset.kind:
            raise LabError(
                f"{quoted(self.dataset.name)} holds {self.dataset.kind.name}s, and {title(self.model.name)} "
                f"is for {self.model.reads.name}s. Leave the choice of model to Linear Lab, or choose other examples."
            )
        if not 0 <= self.seed < 2**32:
            raise LabError(f"The seed must be a whole number from 0 to {2**32 - 1}.")

    @property
    def language_model(self) -> LanguageModel:
        return language_model(self.model)

    @property
    def reader(self) -> Model:
        """The model as it reads this concept's examples. Those about who is asking are a user's turns in a chat."""
        return InChat(self.language_model.files, "user") if is_about_the_speaker(self.dataset) else self.model

    @property
    def with_default_probe(self) -> "Study":
        """For tools that work on single tokens, whose directions always come from mean-pooled activations."""
        return Study(self.model, self.dataset)

    @property
    def uncorrected(self) -> "Study":
        """With the labels that the file gives. Every held-out score is of these.

        A correction is made where a probe disagrees, so testing on it would let the probe mark its own work. Training
        on it leaks too, since the probe that suggested it had learned the tested rows' labels.
        """
        return replace(self, dataset=uncorrected(self.dataset))

    def activations(self) -> Steps[Activations]:
        require_enough(self.dataset)
        names, places = reading_order(self.dataset)
        read = yield from self._read(names)
        if not places:
            return read
        return replace(
            read,
            values=Subset(whole=np.asarray(read.values), rows=np.array([places[row] for row in self.dataset.rows])),
        )

    def unlabelled(self, layers: Sequence[int]) -> Steps[Float[np.ndarray, "layer row width"]]:
        """The activations of the table's rows that have no label, of which there must be some."""
        assert self.dataset.source
        unlabelled = self.dataset.source.unlabelled
        names, places = reading_order(self.dataset)
        if all(row in places for row, _ in unlabelled):
            values = (yield from self._read(names)).values
            return np.stack([values[layer][[places[row] for row, _ in unlabelled]] for layer in layers])
        parts = []
        for first in range(0, len(unlabelled), SAMPLE_ROWS):
            some = tuple(name for _, name in unlabelled[first : first + SAMPLE_ROWS])
            span = first / len(unlabelled), (first + len(some)) / len(unlabelled)
            read = yield from part(self._read(some), "Reading the rows with no label", *span)
            parts.append(read.values[list(layers)])
        return np.concatenate(parts, axis=1)

    def _read(self, names: Sequence[str]) -> Steps[Activations]:
        return _activations(self.reader, self.dataset.named(names), self.pooling)

    def folds(self) -> Steps[np.ndarray]:
        """Corrections move no example to another fold."""
        return _folds(uncorrected(self.dataset), self.seed)

    @task("study.probe", version=1)
    def probe(self) -> Steps[ProbeReport]:
        """Of the `uncorrected` labels. Examples that the model wrote for typed words are set against made-up words."""
        data = self.dataset
        if changed(data):
            return (yield from self.uncorrected.probe())
        activations = yield from self.activations()
        folds = yield from self.folds()
        by_words = yield from _word_baseline(data, self.seed)
        report = yield from probe_layers(
            activations.values, data.targets, folds, data.split_groups, by_words, self.method, self.seed
        )
        report = replace(report, cut=activations.cut, kind=data.kind.name)
        if not data.words or library.entry_of(data):
            return report
        control = made_up.control(self.model, len(data.words) == 2, self.pooling, self.method)
        return against_made_up_words(report, (yield from part(control, made_up.STAGE, partial=report.layers)))

    def layer(self, chosen: int | None) -> Steps[int]:
        """The chosen layer, checked; by default the probe's best."""
        if chosen is None:
            return (yield from without_partial(self.probe())).best_layer
        return checked_layer(chosen, len((yield from self.activations()).values) - 1)

    def reliability(self, chosen: int | None) -> Steps[Reliability]:
        report = yield from without_partial(self.probe())
        return report.reliability(shown_layer(report, chosen))


def assign_folds(dataset: Dataset, seed: int = 0) -> np.ndarray:
    """Each example's fold. Pairs and duplicates stay together. Too small a dataset is refused."""
    require_enough(dataset)
    return group_folds(dataset.targets, dataset.split_groups, seed)


def shown_layer(report: ProbeReport, chosen: int | None) -> int:
    return report.best_layer if chosen is None else checked_layer(chosen, len(report.layers) - 1)


def checked_layer(layer: int, blocks: int) -> int:
    if not 0 <= layer <= blocks:
        raise LabError(f"There is no layer {layer}. This model has layers 0 to {blocks}.")
    return layer


@task("study.describe", version=1)
def describe(model: Model) -> Steps[ModelInfo]:
    """Cached, so that a result from disk needs no weights."""
    return model.describe()


@task("study.activations", version=1)
def _activations(model: Model, examples: tuple[Example, ...], pooling: str) -> Steps[Activations]:
    info = yield from describe(model)
    size = 4 * (info.blocks + 1) * len(examples) * info.width
    memory.require(int(size * 1.2), f"Reading {len(examples):,} examples", "Use a sample, or a smaller model.")
    poolings = POOLINGS if size <= _BOTH_POOLINGS_BYTES else (pooling,)
    by_pooling = dict(zip(poolings, (yield from model.encode(examples, poolings)), strict=True))
    if not all(np.isfinite(layer).all() for layer in by_pooling[pooling].values):
        raise LabError("This model's numbers overflow on these examples. Choose another model.")
    for other in set(poolings) - {pooling}:
        _activations(model, examples, other).store(by_pooling[other])
    return by_pooling[pooling]


@task("study.folds", version=1)
def _folds(dataset: Dataset, seed: int) -> Steps[np.ndarray]:
    yield Progress("Setting examples aside for testing")
    return assign_folds(dataset, seed)


@task("study.word_baseline", version=1)
def _word_baseline(dataset: Dataset, seed: int) -> Steps[np.ndarray]:
    folds = yield from _folds(uncorrected(dataset), seed)
    return (yield from baseline_predictions(dataset.examples, dataset.targets, folds))
