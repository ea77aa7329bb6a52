"""A concept's steering directions, and the edits that push along them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from lrh_core.data.dataset import OTHERS
from lrh_core.methods.directions import Direction
from lrh_core.methods.edits import Edit

POSITIONS = 21
"""Of a slider with two sides. Their texts are written as one batch."""
GRADIENT = "gradient"
GRADIENT_WITH_PRIOR = "gradient with a prior"
SELF_DISTILLED = "self-distillation"
_TILTED = "distillation"
"""No method makes it, but saved and exported directions name it. Like a gradient, it aims at a list of words."""
PREFERENCE = "preference"
_STEER_METHODS = {
    "difference of means": "means",
    GRADIENT_WITH_PRIOR: "gradient",
    SELF_DISTILLED: "trained",
    _TILTED: "trained",
    PREFERENCE: "trained",
}
"""From the algorithm that a direction records to the `steer_method` that asks for it, where the two differ."""
FREQUENCY_PENALTY = 4.0
"""Taken from a word's logit for each time that it has lately been written."""
_LEAST_DAMAGE = 0.1
"""In nats a token. Less is noise on so few texts, and would make any gain look large."""
Mode = Literal["add", "norm", "clamp"]
Span = Literal["new", "all", "prompt"]
_SPANS: dict[Span, tuple[int, Literal["prompt end"] | None]] = {
    "new": (-1, None),
    "all": (1, None),
    "prompt": (1, "prompt end"),
}
"""Each one's `start` and `stop`, as an `Edit` takes them."""


@dataclass(frozen=True)
class LayerTrial:
    layers: tuple[int, ...]
    gain: float
    """How much likelier a push makes texts from the end it aims at than texts from the other, in nats a token."""
    damage: float
    """How much less likely it makes all of them."""

    @property
    def merit(self) -> float:
        """Gain at equal damage: the one grows with strength, the other with its square."""
        return self.gain / max(self.damage, _LEAST_DAMAGE) ** 0.5


@dataclass(frozen=True)
class Intervention:
    """How a push is made, and to which tokens."""

    mode: Mode = "add"
    tokens: Span = "new"


@dataclass(frozen=True, eq=False)
class Steering:
    """A concept's directions at one or more layers, which share a strength equally."""

    directions: tuple[Direction, ...]
    limit: float = 1.0
    """The strength at each end of the slider."""
    trials: tuple[LayerTrial, ...] = ()
    """The choices of layers that were tried."""
    intervention: Intervention = Intervention()
    associates: tuple[str, ...] = ()
    """For typed words, what the model links with the high end."""
    rivals: tuple[tuple[str, float], ...] = ()
    """If it was picked by measuring: each method that was tried, with its shift."""

    @property
    def steer_method(self) -> str:
        return _STEER_METHODS.get(self.directions[0].method, self.directions[0].method)

    @property
    def frequency_penalty(self) -> float:
        """A push towards words makes the model repeat them. Its controls are written with the same penalty."""
        return FREQUENCY_PENALTY if self.directions[0].method in (GRADIENT, _TILTED) else 0.0

    @property
    def layers(self) -> tuple[int, ...]:
        return tuple(direction.layer for direction in self.directions)

    @property
    def middle(self) -> Direction:
        """The direction at the middle one of its layers."""
        return self.directions[len(self.directions) // 2]

    @property
    def ends(self) -> tuple[str, str]:
        return self.directions[0].ends

    @property
    def one_ended(self) -> bool:
        """Whether its low end is merely anything else. That is no opposite, and a push towards it gives junk."""
        return self.ends[0] == OTHERS

    @property
    def strengths(self) -> tuple[float, ...]:
        """The slider's positions."""
        half = POSITIONS // 2
        steps = range(0 if self.one_ended else -half, half + 1)
        return tuple(round(self.limit * step / half, 6) for step in steps)

    def position(self, strength: float) -> int:
        """The slider's nearest position."""
        return int(np.argmin(abs(np.array(self.strengths) - strength)))

    def edits(self, strength: float) -> tuple[Edit, ...]:
        """Pushes add up from layer to layer, so they share the strength. A clamp does not, so each gets it whole."""
        mode = self.intervention.mode
        start, stop = _SPANS[self.intervention.tokens]
        share = strength / len(self.directions)
        edits = (
            direction.clamp(strength) if mode == "clamp" else direction.edit(share) for direction in self.directions
        )
        return tuple(replace(edit, start=start, stop=stop, keeps_norm=mode == "norm") for edit in edits)

    def randomised(self, seed: int) -> "Steering":
        directions = (replace(direction.randomised(seed), method=direction.method) for direction in self.directions)
        return replace(self, directions=tuple(directions))
