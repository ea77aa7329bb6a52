"""Small things that most lessons ask of a model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from lrh_core.methods.directions import unit
from lrh_core.methods.probing.folds import FOLDS
from lrh_core.models.hub.files import ModelFiles
from lrh_core.models.model_pool import model_steps
from lrh_core.runtime.steps import Steps

if TYPE_CHECKING:
    from lrh_core.models.text.model import Model

DEPTHS = {"Early": 0.25, "Middle": 0.5, "Late": 0.75}
GOOD = ("good", "great", "wonderful", "excellent", "nice")
BAD = ("bad", "poor", "terrible", "awful", "boring")


def writer_steps(files: ModelFiles) -> "Steps[Model]":
    model = yield from model_steps(files)
    model.require_writing()
    return model


def tokens(model: "Model", text: str) -> tuple[int, ...]:
    return model.tokens.start, *model.tokens.plain([text])[0]


def word_tokens(model: "Model", words: str) -> tuple[int, ...]:
    """The tokens that these words take in the middle of a sentence."""
    before, after = model.tokens.plain(["a", f"a {words}"])
    return tuple(after[len(before) :])


def first_tokens(model: "Model", words: Sequence[str]) -> list[int]:
    return [word_tokens(model, word)[0] for word in words]


def spelt(model: "Model", chosen: np.ndarray) -> tuple[str, ...]:
    before = model.tokens.plain(["a"])[0]
    return tuple(model.tokens.label(before, token) for token in chosen.tolist())


def layer_at(model: "Model", depth: str) -> int:
    return min(max(1, round(DEPTHS[depth] * model.info.blocks)), model.info.blocks)


def some_layers(model: "Model", most: int) -> tuple[int, ...]:
    """Evenly spaced from 0, so that a slider can step through them."""
    return tuple(range(0, model.info.blocks + 1, -(-(model.info.blocks + 1) // most)))


def leaning(logs: np.ndarray) -> np.ndarray:
    """Log-odds of the first half of the wanted words against the second half."""
    first, second = np.split(np.logaddexp.reduce(logs.reshape(*logs.shape[:-1], 2, -1), axis=-1), 2, axis=-1)
    return (first - second)[..., 0]


def random_like(vector: np.ndarray, draws: np.random.Generator) -> np.ndarray:
    return unit(draws.standard_normal(len(vector))) * np.linalg.norm(vector)


def dealt(count: int, seed: int) -> np.ndarray:
    """A fold for each of that many unrelated examples."""
    return np.random.default_rng(seed).permutation(count) % FOLDS


def ratio(above: float, below: float) -> float:
    """Zero where there is nothing to take a share of."""
    return above / below if below > 1e-9 else 0.0
