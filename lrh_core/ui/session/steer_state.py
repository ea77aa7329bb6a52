"""What the Steer page keeps for a visitor, beside their choices."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lrh_core.export.baked_model import Baked
from lrh_core.tools.steer.named_direction import NamedDirection


@dataclass
class SteerWork:
    """The part that survives a reload."""

    imported_directions: dict[str, NamedDirection] = field(default_factory=dict)


class Position(NamedTuple):
    """Where the stage's two sliders stand, as a link keeps it. None leaves it as the stage opens."""

    strength: float | None = None
    layer: int | None = None


@dataclass(frozen=True)
class StageView:
    """What the visitor has chosen inside the stage, beside its strength. None leaves it as the stage opens."""

    layer: int | None = None
    random: bool | None = None
    noise: int = 0
    """How often they have pressed *Another picture*."""


@dataclass
class SteerState:
    """The part that lasts as long as the connection."""

    subject: object = None
    """The model, examples, class and layers that were steered last."""
    openings: int = 0
    """How often the page has placed the slider's handle. A drag from before the last time no longer holds."""
    home_strength: float | None = None
    """Where the visitor has dragged Home's slider, for its downloads."""
    view: StageView = StageView()
    """Of the stage that is on screen, for its downloads."""
    bake_folders: dict[object, str] = field(default_factory=dict)
    """Where each model, direction and strength that the visitor asked to bake goes."""
    baked: dict[str, Baked] = field(default_factory=dict)
    """The copies that are finished, by their folders."""
    website: tuple[str, Position] | None = None
    """The key of the website that the visitor asked to build, and the stage's position then."""
