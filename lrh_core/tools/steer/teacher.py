"""What a direction is taught to imitate: the model itself, as it writes when it has been told the concept.

It is told by an introduction or by a push. Classifier-free guidance takes it further from the model that is told the
opposite. It is also kept from repeating itself, so that the direction needs no penalty of its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from lrh_core.methods.edits import Edit
from lrh_core.models.hooks import LogProbs
from lrh_core.models.language import LanguageModel
from lrh_core.models.tokenizer import Tokenizer
from lrh_core.models.values import Case
from lrh_core.runtime.steps import Steps

DRAFT_TOKENS = 28
"""Loops begin late in a text. Shorter drafts leave twice as many of them."""
_GUIDANCE = 0.7
"""The teacher's logits are c + this × (c − u), from the log-probabilities when told the concept and its opposite."""
_PLAUSIBLE_NATS = np.log(200)
"""Guidance favours rare tokens, so those that are this far below the likeliest are ruled out."""
_RULED_OUT = -1e4
REPEAT_PENALTY = 4.0
"""From the logit of a word, for each time that the draft has used it."""
_PAIR_PENALTY = 3.0
"""From the logit of a token, for each time that it has followed the draft's last one."""
_NAMING_PENALTY = 1.5
_BREAK_PENALTY = 3.0
"""After a line break the model starts a quiz or a new text, which no longer follows from the prompt."""
_BATCH_TOKENS = 600


@dataclass(frozen=True, eq=False)
class Draft:
    opening: Sequence[int]
    written: Sequence[int]

    def case(self, before: Sequence[int], edits: Sequence[Edit] = ()) -> Case:
        """Read at each place from which a written token was drawn."""
        return Case((*before, *self.opening, *self.written[:-1]), edits, at=slice(-len(self.written), None))


@dataclass(frozen=True, eq=False)
class Telling:
    """With neither an introduction nor a push, the model is told nothing."""

    introduction: str = ""
    edits: Sequence[Edit] = ()


@dataclass(frozen=True, eq=False)
class Teacher:
    sign: int
    """Of the push that it teaches."""
    told: Telling
    opposite: Telling
    temperature: float
    """A push makes texts less sensible. A sharp teacher wins that back."""
    word: str = ""
    """The concept's name, which it is discouraged from writing."""

    def logits(self, model: LanguageModel, drafts: Sequence[Draft]) -> Steps[Float[np.ndarray, "place vocabulary"]]:
        """In float16, since they are kept for many steps."""
        tokenizer = yield from model.tokenizer()
        log_probs = []
        for telling in (self.told, self.opposite):
            cases = [draft.case(tokenizer.to_tokens(telling.introduction), telling.edits) for draft in drafts]
            log_probs.append((yield from model.run_with_cache(cases, LogProbs(), batch_tokens=_BATCH_TOKENS))[LogProbs])
        told, opposite = log_probs
        logits = told + _GUIDANCE * (told - opposite)
        _discourage(logits.reshape(len(drafts), DRAFT_TOKENS, -1), tokenizer, self.word, drafts)
        logits[told < told.max(axis=1, keepdims=True) - _PLAUSIBLE_NATS] = _RULED_OUT
        return (logits / self.temperature).astype(np.float16)


def _discourage(
    logits: Float[np.ndarray, "draft place vocabulary"], tokenizer: Tokenizer, word: str, drafts: Sequence[Draft]
) -> None:
    """Lower, in place, the logits of breaks, of the concept's name, and of what each draft has already used."""
    vocabulary = logits.shape[-1]
    families = np.pad(tokenizer.families, (0, vocabulary), constant_values=-1)[:vocabulary]

    def forms(token: int) -> np.ndarray:
        return np.flatnonzero((families == families[token]) & (families >= 0))

    logits[..., tokenizer.breaks[tokenizer.breaks < vocabulary]] -= _BREAK_PENALTY
    for token in tokenizer.encode([f" {word}"])[0] if word else ():
        logits[..., forms(token)] -= _NAMING_PENALTY
    for own, draft in zip(logits, drafts, strict=True):
        written = np.array(draft.written[:-1])
        for place, token in enumerate(written):
            own[place + 1 :, forms(token)] -= REPEAT_PENALTY
            if place:
                after_the_same = place + 1 + np.flatnonzero(written[place:] == written[place - 1])
                own[after_the_same, token] -= _PAIR_PENALTY
