"""Steering's results as blocks."""

from lrh_core.tools.steer import charts
from lrh_core.tools.steer.effect import NONE, STEERS, WEAK, Effect
from lrh_core.tools.steer.run import Request, Result
from lrh_core.tools.steer.steering import Steering
from lrh_core.tools.steer.verdicts import steering_verdict
from lrh_core.views import sentences
from lrh_core.views.blocks import Block, Chart, Columns, Note, Slider, Tone, Verdict

_TONES: dict[str, Tone] = {STEERS: "good", WEAK: "warning", NONE: "warning"}


def view(request: Request, results: tuple[Result, Result]) -> list[Block]:
    def data(result: Result, random: bool) -> dict[str, object]:
        safe_range = result.effect.safe_range if result.effect else None
        texts = charts.slider_data(result.steering, request.prompt, result.texts, safe_range, random)
        return texts | {"strength": request.strength}

    real, control = results
    return [
        *(Note(f"{('Message', 'Answer')[at % 2]}: {said}") for at, said in enumerate(request.prompt.history)),
        Slider(data(real, random=False), data(control, random=True), request.random),
        *(effect(real.effect, real.steering, bool(request.setup.mix)) if real.effect else ()),
    ]


def effect(measured: Effect, steering: Steering, mixed: bool) -> list[Block]:
    tried = f", the best of {len(steering.trials)} choices tried" if len(steering.trials) > 1 else ""
    concept = Chart("concept-score", charts.concept_scores(measured, steering.ends[1]))
    return [
        Verdict(_TONES.get(measured.verdict, "note"), *steering_verdict(measured, steering.ends)),
        Columns([concept, Chart("fluency", charts.fluency(measured))]),
        Note(
            f"The push is made at {sentences.layer_list(steering.layers)}{tried}. At each strength the model wrote "
            f"{measured.prompts} test texts, and the unsteered model then read and scored them. Your own prompt may "
            "stay fluent over a wider or a narrower range than the shaded one."
            + (" This was measured without the concepts that you mixed in, which narrow the range." if mixed else "")
        ),
    ]
