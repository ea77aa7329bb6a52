"""Steering's results as blocks."""

from lrh_core.tools.steer import charts, slider_data, stage
from lrh_core.tools.steer.request import Request
from lrh_core.tools.steer.run import Result
from lrh_core.tools.steer.verdicts import STEER_METHOD_TITLES, how_found, points
from lrh_core.views import sentences
from lrh_core.views.blocks import Block, Chart, Columns, Note, Table, located


def view(request: Request, result: Result) -> list[Block]:
    """The page draws the same sections, with its controls between them. Each is empty until its part is there."""
    return [
        slider_data.slider(request, result),
        *(verdict(result) if request.can_be_judged else unjudged(result)),
        *methods(request, result),
        *details(request, result),
    ]


def verdict(result: Result) -> list[Block]:
    return stage.verdict(result, result.steering.ends) if result.steering else []


def methods(request: Request, result: Result) -> list[Block]:
    opening = request.prompt.text
    rows = []
    for each in result.by_method:
        assert each.effect and each.steering
        title = STEER_METHOD_TITLES[each.steering.steer_method]
        at_top = each.texts[each.steering.position(each.effect.safe_range[1])].text
        shift = points(each.effect.shift)
        control_shift = points(each.effect.control_shift)
        rows.append((title, each.effect.verdict, shift, control_shift, opening + at_top))
    columns = "Method", "Verdict", "Shift", "Random", "At the top of its fluent range"
    return [Table("The methods", columns, rows)] if rows else []


def unjudged(result: Result) -> list[Block]:
    """In place of the verdict, for a direction that stands alone."""
    if not result.steering:
        return []
    layers = sentences.layer_list(result.steering.layers)
    why = "With no examples or words there is no picture and no judge, so read the texts yourself."
    return [Note(f"{how_found(result.steering)} It pushes at {layers}. {why}")]


def details(request: Request, result: Result) -> list[Block]:
    steering = result.steering
    if not (steering and result.effect):
        return []
    layers = sentences.layer_list(steering.layers)
    concept = Chart("concept-score", charts.concept_scores(result.effect, steering.ends[1]))
    fluency = Chart("fluency", charts.fluency(result.effect))
    tried = f", the best of {len(steering.trials)} choices tried" if len(steering.trials) > 1 else ""
    mixed = " This was measured without the concepts that you mixed in, which narrow the range." if request.mix else ""
    return [
        Note(how_found(steering)),
        *located([Columns([concept, fluency])], layers),
        Note(
            f"The push is made at {layers}{tried}. The model wrote a few texts at each strength, and a judge that "
            "never sees the direction scored them. That chose the range; the verdict is from other prompts. Your own "
            f"prompt may stay fluent over a wider or a narrower range than the shaded one.{mixed}"
        ),
    ]
