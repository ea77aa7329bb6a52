"""A rough idea of how long a dataset will take, before any model is loaded."""

import time
from collections.abc import Sequence
from functools import cache

import numpy as np

from lrh_core.data.limits import MAX_TOKENS
from lrh_core.models.hub.catalog import DEFAULT_MODEL, LISTED
from lrh_core.models.hub.files import ModelFiles

_CHARACTERS_A_TOKEN = 4.2
_OPERATIONS_A_PARAMETER = 2.6
"""A multiplication and an addition for each token, and a share for attention and the probes."""


def reading_seconds(model: str, files: ModelFiles | None, texts: Sequence[str]) -> float:
    """For reading and probing the texts on this computer's processor."""
    tokens = sum(min(MAX_TOKENS, len(text) / _CHARACTERS_A_TOKEN + 1) for text in texts)
    parameters = files.parameters if files else LISTED.get(model, LISTED[DEFAULT_MODEL]).parameters
    return tokens * parameters * _OPERATIONS_A_PARAMETER / _operations_a_second()


@cache
def _operations_a_second() -> float:
    matrix, best = np.ones((512, 512), dtype=np.float32), np.inf
    for _ in range(20):
        start = time.perf_counter()
        matrix @ matrix
        best = min(best, time.perf_counter() - start)
    return 2 * 512**3 / best
