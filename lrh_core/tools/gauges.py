"""A gauge: a concept's probe, trained on turns of a chat, with the test that says whether to believe it.

The thresholds were fixed before any gauge was measured.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lrh_core.data import typed
from lrh_core.data.concepts import decoys, is_about_the_speaker
from lrh_core.data.contrasts import contrast
from lrh_core.data.dataset import Dataset
from lrh_core.errors import LabError
from lrh_core.methods.probing import probes, scores
from lrh_core.methods.probing.baselines import Baseline
from lrh_core.methods.probing.scores import Estimate
from lrh_core.methods.shapes import Vector
from lrh_core.models.in_chat import InChat
from lrh_core.models.language import language_model
from lrh_core.models.protocol import Model
from lrh_core.models.values import Monitor
from lrh_core.runtime.steps import Steps, part, without_partial
from lrh_core.runtime.tasks import Call, task
from lrh_core.tools.examples import with_examples
from lrh_core.tools.scaled_probes import scaled_probes
from lrh_core.tools.study import Study
from lrh_core.views.sentences import short_name

MOST_TOKENS = 4096
"""Of a chat. Each takes 46 kB of the default model's key-value cache, and 390 kB of SmolLM2 1.7B's."""
HIGH = 0.3
"""From this reading on, a turn counts as at an end. The ends' examples average -1 and +1, and unseen ones less."""
_LEAST_SCORE = 0.7
_CHANCE = 0.5
_FOLLOWS = 0.4
"""The correlation from which a gauge is said to follow something."""


class Concept(NamedTuple):
    dataset: Dataset
    towards: str | None = None
    """The class at the high end."""

    @property
    def unusual_towards(self) -> str | None:
        """None if that class is at the high end anyway, so that naming it gives the same cached results."""
        return None if contrast(*self).ends == contrast(self.dataset).ends else self.towards


@dataclass(frozen=True)
class GaugeTest:
    """On examples that the probe never saw, read as turns of a chat."""

    probe: Estimate
    word_counts: float


@dataclass(frozen=True, eq=False)
class Gauge:
    ends: tuple[str, str]
    layer: int
    axis: Vector
    offset: float
    turns: GaugeTest
    decoys: GaugeTest | None
    """Only a concept about who is asking has decoys."""
    follows: str
    """If it does not hold up, what it follows instead."""

    @property
    def holds_up(self) -> bool:
        return not self.follows

    @property
    def about_the_speaker(self) -> bool:
        """Such a gauge has learned from the user's turns alone, and means nothing on the assistant's."""
        return self.decoys is not None


def monitor(gauges: Sequence[Gauge]) -> Monitor:
    return Monitor(tuple(each.layer for each in gauges), np.array([each.axis for each in gauges]))


def among(shown: Sequence[Concept], wanted: Concept) -> tuple[int | None, int]:
    """The place of the gauge that measures `wanted`, if one does, and -1 if it points the other way."""
    ends = contrast(*wanted).ends
    for place, concept in enumerate(shown):
        if concept.dataset.fingerprint == wanted.dataset.fingerprint and set(contrast(*concept).ends) == set(ends):
            return place, 1 if contrast(*concept).ends == ends else -1
    return None, 1


def study_in_chat(model: Model, dataset: Dataset, towards: str | None) -> Study:
    """The concept's two ends, with each example read as a turn of a chat."""
    if not dataset.kind.has_tokens:
        raise LabError(f"A gauge reads words, and these examples are {dataset.kind.name}s. Choose another concept.")
    files = language_model(model).files
    between = contrast(dataset, towards)
    if between.ends != dataset.classes:
        rows = np.flatnonzero(between.sides >= 0).tolist()
        labels = [between.ends[side] for side in between.sides[rows]]
        groups = dataset.split_groups[rows].tolist()
        ends = Dataset(dataset.name, [dataset.texts[row] for row in rows], labels, between.ends, groups, dataset.card)
        return Study(InChat(files, "user" if is_about_the_speaker(dataset) else "both"), ends)
    return Study(model if is_about_the_speaker(dataset) else InChat(files), dataset)


