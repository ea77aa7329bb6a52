"""A probe's result as blocks."""

import numpy as np

from lrh_core.data.dataset import Dataset
from lrh_core.methods.probing import probes
from lrh_core.methods.probing.probes import ProbeReport
from lrh_core.tools.probe import charts
from lrh_core.tools.probe.run import Request
from lrh_core.tools.probe.verdicts import probe_verdict
from lrh_core.tools.study import shown_layer
from lrh_core.views import sentences
from lrh_core.views.blocks import Block, Chart, Columns, Download, Heading, Note, Table, Tone, Verdict

_TONES: dict[str, Tone] = {probes.CLEAR: "good", probes.WORDS: "warning", probes.ABSENT: "note"}
_MISTAKES = 6


def view(request: Request, report: ProbeReport) -> list[Block]:
    layer = shown_layer(report, request.layer)
    return [
        *_verdict(report, layer),
        Chart("layer-scores", charts.layer_scores(report, layer), layer_picker=charts.CLICK),
        Note(
            "The band shows how far the score could move with other examples (95%). “Word counts” is a rival that uses "
            "no model. With shuffled labels there is nothing to find, so that line shows what luck looks like."
        ),
        *_mistakes(report, request.study.dataset, layer),
    ]


def _verdict(report: ProbeReport, layer: int) -> list[Block]:
    notes = sentences.cut_texts(report.cut)
    overall = sentences.figure(report.score, report)
    at_layer = sentences.figure(report.layers[layer].score, report)
    if at_layer != overall and layer == report.best_layer:
        notes.append(
            f"Layer {layer} scores {at_layer}. The verdict says {overall}, because there even the layer is chosen "
            "without the tested examples, so that a lucky layer cannot flatter it."
        )
    elif at_layer != overall:
        notes.append(
            f"The verdict is about the model's best layers. Layer {layer}, which you chose, scores {at_layer}."
        )
    return [Verdict(_TONES[report.verdict], *probe_verdict(report)), *map(Note, notes)]


def _mistakes(report: ProbeReport, dataset: Dataset, layer: int) -> list[Block]:
    row = report.layers[layer]
    predicted = report.predicted[layer]
    score, low, high = (sentences.figure(value, report) for value in (row.score, row.low, row.high))
    guesses = predicted.tolist() if dataset.numeric else [dataset.classes[index] for index in predicted]
    every = list(zip(dataset.texts, dataset.labels, guesses, strict=True))
    wrong = np.flatnonzero(predicted != dataset.targets)
    worst = wrong[np.argsort(-report.wrongness[layer][wrong], kind="stable")][:_MISTAKES]
    rows = [(*every[at][:2], float(f"{guesses[at]:.4g}") if dataset.numeric else guesses[at]) for at in worst]
    mistakes: list[Block] = [
        Heading("Its worst mistakes", minor=True),
        Table("Worst mistakes", ("Text", "Label", "Guess"), rows) if rows else Note("It made none at this layer."),
        Download(f"guesses-layer-{layer}", Table("Every guess", ("text", "label", "guess"), every)),
    ]
    chart = Chart("guesses", charts.against_labels(dataset, predicted))
    return [
        Heading(f"Layer {layer}: {score} (between {low} and {high})"),
        Columns([chart, mistakes], (2, 3) if len(dataset.classes) <= 6 else ()),
    ]
