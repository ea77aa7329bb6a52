"""A typed text with a number for each token, in the form that the Read tool draws."""

import numpy as np
from jaxtyping import Float

from lrh_core.tools.read.run import Reading, Turn
from lrh_core.tools.scaled_probes import joined


def token_readings(pieces: list[str], values: Float[np.ndarray, "1 token"], ends: tuple[str, str]) -> Reading:
    """`ends` says what a low value means, and what a high one does."""
    characters, readings = joined(pieces, values)
    turn = Turn(speaker="", pieces=characters, readings=readings, mean=values.mean(axis=1))
    return Reading(turns=(turn,), ends=ends)
