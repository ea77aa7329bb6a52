"""The plain values that go into a model and come out of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Integer

from lrh_core.errors import LabError
from lrh_core.methods.edits import Edit

BATCH_TOKENS = 384
"""How many tokens one forward pass reads. More make larger matrix products, and fewer let others in sooner."""


@dataclass(frozen=True)
class ModelInfo:
    """What a loaded model says of itself."""

    name: str
    revision: str
    architecture: str
    blocks: int
    """Layers run from 0, the embedding, to `blocks`."""
    width: int
    """Of the residual stream, or of the widest layer."""
    context: int
    """How many tokens it holds at once, or 0 if it has no tokens."""
    writes: bool
    """Whether it predicts the next token."""
    chats: bool
    device: str


@dataclass(frozen=True)
class Rounding:
    """How far a model in bfloat16 is from itself in float32, as a share of each text's activations at each layer."""

    texts: int
    typical: float
    """The median."""
    worst: float


@dataclass(frozen=True, eq=False)
class Case:
    """One text for `run_with_cache` or `gradient`, with its own edits and the positions to read."""

    tokens: Sequence[int]
    """The start token included, as `Tokenizer.to_tokens` gives them."""
    edits: Sequence[Edit] = ()
    """The whole text counts as their prompt. At one layer they act in the order given."""
    at: Sequence[int] | slice = (-1,)
    """The positions to read. `slice(1, None)` is every token but the start token."""

    @property
    def positions(self) -> Integer[np.ndarray, " place"]:
        """`at`, counted from 0."""
        return np.arange(len(self.tokens))[self.at if isinstance(self.at, slice) else list(self.at)]


@dataclass(frozen=True, eq=False)
class OutputWeights:
    """What one block writes into the residual stream for each unit of its heads' and its neurons' activations."""

    heads: Float[np.ndarray, "head size width"]
    neurons: Float[np.ndarray, "neuron width"]


@dataclass(frozen=True)
class Prompt:
    """An opening to continue or, with `chat`, a message to answer."""

    text: str
    chat: bool = False
    history: tuple[str, ...] = ()
    """The chat so far: a message, its answer, the next message, and so on."""

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise LabError("The prompt is empty. Type a few words for the model to start from.")
        if len(self.history) % 2 or (self.history and not self.chat):
            raise LabError("A history belongs to a chat, and needs an answer for each message.")


@dataclass(frozen=True)
class Sampling:
    """How new text is drawn. Temperature 0 always takes the likeliest token."""

    tokens: int = 32
    temperature: float = 0.7
    seed: int = 0
    frequency_penalty: float = 0.0
    """Taken from a word's logits, in all its forms, for each time that it has lately been written."""
    least_tokens: int | None = None
    """If given, a text of at least this length stops with its sentence. One that `tokens` cuts off ends in "…"."""
    logit_bias: tuple[tuple[int, float], ...] = ()
    """Tokens, each with what is added to its logit."""

    def __post_init__(self) -> None:
        if self.tokens < 1:
            raise LabError("The length must be at least 1 token.")
        if not 0 <= self.temperature <= 10:
            raise LabError("The temperature must be between 0 and 10.")
        if self.seed < 0:
            raise LabError("The seed must be 0 or more.")


@dataclass(frozen=True)
class Generation:
    """What one row of a batch has written so far."""

    text: str
    tokens: tuple[int, ...]
    first_choices: tuple[tuple[str, float], ...]
    """The likeliest first tokens with their probabilities, before temperature."""


@dataclass(frozen=True, eq=False)
class Monitor:
    """Axes onto which each token's residual stream is projected, each at a layer of its own."""

    layers: tuple[int, ...]
    axes: Float[np.ndarray, "axis width"]


@dataclass(frozen=True, eq=False)
class Trace:
    """A conversation as far as it has been read and written."""

    projections: Float[np.ndarray, "axis position"]
    """Of the unedited model. The newest tokens may have none yet."""
    written: Generation
    pieces: tuple[str, ...]
    """What each written token added to the text."""


@dataclass(frozen=True)
class Conversation:
    """Turns as tokens, in the model's chat format or else as a transcript."""

    tokens: tuple[int, ...]
    starts: tuple[int, ...]
    """Where each turn's own tokens begin."""
    pieces: tuple[tuple[str, ...], ...]
    """For each turn, the text of each of its tokens."""


@dataclass(frozen=True, eq=False)
class Exported:
    """A model as files for a browser, and how well they agree with it."""

    files: dict[str, bytes]
    cosine: float
    """Of the centred states, at the layer where that is lowest."""
    agreement: float
    """The share of tokens after which the likeliest next one is the same."""


@dataclass(frozen=True, eq=False)
class FeatureMaps:
    """One picture or sound, place by place. A sound has one row, and a column for each moment."""

    layers: tuple[Float[np.ndarray, "_row _column _width"], ...]
    """Each one's mean over its places is the example's mean-pooled activation."""
    pixels: np.ndarray | None
    """A picture as the model's processor cropped it."""


@dataclass(frozen=True, eq=False)
class Push:
    """What is added to one layer of a diffusion model while it draws. An axis of length 1 stands for all."""

    layer: int
    values: Float[np.ndarray, "picture row column width"]
