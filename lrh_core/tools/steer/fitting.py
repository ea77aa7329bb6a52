"""The constant push, at each layer, under which the model finds some examples likeliest."""

from collections.abc import Sequence

import numpy as np

from lrh_core.errors import LabError
from lrh_core.models.language import LanguageModel
from lrh_core.models.objectives import LogLikelihood
from lrh_core.models.values import Case
from lrh_core.runtime.steps import Steps
from lrh_core.tools import cues
from lrh_core.tools.steer.ascent import Vectors, ascend, no_push, push_gradient
from lrh_core.tools.steer.steering import Steering

_STRIDES = tuple(np.linspace(0.1, 0.055, 10).tolist())
_MOST_EXAMPLES = 100
_MOST_CHARACTERS = 500
_WHOLES_A_STEP = 7
_WHOLE_TOKENS = 40
_PIECES_A_STEP = 12
_PIECE_TOKENS = 12


def fit(model: LanguageModel, untrained: Steering, examples: Sequence[str]) -> Steps[Vectors]:
    """Steps on whole examples take turns with steps on pieces of them, each put after a neutral opening.

    In a whole example the first words give the voice away, so on those alone the push learns to keep a voice up, but
    not to begin it. On pieces alone it learns to ignore the prompt.
    """
    tokenizer = yield from model.tokenizer()
    spaced = [f" {text[:_MOST_CHARACTERS]}" for text in examples[:_MOST_EXAMPLES]]
    encoded = [tokens for tokens in tokenizer.encode(spaced) if len(tokens) > 1]
    if not encoded:
        raise LabError("These examples are too short to train on. Give sentences, or steer by the difference of means.")
    openings = [tokenizer.to_tokens(text) for text in cues.openings("drafting")]
    rng = np.random.default_rng(0)

    def whole(turn: int) -> Case:
        return Case((tokenizer.start, *encoded[turn % len(encoded)][:_WHOLE_TOKENS]), at=slice(1, -1))

    def piece(turn: int) -> Case:
        """Its first token need not follow from the opening, and is not scored. A short example is repeated."""
        tokens = encoded[turn % len(encoded)]
        first = rng.integers(max(1, len(tokens) - _PIECE_TOKENS + 1))
        cut = np.resize(tokens[first:], _PIECE_TOKENS).tolist()
        return Case((*openings[turn % len(openings)], *cut), at=slice(-_PIECE_TOKENS, -1))

    def gradient_at(step: int, vectors: Vectors) -> Steps[Vectors]:
        done, of_pieces = divmod(step, 2)
        make, count, start = (piece, _PIECES_A_STEP, -_PIECE_TOKENS - 1) if of_pieces else (whole, _WHOLES_A_STEP, 1)
        cases = [make(done * count + at) for at in range(count)]
        return push_gradient(model, untrained, vectors, 1, cases, LogLikelihood(), start)

    return (yield from ascend(no_push(untrained), gradient_at, _STRIDES))
