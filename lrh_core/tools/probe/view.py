"""A probe's result as blocks."""

from lrh_core.methods.probing import probes
from lrh_core.methods.probing.probes import ProbeReport
from lrh_core.tools.probe.verdicts import probe_verdict
from lrh_core.views import sentences
from lrh_core.views.blocks import Block, Note, Tone, Verdict

_TONES: dict[str, Tone] = {probes.CLEAR: "good", probes.WORDS: "warning", probes.ABSENT: "note"}


def verdict(report: ProbeReport, layer: int) -> list[Block]:
    notes = sentences.cut_texts(report.cut)
    overall = sentences.figure(report.score, report)
    at_layer = sentences.figure(report.layers[layer].score, report)
    if at_layer != overall and layer == report.best_layer:
        notes.append(
            f"Layer {layer} scores {at_layer}, but the best of many layers is partly lucky. "
            f"For the verdict's {overall}, even the layer is chosen without the tested examples."
        )
    elif at_layer != overall:
        notes.append(
            f"The verdict is about the model's best layers. Layer {layer}, which you chose, scores {at_layer}."
        )
    return [Verdict(_TONES[report.verdict], *probe_verdict(report)), *map(Note, notes)]
