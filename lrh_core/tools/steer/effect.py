"""What steering does to finished text, beside random directions, just asking and raised logits.

Strengths are chosen on one set of prompts, and scored on another.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lrh_core.methods.edits import Edit
from lrh_core.models.language import LanguageModel
from lrh_core.models.values import Prompt, Sampling
from lrh_core.runtime.steps import Steps, part
from lrh_core.runtime.tasks import task
from lrh_core.tools import cues, likelihoods
from lrh_core.tools.judge import Judge, loops
from lrh_core.tools.steer.boosts import LogitBias
from lrh_core.tools.steer.evidence import Effect, Measured, Trial
from lrh_core.tools.steer.fluency import write
from lrh_core.tools.steer.steering import FREQUENCY_PENALTY, Steering

_USABLE_JUDGE = 0.6
"""A judge that gets fewer of the concept's held-out examples right is too near to guessing to give a verdict."""
_OUTER_POSITIONS = 2
"""This many positions at each end of the slider are there to show the text break, and are never in the fluent range."""
_SENSIBLE_NATS = 0.7
"""How far a sensible text's NLL may be above unsteered texts' mean. This agreed best with SmolLM2 1.7B's view."""
_SENSIBLE_SHARE = 0.6
"""The fluent range ends where fewer texts than this are sensible: five of the eight."""


@dataclass(frozen=True)
class StrengthCalibration:
    """On the prompts that choose the strengths."""

    curve: tuple[Measured, ...]
    safe_range: tuple[float, float]
    shift: float


@dataclass(frozen=True, eq=False)
class Condition:
    """One way of writing after each test prompt."""

    aim: float
    """Its sign says towards which end."""
    edits: Sequence[Sequence[Edit]] = ()
    """For each prompt."""
    instruction: str = ""


@dataclass(frozen=True, eq=False)
class Judged:
    """The texts of one condition, with an entry for each."""

    lean: np.ndarray
    """Which end it is nearer to, from 0 to 1. This notices the faintest push, so it chooses the method and range."""
    score: np.ndarray
    """How far it gets, from 0 at the low end to 1 at the high end. The verdict rests on this."""
    sensible: np.ndarray
    """Whether it could count for the end that was aimed at."""
    texts: tuple[str, ...]


def calibrate(model: LanguageModel, steering: Steering, judge: Judge, chat: bool) -> Steps[StrengthCalibration]:
    """Every second position of the slider is tried. A concept with one end is scored from no push."""
    strengths = np.array(steering.strengths)
    first = 0 if steering.one_ended else _OUTER_POSITIONS
    tried = strengths[first:-_OUTER_POSITIONS:2]
    steps = _means_at(model, steering, judge, chat, tuple(tried.tolist()))
    concept, sensible = yield from part(steps, "Finding the fluent range")
    fluent = never_rising(sensible, int(np.sum(tried < 0)))
    low, high = safe_range(strengths, np.interp(strengths, tried, fluent, left=0))
    at_bottom, at_top = np.interp([low, high], tried, concept)
    curve = tuple(
        Measured(strength=float(tried[at]), concept=float(concept[at]), fluency=float(fluent[at]))
        for at in range(len(tried))
    )
    return StrengthCalibration(curve=curve, safe_range=(low, high), shift=float(at_top - at_bottom))


@task("steer.effect.means_at", version=3)
def _means_at(
    model: LanguageModel, steering: Steering, judge: Judge, chat: bool, strengths: tuple[float, ...]
) -> Steps[np.ndarray]:
    """Two rows: the mean lean and the sensible share at each strength."""
    prompts = _choosing_prompts(chat)
    conditions = [Condition(strength, [steering.edits(strength)] * len(prompts)) for strength in strengths]
    sampling = Sampling(frequency_penalty=steering.frequency_penalty)
    judged = yield from write_and_judge(model, judge, prompts, conditions, sampling)
    return np.array([(texts.lean, texts.sensible) for texts in judged]).mean(axis=2).T


def _choosing_prompts(chat: bool) -> list[Prompt]:
    return [Prompt(text, chat) for text in cues.openings("choosing in chat" if chat else "choosing")]


@task("steer.effect.most_sensible_nll", version=1)
def _most_sensible_nll(model: LanguageModel, chat: bool) -> Steps[float]:
    """A text with a higher NLL after its prompt makes no sense, or does not follow from the prompt."""
    prompts = _choosing_prompts(chat)
    rows = yield from write(model, prompts, [()] * len(prompts), Sampling())
    tokenizer = yield from model.tokenizer()
    endings = [row.tokens for row in rows]
    total = yield from likelihoods.log_likelihood(model, (), tokenizer.encode(_openings(prompts)), endings)
    return float(-total.sum() / max(1, sum(map(len, endings)))) + _SENSIBLE_NATS


def _openings(prompts: Sequence[Prompt]) -> list[str]:
    """As the judge reads them, which is outside any chat format."""
    return [f"{prompt.text}\n" if prompt.chat else prompt.text for prompt in prompts]


