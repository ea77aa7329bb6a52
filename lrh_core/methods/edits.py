"""An intervention on a layer's states, as a value."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lrh_core.methods.shapes import Axes, Vector


@dataclass(frozen=True, eq=False)
class Edit:
    """At `layer`, turn each state x into `x - x @ reads.T @ writes + vector`, from token `start` up to `stop`.

    Position 0 is the start token. A negative `start` counts back from the end of the prompt, so -1 edits the
    prompt's last token and everything written after it.
    """

    layer: int
    vector: Vector
    start: int = 1
    stop: int | Literal["prompt end"] | None = None
    reads: Axes | None = None
    """Without it nothing is taken away."""
    writes: Axes | None = None
    """By default the same as `reads`."""
    replaces: bool = False
    """Take the whole state away, so that it becomes `vector`."""
    keeps_norm: bool = False
    """Afterwards, scale the state back to the length that it had."""

    def applied(self, x: np.ndarray) -> np.ndarray:
        """To every state, for a model that has no tokens. Narrower states take the leading part."""
        width = x.shape[-1]
        if self.reads is not None:
            x = x - x @ self.reads[:, :width].T @ (self.reads if self.writes is None else self.writes)[:, :width]
        return x + self.vector[:width]
