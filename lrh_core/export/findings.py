"""Everything that a report holds about one study: gathered, then arranged in sections."""

from dataclasses import dataclass, replace

from lrh_core.data.sampling import sample_note
from lrh_core.methods.probing.probes import ProbeReport
from lrh_core.methods.projections import Projection
from lrh_core.models.hub.catalog import title
from lrh_core.models.model_pool import model_steps
from lrh_core.runtime.steps import Steps
from lrh_core.tools.probe import charts as probe_charts
from lrh_core.tools.probe import view as probe_view
from lrh_core.tools.project.run import project
from lrh_core.tools.steer import run as steer
from lrh_core.tools.steer import view as steer_view
from lrh_core.tools.study import Study
from lrh_core.views import points, sentences, space
from lrh_core.views.blocks import Block, Chart, Note


@dataclass(frozen=True, eq=False)
class Request:
    study: Study
    steering: steer.Request
    layer: int | None = None
    view: str = "direction"


@dataclass(frozen=True, eq=False)
class Findings:
    request: Request
    report: ProbeReport
    projection: Projection
    steered: tuple[steer.Result, steer.Result] | None
    """With the concept's direction and with a random one, if the model writes."""


def gather(request: Request) -> Steps[Findings]:
    study = request.study
    report = yield from study.probe()
    layer = yield from study.layer(request.layer)
    projection = yield from project(study, "direction" if request.view == "histogram" else request.view)
    steered = None
    if (yield from model_steps(study.model)).info.writes:
        real = yield from steer.run(replace(request.steering, random=False))
        control = yield from steer.run(replace(request.steering, random=True))
        steered = real, control
    return Findings(request, report, replace(projection, frames=(projection.frames[layer],)), steered)


def sections(findings: Findings, strength: float = 0.0) -> dict[str, list[Block]]:
    report = findings.report
    [frame] = findings.projection.frames
    rows = findings.projection.rows
    data = findings.request.study.dataset
    view = findings.request.view
    blocks: dict[str, list[Block]] = {
        "Is the concept in the model?": [
            Note(
                "A model works on a text in steps called layers. A probe tries to read the label from one layer, "
                "along a single direction. Word counts is a rival that uses no model; shuffled labels show what luck "
                "looks like."
            ),
            *probe_view.verdict(report, frame.layer),
            Chart("layer-scores", probe_charts.layer_scores(report, frame.layer)),
            Chart("guesses", probe_charts.against_labels(data, report.predicted[frame.layer])),
        ],
        "What does it look like inside?": [
            Note(space.captions(data, view, len(rows))["caption"]),
            Chart(view, points.projection(frame, data, rows, view)),
        ],
    }
    if findings.steered:
        real, control = findings.steered
        history = real.request.prompt.history
        blocks["Can the direction change what it writes?"] = [
            Note(
                "Steering adds the concept's direction to the model's activations while it writes. These texts were "
                "written beforehand, one for each position of the slider, and were not filtered."
            ),
            *(Note(f"{('Message', 'Answer')[at % 2]}: {said}") for at, said in enumerate(history)),
            steer_view.slider(real, control, strength),
            *(steer_view.effect(real.effect, real.steering, bool(real.request.setup.mix)) if real.effect else ()),
        ]
    return blocks


def settings(findings: Findings, model: str) -> dict[str, str]:
    """`model` is the name to show, which for a folder is not its path."""
    study = findings.request.study
    data = study.dataset
    setup = findings.request.steering.setup
    sampling = findings.request.steering.sampling
    found = {
        "Model": f"{model}, revision {study.model.revision[:12]}, float32",
        "Concept": f"{data.card.title or data.name}. {sentences.dataset_summary(data)} {sample_note(data) or ''}",
        "Source": f"{data.card.source}; {data.card.labelling}" if data.card.source else "The user's own examples",
        "Probe": f"{findings.report.method}, {study.pooling} pooling, seed {study.seed}; {findings.report.metric}",
        "Layer shown": str(findings.projection.frames[0].layer),
    }
    if findings.steered:
        layers = sentences.layer_list(findings.steered[0].steering.layers)
        intervention = setup.intervention
        given = " with a saved or imported direction" if setup.given else ""
        found["Steering"] = f"{layers}{given}; mode “{intervention.mode}”, tokens “{intervention.tokens}”"
        found["Writing"] = f"{sampling.tokens} tokens, temperature {sampling.temperature:g}, seed {sampling.seed}"
        if setup.mix:
            mixed = (f"{one.dataset.name} {one.towards or ''} at {one.strength:+g}" for one in setup.mix)
            found["Mixed in"] = ", ".join(mixed)
    return found


def heading(findings: Findings) -> str:
    study = findings.request.study
    return f"{study.dataset.card.title or study.dataset.name} in {title(study.model.name)}"
