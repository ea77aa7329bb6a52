"""Steering's result for Python and the terminal."""

from dataclasses import dataclass
from itertools import zip_longest

from lrh_core.data.dataset import Dataset
from lrh_core.tools.steer.evidence import UNKNOWN
from lrh_core.tools.steer.options import Options
from lrh_core.tools.steer.request import Request
from lrh_core.tools.steer.run import Result, safe_range
from lrh_core.tools.steer.verdicts import steering_verdict
from lrh_core.tools.summary import Summary
from lrh_core.views import sentences


@dataclass(frozen=True)
class Run:
    prompt: str
    strength: float
    text: str
    fired: bool | None = None
    """With `when`: whether the prompt met the condition. If not, the text is unsteered."""


@dataclass(frozen=True)
class Steered(Summary):
    """The shifts are None for a direction that has no concept to be judged by."""

    layer: int
    """The middle one of `layers`."""
    layers: tuple[int, ...]
    ends: tuple[str, str]
    safe_range: tuple[float, float] | None
    verdict: str
    shift: float | None
    shift_low: float | None
    shift_high: float | None
    """The two ends of the shift's 95% range."""
    control_shift: float | None
    runs: tuple[Run, ...]
    steer_method: str
    """The one that was used, so never "auto"."""
    asked_shift: float | None
    reason: str
    """The figures behind the verdict, in words."""
    boosted_shift: float | None = None
    """The shift with no direction, when the logits of the concept's words are raised."""


def summary(request: Request, result: Result) -> Steered:
    steering = result.steering
    assert steering
    effect = result.effect
    strengths = request.options.strengths or steering.strengths
    runs = []
    for prompt, rows, condition in zip_longest(
        request.prompts, (result.texts, *result.further_texts), result.conditions
    ):
        unsteered = condition.unsteered if condition else None
        fired = unsteered is None if condition else None
        for strength, row in zip(strengths, rows, strict=False):
            runs.append(Run(prompt.text, strength, row.text if unsteered is None else unsteered, fired))
    shift_low, shift_high = effect.shift_range if effect else (None, None)
    unjudged = "A judge needs examples or words, so read the texts yourself."
    return Steered(
        layer=steering.middle.layer,
        layers=steering.layers,
        ends=steering.ends,
        safe_range=safe_range(request, result),
        verdict=effect.verdict if effect else UNKNOWN,
        shift=effect.shift if effect else None,
        shift_low=shift_low,
        shift_high=shift_high,
        control_shift=effect.control_shift if effect else None,
        runs=tuple(runs),
        steer_method=steering.steer_method,
        asked_shift=effect.asked_shift if effect else None,
        boosted_shift=effect.boosted_shift if effect else None,
        reason=steering_verdict(effect, steering.ends)[1] if effect else unjudged,
    )


def printing(options: Options) -> list[str]:
    return [
        "print(result.verdict, result.safe_range)",
        "for run in result.runs:",
        "    print(run.strength, repr(run.text))",
    ]


def lines(steered: Steered, options: Options, data: Dataset) -> list[str]:
    low, high = steered.safe_range or (0.0, 0.0)
    said = [
        f"From {steered.ends[0]} (-) to {steered.ends[1]} (+) at {sentences.layer_list(steered.layers)}: "
        f"{steered.verdict}. Fluent from {low:+g} to {high:+g}, marked *.",
        f"Method: {steered.steer_method}. {steered.reason}",
    ]
    if options.random_direction:
        said.append("These texts are the control: they were steered in a random direction.")
    prompt = None
    for run in steered.runs:
        if run.prompt != prompt:
            prompt = run.prompt
            said += ["", prompt + {None: "", True: "  (the rule fired)", False: "  (the rule did not fire)"}[run.fired]]
        mark = "*" if low <= run.strength <= high else " "
        said.append(f"{run.strength:+6.2f}{mark} {run.text}")
    return said
