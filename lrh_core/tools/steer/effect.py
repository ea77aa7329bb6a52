"""What steering does to finished text, beside random directions and just asking.

Strengths are chosen on one set of prompts, and scored on another.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lrh_core.methods.edits import Edit
from lrh_core.models.language import LanguageModel
from lrh_core.models.values import Prompt, Sampling
from lrh_core.runtime.steps import Steps, part, showing
from lrh_core.runtime.tasks import task
from lrh_core.tools import cues
from lrh_core.tools.judge import Judge, loops, score
from lrh_core.tools.steer.fluency import FLUENT, LOOP_NATS, fluency, trouble_of, write
from lrh_core.tools.steer.steering import Steering

STEERS = "steers"
WEAK = "steers weakly"
NONE = "does not steer"
UNKNOWN = "cannot tell"
_USABLE_JUDGE = 0.6


@dataclass(frozen=True)
class Measured:
    """The mean over some prompts at one strength."""

    strength: float
    concept: float
    fluency: float


@dataclass(frozen=True)
class Calibration:
    """On the prompts that choose the strengths."""

    curve: tuple[Measured, ...]
    safe_range: tuple[float, float]
    shift: float
    trouble: float
    """That of unsteered text."""


@dataclass(frozen=True)
class Effect:
    curve: tuple[Measured, ...]
    """On the prompts that chose the range. All else is on the test prompts."""
    control: tuple[Measured, ...]
    """With random directions."""
    safe_range: tuple[float, float]
    shift: float
    """The rise in the concept score from the bottom of the safe range to its top; with one end, from zero."""
    control_shift: float
    asked_shift: float
    verdict: str
    prompts: int
    one_ended: bool


@dataclass(frozen=True, eq=False)
class Condition:
    """One way of writing after each test prompt."""

    aim: float
    """Its sign says towards which end."""
    edits: Sequence[Sequence[Edit]] = ()
    """For each prompt."""
    instruction: str = ""


def calibrate(
    model: LanguageModel, steering: Steering, judge: Judge, chat: bool, whole: bool = False
) -> Steps[Calibration]:
    """A concept with one end is scored on pushes towards it, so those away from it are tried only for the `whole`."""
    strengths = np.array(steering.strengths)
    # The slider's ends are known to wreck the text, and are never in the range.
    tried = strengths[2:-2:2]
    stretches = [tried[tried < 0]] * whole + [tried[tried >= 0]] if judge.one_ended else [tried]
    means = []
    for stretch in stretches:
        steps = _means_at(model, steering, judge, chat, tuple(stretch.tolist()))
        means.append((yield from part(steps, "Finding the fluent range")))
    concept, trouble = np.concatenate(means, axis=1)
    tried = np.concatenate(stretches)
    middle = int(np.sum(tried < 0))
    # Text from one end may be rarer to begin with, as French is for an English model. That is not a fault.
    allowance = np.where(tried * steering.nll_gap > 0, max(0.0, abs(steering.nll_gap) - 0.5), 0)
    reached = np.clip(np.sign(tried) * (concept - concept[middle]), 0, 1)
    fluent = never_rising(fluency(trouble - trouble[middle] - allowance * reached), middle)
    low, high = safe_range(strengths, np.interp(strengths, tried, fluent, left=0))
    bottom, top = np.interp([0 if judge.one_ended else low, high], tried, concept)
    curve = tuple(map(Measured, tried.tolist(), concept.tolist(), fluent.tolist()))
    return Calibration(curve, (low, high), float(top - bottom), float(trouble[middle]))


@task
def _means_at(
    model: LanguageModel, steering: Steering, judge: Judge, chat: bool, strengths: tuple[float, ...]
) -> Steps[np.ndarray]:
    """The concept score and the trouble at each strength, on the choosing prompts."""
    prompts = [Prompt(text, chat) for text in cues.openings("choosing in chat" if chat else "choosing")]
    conditions = [Condition(strength, [steering.edits(strength)] * len(prompts)) for strength in strengths]
    sampling = Sampling(frequency_penalty=steering.frequency_penalty)
    return np.mean((yield from write_and_judge(model, judge, prompts, conditions, sampling)), axis=2)


def measure_effect(
    model: LanguageModel, steering: Steering, judge: Judge, prompts: Sequence[Prompt], instructions: tuple[str, str]
) -> Steps[Effect]:
    """With one end, the verdict comes as a partial result, before the bottom of the range is known."""
    calibration = yield from calibrate(model, steering, judge, prompts[0].chat)
    low, high = calibration.safe_range
    count = len(prompts)

    def at_end(aim: int, strength: float, instruction: str) -> list[Condition]:
        # Each prompt gets a random direction of its own, so that the control is not one lucky draw.
        random = [steering.randomised(seed).edits(strength) for seed in range(count)]
        steered = [steering.edits(strength)] * count
        return [Condition(aim, steered), Condition(aim, random), Condition(aim, instruction=instruction)]

    bottom = [Condition(0)] if judge.one_ended else at_end(-1, low, instructions[0])
    conditions = [*bottom, *at_end(1, high, instructions[1])]
    steps = score_conditions(model, judge, prompts, conditions, steering.frequency_penalty)
    concept, trouble = yield from part(steps, "Testing the effect on other prompts")
    shifts, random_shifts, asked_shifts = concept[-3:] - concept[:-3]
    fluent = fluency(trouble.mean(axis=1) - calibration.trouble)
    control = [
        Measured(strength, float(concept[row].mean()), float(fluent[row]))
        for strength, row in ([] if judge.one_ended else [(low, 1)]) + [(high, -2)]
    ]
    control.insert(-1, next(point for point in calibration.curve if point.strength == 0))
    usable = judge.held_out is None or judge.held_out >= _USABLE_JUDGE
    effect = Effect(
        curve=calibration.curve,
        control=tuple(control),
        safe_range=(low, high),
        shift=float(shifts.mean()),
        control_shift=float(random_shifts.mean()),
        asked_shift=float(asked_shifts.mean()),
        verdict=verdict(shifts, random_shifts, 0.5 if judge.one_ended else 0.4) if usable else UNKNOWN,
        prompts=count,
        one_ended=judge.one_ended,
    )
    if not judge.one_ended:
        return effect
    whole = yield from showing(effect, calibrate(model, steering, judge, prompts[0].chat, whole=True))
    return replace(effect, curve=whole.curve, safe_range=whole.safe_range)


def never_rising(fluent: np.ndarray, middle: int) -> np.ndarray:
    """The nearest curve that only falls away from zero strength, so that one unlucky text cannot end the range."""
    from scipy.optimize import isotonic_regression

    below = isotonic_regression(fluent[:middle]).x if middle else []
    return np.concatenate([below, isotonic_regression(fluent[middle:], increasing=False).x])


def safe_range(strengths: np.ndarray, fluent: np.ndarray) -> tuple[float, float]:
    """The unbroken run of fluent positions around zero. The last two at each end are never in it."""
    low = high = len(strengths) // 2
    while low > 2 and fluent[low - 1] >= FLUENT:
        low -= 1
    while high < len(strengths) - 3 and fluent[high + 1] >= FLUENT:
        high += 1
    return float(strengths[low]), float(strengths[high])


def verdict(shifts: np.ndarray, random_shifts: np.ndarray, enough: float = 0.4) -> str:
    """Steering must beat random directions by two standard errors over the prompts, and by enough to notice."""
    lead = shifts - random_shifts
    size = min(lead.mean(), shifts.mean())
    if size < 0.15 or lead.mean() <= 2 * lead.std(ddof=1) / len(lead) ** 0.5:
        return NONE
    return STEERS if size >= enough else WEAK


def instructed(prompt: Prompt, instruction: str) -> Prompt:
    if not instruction:
        return prompt
    return replace(prompt, text=f"{prompt.text} {instruction}" if prompt.chat else f"{instruction}\n\n{prompt.text}")


def score_conditions(
    model: LanguageModel, judge: Judge, prompts: Sequence[Prompt], conditions: Sequence[Condition], penalty: float
) -> Steps[np.ndarray]:
    """As `write_and_judge`. With two ends the scores are noisier, so each prompt gets two texts."""
    seeds = 1 if judge.one_ended else 2
    rounds = []
    for seed in range(seeds):
        steps = write_and_judge(model, judge, prompts, conditions, Sampling(seed=seed, frequency_penalty=penalty))
        rounds.append((yield from part(steps, "Testing", seed / seeds, (seed + 1) / seeds)))
    return np.concatenate(rounds, axis=2)


def write_and_judge(
    model: LanguageModel, judge: Judge, prompts: Sequence[Prompt], conditions: Sequence[Condition], sampling: Sampling
) -> Steps[tuple[np.ndarray, np.ndarray]]:
    """Concept scores and trouble, `[condition, prompt]`. The judge does not see the instruction.

    A text that loops or is empty never counts for the end that was aimed at.
    """
    transformer = yield from model.load()
    given = [instructed(prompt, condition.instruction) for condition in conditions for prompt in prompts]
    edits = [row for condition in conditions for row in condition.edits or [()] * len(prompts)]
    rows = yield from part(write(transformer, given, edits, sampling), "Writing", 0, 0.4)
    openings = [prompt.text + "\n" * prompt.chat for prompt in prompts] * len(conditions)
    odds, surprise = yield from part(judge.read(transformer, openings, [row.tokens for row in rows]), "Judging", 0.4, 1)
    looping = np.array([loops(row.text) for row in rows])
    spoilt = looping | np.isnan(surprise)
    aims = np.repeat([condition.aim for condition in conditions], len(prompts))
    concept = score(odds)
    neither = 0.0 if judge.one_ended else 0.5
    concept = np.where(spoilt & (aims * (concept - neither) > 0), neither, concept)
    trouble = trouble_of(surprise, rows) + LOOP_NATS * looping
    return concept.reshape(-1, len(prompts)), trouble.reshape(-1, len(prompts))
