"""How far steered text has drifted from language, by the unedited model's reckoning."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lrh_core.methods.edits import Edit
from lrh_core.models.language import LanguageModel
from lrh_core.models.values import Generation, Prompt, Sampling
from lrh_core.runtime import memory
from lrh_core.runtime.steps import Steps, part

_NONSENSE_NATS = 3.0
"""How far a text's penalised NLL is above unsteered text's when its fluency reaches 0."""
_REPEAT_NATS = 4.0
"""The charge for a text in which every pair of tokens has come before."""
_ROWS_AT_ONCE = 48
"""This bounds the memory that one batch's keys and values take."""


def write(
    model: LanguageModel, prompts: Sequence[Prompt], edits: Sequence[Sequence[Edit]], sampling: Sampling
) -> Steps[list[Generation]]:
    """A text for each prompt and its edits, in batches of bounded size."""
    written: list[Generation] = []
    for rows in np.array_split(np.arange(len(prompts)), -(-len(prompts) // _ROWS_AT_ONCE)):
        batch = slice(rows[0], rows[-1] + 1)
        steps = model.generate(prompts[batch], edits[batch], sampling)
        written += yield from part(steps, "Writing", batch.start / len(prompts), batch.stop / len(prompts))
        memory.trim()
    return written


def penalise(nll: np.ndarray, generations: Sequence[Generation]) -> np.ndarray:
    """Each text's negative log-likelihood in nats a token, plus a charge for repeats, since a loop is never unlikely.

    An empty text has no likelihood, and counts as nonsense.
    """
    penalised_nll = nll + _REPEAT_NATS * np.array([repetition(row.tokens) for row in generations])
    typical = np.nanmedian(penalised_nll) if np.isfinite(penalised_nll).any() else 0.0
    return np.nan_to_num(penalised_nll, nan=typical + _NONSENSE_NATS)


def fluency(excess_nll: np.ndarray) -> np.ndarray:
    """1 for text whose penalised NLL is no higher than unsteered text's, down to 0 for nonsense."""
    return np.clip(1 - excess_nll / _NONSENSE_NATS, 0, 1)


def repetition(tokens: Sequence[int]) -> float:
    """The share of neighbouring token pairs that have come before."""
    pairs = list(pairwise(tokens))
    return 1 - len(set(pairs)) / len(pairs) if pairs else 0.0