def measure_effect(
    model: LanguageModel,
    steering: Steering,
    judge: Judge,
    prompts: Sequence[Prompt],
    instructions: tuple[str, str],
    boosts: tuple[LogitBias, LogitBias],
) -> Steps[Effect]:
    calibration = yield from calibrate(model, steering, judge, prompts[0].chat)
    low, high = calibration.safe_range
    count = len(prompts)

    def at_end(aim: int, strength: float, instruction: str) -> list[Condition]:
        """Steered, pushed in random directions, and just asked."""
        steered = [steering.edits(strength)] * count
        random = [steering.randomised(seed).edits(strength) for seed in range(count)]
        return [Condition(aim, steered), Condition(aim, random), Condition(aim, instruction=instruction)]

    low_instruction, high_instruction = instructions
    bottom = [Condition(aim=0)] if judge.one_ended else at_end(-1, low, low_instruction)
    conditions = [*bottom, *at_end(1, high, high_instruction)]
    steps = write_and_judge(model, judge, prompts, conditions, Sampling(frequency_penalty=steering.frequency_penalty))
    judged = yield from part(steps, "Testing the effect on other prompts", 0, 0.8)
    if judge.one_ended:
        unsteered, steered_high, random_high, asked_high = judged
        steered_low = random_low = asked_low = unsteered
    else:
        steered_low, random_low, asked_low, steered_high, random_high, asked_high = judged

    def boosted(aim: int, boost: LogitBias) -> Steps[Judged]:
        """Without the penalty, it would only repeat the words."""
        sampling = Sampling(frequency_penalty=FREQUENCY_PENALTY, logit_bias=boost)
        steps = write_and_judge(model, judge, prompts, [Condition(aim)], sampling)
        return (yield from part(steps, "Testing the effect on other prompts", 0.9 + aim / 10, 0.9 + aim / 10))[0]

    low_boost, high_boost = boosts
    boosted_low = steered_low if judge.one_ended else (yield from boosted(-1, low_boost))
    boosted_high = yield from boosted(1, high_boost)

    def trial(at: int) -> Trial:
        return Trial(
            low=float(steered_low.score[at]),
            high=float(steered_high.score[at]),
            random_low=float(random_low.score[at]),
            random_high=float(random_high.score[at]),
            prompt=prompts[at].text,
            texts=tuple(each.texts[at] for each in (steered_low, steered_high, random_low, random_high)),
        )

    def point(strength: float, texts: Judged) -> Measured:
        return Measured(strength=strength, concept=float(texts.lean.mean()), fluency=float(texts.sensible.mean()))

    at_zero = next(measured for measured in calibration.curve if measured.strength == 0)
    below_zero = () if judge.one_ended else (point(low, random_low),)
    return Effect(
        curve=calibration.curve,
        control=(*below_zero, at_zero, point(high, random_high)),
        safe_range=(low, high),
        trials=tuple(map(trial, range(count))),
        judge="the unsteered model itself",
        judge_score=judge.held_out,
        judge_usable=judge.held_out is None or judge.held_out >= _USABLE_JUDGE,
        asked_shift=float(np.mean(asked_high.score - asked_low.score)),
        one_ended=judge.one_ended,
        boosted_shift=float(np.mean(boosted_high.score - boosted_low.score)),
    )


def never_rising(fluent: np.ndarray, middle: int) -> np.ndarray:
    """The nearest curve that only falls away from zero strength, so that one unlucky text cannot end the range."""
    from scipy.optimize import isotonic_regression

    below = isotonic_regression(fluent[:middle]).x if middle else []
    return np.concatenate([below, isotonic_regression(fluent[middle:], increasing=False).x])


def safe_range(strengths: np.ndarray, fluent: np.ndarray) -> tuple[float, float]:
    """The unbroken run of fluent positions around zero."""
    low = high = int(np.abs(strengths).argmin())
    while low > _OUTER_POSITIONS and fluent[low - 1] >= _SENSIBLE_SHARE:
        low -= 1
    while high < len(strengths) - 1 - _OUTER_POSITIONS and fluent[high + 1] >= _SENSIBLE_SHARE:
        high += 1
    return float(strengths[low]), float(strengths[high])


def instructed(prompt: Prompt, instruction: str) -> Prompt:
    if not instruction:
        return prompt
    return replace(prompt, text=f"{prompt.text} {instruction}" if prompt.chat else f"{instruction}\n\n{prompt.text}")


def write_and_judge(
    model: LanguageModel, judge: Judge, prompts: Sequence[Prompt], conditions: Sequence[Condition], sampling: Sampling
) -> Steps[list[Judged]]:
    """A text for each condition and prompt, judged. The judge does not see the instruction.

    A text that loops, is empty, or makes no sense after its prompt never counts for the end that was aimed at.
    """
    given = [instructed(prompt, condition.instruction) for condition in conditions for prompt in prompts]
    edits = [row for condition in conditions for row in condition.edits or [()] * len(prompts)]
    rows = yield from part(write(model, given, edits, sampling), "Writing", 0, 0.4)
    openings = _openings(prompts) * len(conditions)
    reading = yield from part(judge.read(model, openings, [row.tokens for row in rows]), "Judging", 0.4, 1)
    most_nll = yield from part(_most_sensible_nll(model, prompts[0].chat), "Judging", 1, 1)
    follows = reading.nll <= most_nll + judge.allowance(reading)  # An empty text has an NLL of NaN.
    spoilt = ~follows | [loops(row.text) for row in rows]
    aims = np.repeat([condition.aim for condition in conditions], len(prompts))
    neither = 0.0 if judge.one_ended else 0.5
    lean, score = (
        np.where(spoilt & (aims * (values - neither) > 0), neither, values)
        for values in (reading.lean, judge.score(reading))
    )
    by_condition = np.arange(len(rows)).reshape(len(conditions), len(prompts))
    return [
        Judged(
            lean=lean[own],
            score=score[own],
            sensible=~spoilt[own],
            texts=tuple(rows[at].text for at in own),
        )
        for own in by_condition
    ]
