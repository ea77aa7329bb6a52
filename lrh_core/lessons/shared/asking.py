"""Small things that most lessons ask of a model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from lrh_core.methods.directions import unit
from lrh_core.methods.edits import Edit
from lrh_core.methods.probing.folds import FOLDS
from lrh_core.models.values import Case, Outcome
from lrh_core.runtime.steps import Steps

if TYPE_CHECKING:
    from lrh_core.models.text.transformer import Transformer

DEPTHS = {"Early": 0.25, "Middle": 0.5, "Late": 0.75}
GOOD = ("good", "great", "wonderful", "excellent", "nice")
BAD = ("bad", "poor", "terrible", "awful", "boring")


def tokens(transformer: "Transformer", text: str) -> tuple[int, ...]:
    return transformer.tokens.start, *transformer.tokens.plain([text])[0]


def word_tokens(transformer: "Transformer", words: str) -> tuple[int, ...]:
    """The tokens that these words take in the middle of a sentence."""
    before, after = transformer.tokens.plain(["a", f"a {words}"])
    return tuple(after[len(before) :])


def first_tokens(transformer: "Transformer", words: Sequence[str]) -> list[int]:
    return [word_tokens(transformer, word)[0] for word in words]


def spelt(transformer: "Transformer", chosen: np.ndarray) -> tuple[str, ...]:
    before = transformer.tokens.plain(["a"])[0]
    return tuple(transformer.tokens.label(before, token) for token in chosen.tolist())


def layer_at(transformer: "Transformer", depth: str) -> int:
    return min(max(1, round(DEPTHS[depth] * transformer.info.blocks)), transformer.info.blocks)


def some_layers(transformer: "Transformer", most: int) -> tuple[int, ...]:
    """Evenly spaced from 0, so that a slider can step through them."""
    return tuple(range(0, transformer.info.blocks + 1, -(-(transformer.info.blocks + 1) // most)))


def leaning(logs: np.ndarray) -> np.ndarray:
    """Log-odds of the first half of the wanted words against the second half."""
    first, second = np.split(np.logaddexp.reduce(logs.reshape(*logs.shape[:-1], 2, -1), axis=-1), 2, axis=-1)
    return (first - second)[..., 0]


def chance(logs: np.ndarray) -> np.ndarray:
    """Of the first half of the wanted words, if one of them all is said."""
    return 0.5 + np.tanh(leaning(logs) / 2) / 2


def random_like(vector: np.ndarray, draws: np.random.Generator) -> np.ndarray:
    return unit(draws.standard_normal(len(vector))) * np.linalg.norm(vector)


def dealt(count: int, seed: int) -> np.ndarray:
    """A fold for each of that many unrelated examples."""
    return np.random.default_rng(seed).permutation(count) % FOLDS


def ratio(above: float, below: float) -> float:
    """Zero where there is nothing to take a share of."""
    return above / below if below > 1e-9 else 0.0


def read(
    transformer: "Transformer",
    texts: Sequence[str],
    layers: Sequence[int] = (),
    words: Sequence[str] | None = None,
    edits: tuple[Edit, ...] = (),
) -> Steps[Outcome]:
    """At each text's last token: the states at `layers`, and how likely each of `words` is to follow."""
    cases = [Case(tokens(transformer, text), edits) for text in texts]
    return transformer.experiments.run_steps(cases, layers, None if words is None else first_tokens(transformer, words))


def gap(x: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """From the mean of side 0 to that of side 1. The examples are the last axis but one."""
    return x[..., sides == 1, :].mean(axis=-2) - x[..., sides == 0, :].mean(axis=-2)