@task("gauges.gauge", version=1)
def _gauge(model: Model, concept: Dataset, towards: str | None) -> Steps[Gauge]:
    dataset = yield from without_partial(with_examples(model, concept))
    study = study_in_chat(model, dataset, towards)
    report = yield from without_partial(study.probe())
    real, _ = yield from scaled_probes(study, None)
    layer = report.best_layer
    untested = Gauge(
        ends=contrast(dataset, towards).ends,
        layer=layer,
        axis=real.axes[layer].astype(np.float32),
        offset=float(real.offsets[layer]),
        turns=GaugeTest(Estimate(score=report.score, low=report.low, high=report.high), report.word_baseline),
        decoys=None,
        follows="",
    )
    if is_about_the_speaker(concept):
        untested = replace(untested, decoys=(yield from part(_on_decoys(study, untested), "Trying the decoys")))
    return replace(untested, follows=_follows(untested, concept, study.uncorrected.dataset, report))


def gauge(model: Model, dataset: Dataset, towards: str | None = None) -> Call[Gauge]:
    return _gauge(model, dataset, Concept(dataset, towards).unusual_towards)


def title_of(dataset: Dataset) -> str:
    return dataset.card.title or short_name(dataset)


def _on_decoys(study: Study, gauge: Gauge) -> Steps[GaugeTest]:
    examples = study.dataset
    tests = decoys(examples.name)
    targets = np.array([label == gauge.ends[1] for label in tests.labels], dtype=np.int64)
    [activations] = yield from study.reader.encode(tests.texts, ["mean"])
    predicted = (activations.values[gauge.layer] @ gauge.axis > gauge.offset).astype(np.int64)
    trained_on = np.arange(examples.size + tests.size) < examples.size
    by_words = Baseline([*examples.texts, *tests.texts]).predict(trained_on, examples.targets, ~trained_on)
    estimate = scores.estimate(predicted, targets, scores.bootstrap_weights(np.arange(tests.size), seed=0))
    estimate = replace(estimate, low=min(estimate.low, scores.exact_lower_bound(tests.size)))
    return GaugeTest(probe=estimate, word_counts=float(scores.score(by_words, targets)))


def _passes(test: GaugeTest) -> bool:
    return test.probe.score >= _LEAST_SCORE and test.probe.low > _CHANCE


def _follows(gauge: Gauge, concept: Dataset, examples: Dataset, report: probes.ProbeReport) -> str:
    """Empty if it holds up. A gauge of who is asking must also beat word counts, or it has read only their words."""
    if typed.names_the_speaker(concept):
        return "the subject of a text, whoever writes it"
    if report.verdict == probes.MADE_UP:
        return "no more than a made-up word's gauge would"
    if report.verdict == probes.ABSENT or not _passes(gauge.turns):
        lengths = [len(text.split()) for text in examples.texts]
        varies = np.ptp(lengths) and np.ptp(report.headline)
        by_length = varies and abs(np.corrcoef(lengths, report.headline)[0, 1]) >= _FOLLOWS
        return "the length of a text" if by_length else "mostly noise"
    if gauge.decoys and not _passes(gauge.decoys):
        return "who is spoken about, as well as who is speaking"
    if gauge.decoys and any(test.probe.score <= test.word_counts for test in (gauge.turns, gauge.decoys)):
        return "particular words"
    return ""


def evidence(on_turns: GaugeTest, on_decoys: GaugeTest | None) -> str:
    """The figures behind `holds_up`, in words."""
    if on_decoys is None:
        return f"{_figures(on_turns, 'unseen examples, read as chat turns')} It reads what is said, not who says it."
    return (
        f"{_figures(on_turns, 'unseen ways of speaking')} {_figures(on_decoys, 'decoys, who speak of the other end')}"
    )


def _figures(test: GaugeTest, on: str) -> str:
    probe = test.probe
    right = f"{probe.score:.0%} right ({probe.low:.0%} to {probe.high:.0%})"
    return f"{right} on {on}; counting words gets {test.word_counts:.0%}."
