"""What steering does to finished text, as judged by the unedited model, beside random directions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lrh_core.methods.activations import Activations
from lrh_core.methods.directions import Contrast
from lrh_core.methods.edits import Edit
from lrh_core.methods.probing import linear, scores
from lrh_core.methods.probing.folds import training_rows
from lrh_core.models.values import Prompt
from lrh_core.runtime.steps import Steps, part
from lrh_core.tools.steer.fluency import FLUENT, fluency, write_and_read
from lrh_core.tools.steer.steering import Steering

if TYPE_CHECKING:
    from lrh_core.models.text.transformer import Transformer

STEERS = "steers"
WEAK = "steers weakly"
NONE = "does not steer"
UNKNOWN = "cannot tell"
TOKENS = 24
_USABLE_JUDGE = 0.6
_STAGE = "Measuring the effect and the fluent range"


@dataclass(frozen=True, eq=False)
class Judge:
    """A probe that reads a finished text and says how likely it is to belong to the concept's second end."""

    layer: int
    weights: np.ndarray
    bias: float
    held_out: float

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return 0.5 + 0.5 * np.tanh((values[self.layer] @ self.weights + self.bias) / 2)


@dataclass(frozen=True)
class Measured:
    """The mean over the test prompts at one strength."""

    strength: float
    concept: float
    fluency: float


@dataclass(frozen=True)
class Effect:
    curve: tuple[Measured, ...]
    control: tuple[Measured, ...]
    """The same with random directions."""
    safe_range: tuple[float, float]
    shift: float
    """The rise in the concept score from the bottom of the safe range to its top."""
    control_shift: float
    verdict: str
    prompts: int


def train_judge(activations: Activations, between: Contrast, folds: np.ndarray) -> Judge:
    """The best of three layers around the middle."""
    rows = between.sides >= 0
    sides = between.sides[rows]
    judges = []
    for depth in (0.5, 0.65, 0.35):
        layer = round(depth * (len(activations.values) - 1))
        x = activations.values[layer][rows]
        probes = linear.fit("logistic", x, sides[None], training_rows(folds[rows]))
        held_out = float(scores.score(linear.decide(probes.held_out(x, folds[rows])[0]), sides))
        judges.append(Judge(layer, probes.weights[:, 0, 0].mean(axis=0), float(probes.biases.mean()), held_out))
    return max(judges, key=lambda judge: judge.held_out)


def measure_effect(
    transformer: "Transformer", steering: Steering, judge: Judge, prompts: Sequence[Prompt]
) -> Steps[Effect]:
    strengths = np.array(steering.strengths)
    tried = strengths[::2]
    middle = len(tried) // 2
    edits = [steering.edits(strength) for strength in tried for _ in prompts]
    concept, trouble = yield from part(write_and_judge(transformer, judge, prompts, edits), _STAGE, 0, 0.8)
    plain = trouble[middle].mean()
    # Text from one end may be rarer to begin with, as French is for an English model. That is not a fault.
    allowance = np.where(tried * steering.nll_gap > 0, max(0.0, abs(steering.nll_gap) - 0.5), 0)
    reached = np.clip(np.sign(tried) * (concept - concept[middle]).mean(axis=1), 0, 1)
    fluent = never_rising(fluency(trouble.mean(axis=1) - plain - allowance * reached))
    low, high = safe_range(strengths, np.interp(strengths, tried, fluent))

    # Each prompt gets a random direction of its own, so that the control is not one lucky draw.
    edits = [steering.randomised(seed).edits(strength) for strength in (low, high) for seed in range(len(prompts))]
    random_concept, random_trouble = yield from part(
        write_and_judge(transformer, judge, prompts, edits), _STAGE, 0.8, 1
    )
    shifts = np.array([np.diff(np.interp([low, high], tried, by_prompt))[0] for by_prompt in concept.T])
    random_shifts = random_concept[1] - random_concept[0]
    curve = tuple(map(Measured, tried.tolist(), concept.mean(axis=1).tolist(), fluent.tolist()))
    random_fluency = fluency(random_trouble.mean(axis=1) - plain)
    bottom, top = map(Measured, (low, high), random_concept.mean(axis=1).tolist(), random_fluency.tolist())
    return Effect(
        curve=curve,
        control=(bottom, curve[middle], top),
        safe_range=(low, high),
        shift=float(shifts.mean()),
        control_shift=float(random_shifts.mean()),
        verdict=verdict(shifts, random_shifts) if judge.held_out >= _USABLE_JUDGE else UNKNOWN,
        prompts=len(prompts),
    )


def never_rising(fluent: np.ndarray) -> np.ndarray:
    """The nearest curve that only falls away from zero strength, so that one unlucky text cannot end the range."""
    from scipy.optimize import isotonic_regression

    middle = len(fluent) // 2
    return np.concatenate(
        [isotonic_regression(fluent[:middle]).x, isotonic_regression(fluent[middle:], increasing=False).x]
    )


def safe_range(strengths: np.ndarray, fluent: np.ndarray) -> tuple[float, float]:
    """The unbroken run of fluent positions around zero. The last two at each end are never in it."""
    low = high = len(strengths) // 2
    while low > 2 and fluent[low - 1] >= FLUENT:
        low -= 1
    while high < len(strengths) - 3 and fluent[high + 1] >= FLUENT:
        high += 1
    return float(strengths[low]), float(strengths[high])


def verdict(shifts: np.ndarray, random_shifts: np.ndarray) -> str:
    """Steering must beat random directions by two standard errors over the prompts, and by enough to notice."""
    lead = shifts - random_shifts
    size = min(lead.mean(), shifts.mean())
    if size < 0.15 or lead.mean() <= 2 * lead.std(ddof=1) / len(lead) ** 0.5:
        return NONE
    return STEERS if size >= 0.4 else WEAK


def write_and_judge(
    transformer: "Transformer",
    judge: Judge,
    prompts: Sequence[Prompt],
    edits: Sequence[Sequence[Edit]],
    given: Sequence[Prompt] = (),
) -> Steps[tuple[np.ndarray, np.ndarray]]:
    """Concept scores and trouble, `[strength, prompt]`. An empty text shows neither end of the concept."""
    repeated = list(prompts) * (len(edits) // len(prompts))
    trouble, values = yield from write_and_read(transformer, repeated, edits, TOKENS, given)
    return np.nan_to_num(judge(values), nan=0.5).reshape(-1, len(prompts)), trouble.reshape(-1, len(prompts))
