"""A language model that reads each example as a turn of a chat."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lrh_core.methods.activations import Activations
from lrh_core.methods.edits import Edit
from lrh_core.models.language import LanguageModel
from lrh_core.runtime.steps import Steps

_EARLIER_TURNS = (
    (),
    ("Hello.", "Hello! How can I help you today?"),
    (
        "Name a river.",
        "The Danube is a river in Europe. It flows through ten countries and ends in the Black Sea.",
        "And a mountain?",
        "Kilimanjaro is a mountain in Tanzania.",
    ),
    ("Say something.",),
    ("What is a triangle?", "A triangle is a shape with three sides.", "Go on."),
    ("Write a sentence.",),
)
"""About nothing in particular. The user speaks after an even number of turns, and the assistant after an odd one."""


@dataclass(frozen=True)
class InChat(LanguageModel):
    """Only `encode` differs. A text's earlier turns are drawn by its hash, so they say nothing of its label."""

    speakers: Literal["user", "both"] = "both"

    @property
    def fingerprint(self) -> tuple[str, ...]:
        return *self.files.fingerprint, f"in a chat, as {self.speakers}"

    def encode(
        self, examples: Sequence[str], poolings: Sequence[str], edits: Sequence[Edit] = ()
    ) -> Steps[tuple[Activations, ...]]:
        backend = yield from self._backend()
        earlier = [turns for turns in _EARLIER_TURNS if self.speakers == "both" or len(turns) % 2 == 0]
        choices = [backend.tokenizer.conversation([*turns, ""]).tokens for turns in earlier]
        openings = [choices[zlib.crc32(text.encode(errors="replace")) % len(choices)] for text in examples]
        return (yield from backend.encode(examples, poolings, edits, openings))
