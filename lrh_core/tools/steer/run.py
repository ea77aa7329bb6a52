"""Steering, from what was asked to a result that grows: the direction, then its texts, then their measured effect."""

from dataclasses import dataclass, replace

from lrh_core.runtime.plans import Part, Plan
from lrh_core.runtime.steps import Steps, without_partial
from lrh_core.tools import cues
from lrh_core.tools.steer import prompt_baseline, rule, tasks, text_geometry
from lrh_core.tools.steer.named_direction import NamedDirection
from lrh_core.tools.steer.request import Request, Sweep
from lrh_core.tools.steer.stage import Measurements
from lrh_core.tools.steer.steer_methods import concept_steering, quick_method, steer_methods_for
from lrh_core.tools.steer.steering import Steering
from lrh_core.tools.steer.tasks import Texts
from lrh_core.views.sentences import short_name


@dataclass(frozen=True, eq=False)
class Result(Measurements):
    """A field is empty until its part is there, and stays so unless the request asks for it."""

    steering: Steering | None = None
    texts: Texts = ()
    """After the first prompt."""
    further_texts: tuple[Texts, ...] = ()
    """After each of the other prompts."""
    other_texts: Texts = ()
    """The control's; or if `texts` are the control's, the direction's."""
    answers: Texts = ()
    """What the unsteered model writes when it is asked for the low end, and for the high one."""
    asked_shift: float | None = None
    """As `Effect.asked_shift`, with the request's own instructions."""
    best: Steering | None = None
    """The direction that measures best, while the quick one stands in for it."""
    by_method: tuple["Result", ...] = ()
    conditions: tuple[rule.Condition, ...] = ()
    """With `when`, each prompt's."""


def run(request: Request) -> Plan[Result]:
    """The texts come before all else. What takes long to measure gives way to them, and the verdict goes first."""
    options = request.options
    setup = request.setup
    first, *further = request.sweeps
    parts = [
        Part("steering", tasks.direction, (setup,)),
        Part("texts", tasks.texts, (first,), after="steering"),
    ]
    if further:
        parts.append(Part("further_texts", tasks.texts_of_each, (further,), after="texts"))
    if request.when:
        parts.append(Part("conditions", rule.conditions, (request.sweeps, request.when), after="texts"))
    if options.with_control:
        parts.append(Part("other_texts", tasks.texts, (replace(first, random=not first.random),), after="texts"))
    if options.ask:
        asking = setup.model, first.prompt, request.instructions, first.sampling
        parts.append(Part("answers", prompt_baseline.answers, asking, after="steering"))
    if not request.can_be_judged:
        return Plan(Result(), parts)

    if options.with_geometry:
        parts += _geometry_parts(first, options.with_control)
    parts.append(Part("effect", tasks.effect, (setup, options.chat), after="steering", patient=True))
    if options.ask:
        testing = setup, request.instructions, options.chat
        parts.append(Part("asked_shift", prompt_baseline.asked_shift, testing, after="effect", patient=True))
    if options.quick:
        best = request.with_options(steer_method="auto").setup
        parts.append(Part("best", tasks.direction, (best,), after="effect", patient=True))
    if options.each_method and not request.direction:
        parts.append(Part("by_method", each_method, (without_extras(request),), after="effect", patient=True))
    return Plan(Result(), parts)


def _geometry_parts(sweep: Sweep, with_control: bool) -> list[Part]:
    """None of them holds up a first word. The cloud waits for no prompt, so it stays while new texts are written."""
    setup = sweep.setup
    parts = [
        Part("cloud", text_geometry.cloud, (setup, sweep.sampling.seed), after="steering", patient=True),
        Part("marks", text_geometry.marks, (sweep,), after="texts", patient=True),
        Part("probe", text_geometry.probe, (setup.study,), after="cloud", patient=True),
    ]
    if with_control:
        other = replace(sweep, random=not sweep.random)
        parts.append(Part("other_marks", text_geometry.marks, (other,), after="other_texts", patient=True))
    return parts


def quick_first(request: Request) -> Request:
    """For someone who is watching: the quick direction now, and the one that measures best later.

    Picking the best takes many times as long as finding the quick one. So unless it is known already, or
    `options.quick` says otherwise, the request that is returned steers by the quick method, and its result gains the
    `best` last of all. That request says exactly what is on screen, so its code and its report give the same texts.
    """
    options = request.options
    if request.direction or options.steer_method != "auto":
        return request.with_options(quick=None)
    quick = options.quick
    if quick is None:
        setup = request.setup
        quick = concept_steering(request.study, setup.towards, setup.layers, setup.steer_method).stored() is None
    return request.with_options(quick=quick, steer_method=quick_method(request.dataset) if quick else "auto")


def without_extras(request: Request) -> Request:
    """The same slider and verdict, without what the page computes beside them."""
    return request.with_options(quick=None, colour=False, ask=False, ask_low=None, ask_high=None, each_method=False)


def standalone(request: Request) -> Request:
    """For a report: the same slider and verdict, with the control's texts too, since it has no server to ask."""
    return without_extras(request).with_options(with_control=True, with_geometry=True)


def safe_range(request: Request, result: Result) -> tuple[float, float] | None:
    """The strengths at which the text stays fluent: as measured, or else as a saved direction recorded them."""
    if result.effect:
        return result.effect.safe_range
    return request.direction.safe_range if request.direction and request.is_plain_push else None


def handle(request: Request, result: Result) -> float:
    """Where the slider's handle stands, once the direction is known."""
    if request.options.strength is not None:
        return request.options.strength
    assert result.steering
    _, recorded_top = safe_range(request, result) or (0.0, 0.0)
    if recorded_top > 0 and not result.effect:
        return recorded_top
    neutral = request.prompt.text == cues.neutral_prompt(request.dataset)
    return tasks.opening_strength(result.steering, result.effect, neutral)


def named_direction(request: Request, result: Result) -> NamedDirection:
    """The slider's direction with its fluent range, as it is saved or exported."""
    if request.direction:
        return replace(request.direction, safe_range=safe_range(request, result))
    assert result.steering
    name = short_name(request.dataset)
    return NamedDirection(
        name=name,
        concept=name,
        revision=request.model.revision,
        steering=result.steering,
        safe_range=safe_range(request, result),
    )


def each_method(request: Request) -> Steps[tuple[Result, ...]]:
    results = []
    for steer_method in steer_methods_for(request.dataset):
        if steer_method != "auto":
            asked = request.with_options(steer_method=steer_method, random_direction=False, with_geometry=False)
            results.append((yield from without_partial(run(asked))))
    return tuple(results)
