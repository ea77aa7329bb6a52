"""What a browser needs to find a typed word's quick direction with no backward pass.

The gradient is linear in the word's aim over the vocabulary, so one stored Jacobian for each layer gives it.
`assets/ui/live/worker/quick-word.js` does the rest, as `words.py` and `prior.py` do.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from jaxtyping import Float

from lrh_core.data.dataset import OTHERS
from lrh_core.models.language import LanguageModel
from lrh_core.runtime.steps import Steps
from lrh_core.runtime.tasks import task
from lrh_core.tools import cues
from lrh_core.tools.steer import prior, tasks, words


@dataclass(frozen=True, eq=False)
class WordTables:
    settings: dict[str, Any]
    rows: Float[np.ndarray, "row width"]
    """Each layer's Jacobian; then each layer's shared push; then each layer's mean gradient."""


def tables(model: LanguageModel) -> Steps[WordTables | None]:
    """None for a model with no prior, whose bare gradient would need a repetition penalty."""
    shared = prior.prior_for(model, ["any word"], ())
    if shared is None:
        return None
    sample = yield from words.by_gradient(model, ["puffins"], (OTHERS, "puffins"), ())
    jacobians = yield from _jacobians(model, sample.layers)
    settings = {
        "questions": words.QUESTIONS,
        "usualLogs": np.log((yield from words.usual_answers(model)) + 1e-6).astype(float).round(3).tolist(),
        "associates": words.ASSOCIATES,
        "ownShare": words.OWN_SHARE,
        "ownLengths": np.linspace(*prior.OWN_LENGTHS, len(sample.layers)).tolist(),
        "method": sample.middle.method,
        "strengths": sample.strengths,
        "strength": tasks.opening_strength(sample, None),
        "directions": [{"layer": each.layer, "scale": each.scale, "offset": 0.0} for each in sample.directions],
    }
    # Only the gradient's direction is used, so each Jacobian may be scaled to suit 8 bits with float16 scales.
    scaled = jacobians / jacobians.std(axis=(1, 2), keepdims=True)
    return WordTables(settings, np.concatenate([*scaled, shared.mean_push + shared.correction, shared.mean_gradient]))


@task("steer.word_tables.jacobians", version=1)
def _jacobians(model: LanguageModel, layers: tuple[int, ...]) -> Steps[np.ndarray]:
    tokenizer = yield from model.tokenizer()
    return (yield from model.jacobians(list(map(tokenizer.to_tokens, cues.openings("training"))), layers))
