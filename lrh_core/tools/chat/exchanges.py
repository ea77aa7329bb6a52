"""What was said in a chat, as plain values. Every page's session holds these, so they import nothing slow."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from jaxtyping import Float

from lrh_core.data.cells import quoted
from lrh_core.data.dataset import OTHERS


@dataclass(frozen=True)
class Pushed:
    """How an answer was steered."""

    strength: float
    ends: tuple[str, str]
    on_the_message: bool
    """Whether the push was made while the message was read, and not while the answer was written."""

    @property
    def in_words(self) -> str:
        low, high = self.ends
        aim = f"towards {quoted(high if self.strength > 0 else low)}"
        if self.strength < 0 and low == OTHERS:
            aim = f"away from {quoted(high)}"
        what = "Its reading of your message was pushed" if self.on_the_message else "Pushed"
        return f"{what} {aim}, by {abs(self.strength):.2f}."


@dataclass(frozen=True)
class Answer:
    text: str
    model: str = ""
    """The title of the one that wrote it. Empty for one that was not written here."""
    note: str = ""
    """For such an answer, whatever is known of how it was steered."""
    seed: int = 0
    pushed: Pushed | None = None
    fired: bool | None = None
    """Whether the rule's condition was met, if there was a rule."""
    stopped: bool = False

    @property
    def how_made(self) -> str:
        if not self.model:
            return self.note or "Pasted, and only read."
        rule = {None: "", True: "The rule fired. ", False: "The rule did not fire. "}[self.fired]
        return rule + (self.pushed.in_words if self.pushed else "Not steered.") + " You stopped it." * self.stopped


@dataclass(frozen=True)
class Exchange:
    message: str
    answer: Answer | None = None
    other: Answer | None = None
    """The version that stands beside the kept answer, such as the one from before a push."""


@dataclass(frozen=True, eq=False)
class ReadTurn:
    pieces: tuple[str, ...]
    """Tokens, joined where one character takes several."""
    readings: Float[np.ndarray, "gauge piece"]
    """NaN for a piece that has been written and not yet read."""
    means: Float[np.ndarray, " gauge"]
    """Over the tokens that have been read. NaN if there are none."""


def said(exchanges: Sequence[Exchange]) -> tuple[str, ...]:
    """The turns that the model is given. An earlier message that got no answer is followed by an empty one."""
    turns = [text for each in exchanges for text in (each.message, each.answer.text if each.answer else "")]
    return tuple(turns[:-1] if exchanges and not exchanges[-1].answer else turns)


def exchanges_of(turns: Sequence[str]) -> tuple[Exchange, ...]:
    """From turns that were not written here."""
    pairs = zip_longest(turns[::2], turns[1::2])
    return tuple(Exchange(asked.strip(), None if text is None else Answer(text.strip())) for asked, text in pairs)
