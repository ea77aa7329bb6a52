"""What the pushes towards all subjects have in common. It is learned once, from the library, for the default model.

With it, one gradient gives a direction whose texts make sense, and training has less than half as far to go.
`benchmarks/prior.py` learns it. The constants were chosen on other words and prompts than the benchmarks'.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from lrh_core.methods.directions import unit
from lrh_core.models.language import LanguageModel
from lrh_core.paths import ASSETS
from lrh_core.tools.steer.ascent import Vectors

FILE = ASSETS / "library" / "prior.npz"
OWN_LENGTHS = (0.15, 0.55)
"""Of a word's own part, at the first layer and the last. The later the layer, the nearer a gradient is to what
training finds: their cosine rises from 0.1 to 0.7."""


@dataclass(frozen=True, eq=False)
class Prior:
    mean_push: Vectors
    """Of the trained subjects. It turns the text to some subject, and to none in particular."""
    mean_gradient: Vectors
    """Of their unit gradients."""
    correction: Vectors
    """Added to any subject's push, it keeps the text from looping."""

    def guess(self, gradients: Vectors) -> Vectors:
        """What training would find for the word with these gradients, before the correction."""
        own = unit_rows(unit_rows(gradients) - self.mean_gradient)
        return self.mean_push + np.linspace(*OWN_LENGTHS, len(own))[:, None] * own


def unit_rows(vectors: Vectors) -> Vectors:
    return np.stack([unit(vector) for vector in vectors])


def prior_for(model: LanguageModel, typed: Sequence[str], layers: tuple[int, ...]) -> Prior | None:
    """There is none for another model, for two opposites, or for layers that the user has chosen."""
    revision, prior = _stored()
    return prior if model.revision == revision and len(typed) == 1 and not layers else None


def store(prior: Prior, model: LanguageModel) -> None:
    arrays = {name: vectors.astype(np.float16) for name, vectors in vars(prior).items()}
    np.savez_compressed(FILE, allow_pickle=False, revision=model.revision, **arrays)
    _stored.cache_clear()


@cache
def _stored() -> tuple[str, Prior]:
    with np.load(FILE) as arrays:
        vectors = {name: arrays[name].astype(float) for name in arrays if name != "revision"}
        return str(arrays["revision"]), Prior(**vectors)
