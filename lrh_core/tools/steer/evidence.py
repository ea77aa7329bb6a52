"""What was measured of steering, for texts and pictures alike, and the verdict that follows from it."""

from dataclasses import dataclass

import numpy as np

from lrh_core.methods.paired_range import paired_range

STEERS = "steers"
WEAK = "steers weakly"
NONE = "does not steer"
UNKNOWN = "cannot tell"
LEAST_SHIFT = 0.15
"""A smaller rise in the concept score does not count, however even it is."""
CLEAR_SHIFT = 0.25
"""A concept steers if its shift's whole range is above this, which 10 texts in 16 reach by changing ends. To say that
it does not steer, the whole range must be below."""


@dataclass(frozen=True)
class Measured:
    """The mean over some prompts at one strength."""

    strength: float
    concept: float
    """About the share that the judge puts nearer to the high end."""
    fluency: float
    """For texts, the share that make sense."""


@dataclass(frozen=True)
class Trial:
    """The judge's scores, from 0 to 1, for one test prompt or noise at the two ends of the shift."""

    low: float
    high: float
    random_low: float
    random_high: float
    """Each trial has a random direction of its own, so that the control is not one lucky draw."""
    prompt: str = ""
    texts: tuple[str, ...] = ()
    """What was written after the prompt, in the order of the four scores."""


@dataclass(frozen=True)
class Effect:
    curve: tuple[Measured, ...]
    """What chose the range. All else is from the trials."""
    control: tuple[Measured, ...]
    """With random directions."""
    safe_range: tuple[float, float]
    trials: tuple[Trial, ...]
    judge: str
    """Its name, as the end of "The judge is …"."""
    judge_score: float | None
    """Its accuracy on examples that it was not shown, where there are any."""
    judge_usable: bool
    """Whether that is enough for a verdict."""
    tested_on: str = "prompts"
    """What the trials are, as the end of "On 16 test …"."""
    asked_shift: float | None = None
    """The shift with no steering, when the prompt asks for each end."""
    one_ended: bool = False
    boosted_shift: float | None = None
    """The shift with no direction, when the logits of each end's words are raised."""

    @property
    def unsteered(self) -> Measured:
        return next(point for point in self.curve if point.strength == 0)

    @property
    def shift_strengths(self) -> tuple[float, float]:
        """The shift runs from the bottom of the safe range to its top; with one end, from zero."""
        low, high = self.safe_range
        return 0.0 if self.one_ended else low, high

    @property
    def shift_scores(self) -> tuple[float, float]:
        """The judge's mean score at those two strengths."""
        low, high = np.mean([(trial.low, trial.high) for trial in self.trials], axis=0)
        return float(low), float(high)

    @property
    def shift(self) -> float:
        return float(self._shifts.mean())

    @property
    def shift_range(self) -> tuple[float, float]:
        """Its 95% range."""
        return paired_range(self._shifts)

    @property
    def control_shift(self) -> float:
        return float(self._random_shifts.mean())

    @property
    def verdict(self) -> str:
        return verdict(self._shifts, self._random_shifts) if self.judge_usable else UNKNOWN

    @property
    def _shifts(self) -> np.ndarray:
        return np.array([trial.high - trial.low for trial in self.trials])

    @property
    def _random_shifts(self) -> np.ndarray:
        return np.array([trial.random_high - trial.random_low for trial in self.trials])


def verdict(shifts: np.ndarray, random_shifts: np.ndarray) -> str:
    """From the 95% ranges of the shift and of its lead over random directions. Each array has one entry a trial."""
    low, high = paired_range(shifts)
    least_lead, _ = paired_range(shifts - random_shifts, bound=2.0)
    if low > 0 and least_lead > 0 and shifts.mean() >= LEAST_SHIFT:
        return STEERS if low >= CLEAR_SHIFT else WEAK
    return NONE if high < CLEAR_SHIFT else UNKNOWN
