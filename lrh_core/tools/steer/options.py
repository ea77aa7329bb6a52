"""What can be asked of Steer."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from lrh_core.models.values import Sampling
from lrh_core.tools.options import DISTINCT, ConceptAndClass, Flag, Layer, Link, Loaded, PageOnly, Seed, Towards
from lrh_core.tools.steer.steering import Mode, Span

SteerMethod = Literal["auto", "means", "gradient", "trained"]
MOST_MIXED = 2
"""Concepts besides the main one."""
MAX_STRENGTH = 100
MAX_PAGE_TOKENS = 128
MAX_PAGE_TEMPERATURE = 1.5
MAX_PAGE_SEED = 999_999
Strength = Annotated[float, Field(ge=-MAX_STRENGTH, le=MAX_STRENGTH)]


def _with_class(mixed: Any) -> Any:
    """The class may be left out."""
    if not isinstance(mixed, tuple | list) or len(mixed) not in (2, 3):
        raise ValueError("Give each concept as its data, its strength, and perhaps a class")
    return (*mixed, None) if len(mixed) == 2 else mixed


ConceptAtStrength = Annotated[tuple[str, Strength, str | None], BeforeValidator(_with_class)]


class SliderOptions(Towards, frozen=True):
    """What the sliders for texts and for pictures share."""

    strengths: Annotated[tuple[Strength, ...], Flag("--strength", metavar="S", many=True), Link(None)] = ()
    """The strengths to steer at. By default, the slider's."""
    random_direction: Annotated[bool, Link("random")] = False
    """The control: the same push, in a random direction."""
    seed: Annotated[Seed, Link("seed", within=Field(le=MAX_PAGE_SEED))] = 0
    """Another seed gives other texts or pictures."""
    strength: Annotated[Strength | None, PageOnly()] = None
    """Where the slider's handle stands. By default, pushed far enough to see."""
    stage_layer: Annotated[Layer | None, PageOnly()] = None
    """The layer whose cloud the stage shows. By default, one that is pushed."""
    with_control: Annotated[bool, PageOnly(), Link(None)] = False
    """Make both what the direction gives and what the control gives, for a page that has no server to ask."""
    with_geometry: Annotated[bool, PageOnly(), Link(None)] = False
    """Also measure what the stage draws: the cloud, the layers' scores and the two marks."""


class DirectionOptions(Towards, frozen=True):
    """How a concept's direction is found, which is all that exporting and baking need."""

    layer: Annotated[tuple[Layer, ...], DISTINCT, Link("layers")] = ()
    """The layers to steer. By default, those that measure best."""
    steer_method: SteerMethod = "auto"
    """How to find the direction. With auto, the method that measures best is used. Gradient is for typed words."""


class Options(SliderOptions, DirectionOptions, frozen=True):
    """Write text, or draw pictures, at each steering strength."""

    function = "steer"
    command = "steer"

    prompts: Annotated[str | tuple[str, ...] | None, Flag("--prompt", metavar="P", many=True), Link("prompt")] = None
    """What the model continues or answers. By default, the concept's first suggestion."""
    chat: Annotated[bool, Link(None)] = False
    """Answer the prompt, rather than continue it."""
    history: Annotated[tuple[str, ...], Flag(metavar="TURN", many=True), Link(None)] = ()
    """The chat before the prompt: a message, its answer, the next message, and so on."""
    tokens: Annotated[int | None, Field(ge=1), Link("tokens", within=Field(le=MAX_PAGE_TOKENS))] = None
    """How many tokens to write. By default, a text ends with a sentence."""
    temperature: Annotated[float, Field(ge=0, le=10), Link("temperature", within=Field(le=MAX_PAGE_TEMPERATURE))] = (
        Sampling.temperature
    )
    """0 always takes the likeliest token. Higher values take more chances."""
    greedy: Annotated[bool, Link(None)] = False
    """Always take the likeliest token, whatever the temperature."""
    mode: Mode = "add"
    """Add the direction; add it but keep each token's norm; or clamp the reading along it to the strength."""
    positions: Span = "new"
    """The tokens to steer: the new ones, all of them, or the prompt's."""
    mix: Annotated[tuple[ConceptAtStrength, ...], Field(max_length=MOST_MIXED), Loaded(), Flag(metavar="PART")] = ()
    """A further concept at a fixed strength, given as DATA, STRENGTH and perhaps CLASS."""
    direction: Annotated[str | None, Loaded(), Flag(metavar="FILE")] = None
    """Steer with an exported or saved direction, or with feature:NUMBER, in place of the concept's own."""
    when: Annotated[ConceptAndClass | None, Loaded(), Flag(metavar="PART", many=True), Link(None)] = None
    """Steer only the prompts that read high on this, given as DATA and perhaps CLASS."""

    quick: Annotated[bool | None, PageOnly()] = None
    """Whether the quick direction stands in for the one that measures best. `run.quick_first` decides that."""
    colour: Annotated[bool, PageOnly()] = False
    """Colour each token by how the unsteered model reads it."""
    ask: Annotated[bool, PageOnly()] = False
    """Also show what the unsteered model writes when the prompt asks for each end."""
    ask_low: Annotated[str | None, PageOnly()] = None
    """The instruction that asks for the low end. By default, the concept's own."""
    ask_high: Annotated[str | None, PageOnly()] = None
    """The instruction that asks for the high end. By default, the concept's own."""
    each_method: Annotated[bool, PageOnly()] = False
    """Also steer by each method, to compare them."""
