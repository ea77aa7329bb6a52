"""A concept as a direction in one layer."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float

from lrh_core.data.dataset import OTHERS, Dataset
from lrh_core.errors import LabError
from lrh_core.methods.activations import Activations
from lrh_core.methods.edits import Edit
from lrh_core.methods.shapes import Numbering, Vector


@dataclass(frozen=True, eq=False)
class Direction:
    vector: Vector
    """Of length one, pointing from the first of `ends` to the second."""
    offset: float
    """Where along it the two ends meet."""
    scale: float
    """The layer's median token norm: what a strength of 1 adds."""
    layer: int
    model: str
    method: str
    ends: tuple[str, str]

    def reading(self, activations: Float[np.ndarray, "*any width"]) -> Float[np.ndarray, " *any"]:
        """How far they lie towards the second end."""
        return activations @ self.vector - self.offset

    def edit(self, strength: float) -> Edit:
        """Steer from the prompt's last token on."""
        return Edit(self.layer, (strength * self.scale * self.vector).astype(np.float32), start=-1)

    def clamp(self, strength: float) -> Edit:
        """Set the reading to this strength, whatever it was."""
        vector = ((self.offset + strength * self.scale) * self.vector).astype(np.float32)
        return Edit(self.layer, vector, start=-1, reads=self.vector[None].astype(np.float32))

    def randomised(self, seed: int) -> "Direction":
        """The control: a push of the same size at the same layer, in a direction that means nothing."""
        vector = np.random.default_rng([seed, self.layer]).standard_normal(len(self.vector))
        return replace(self, vector=unit(vector).astype(np.float32), offset=0.0, method="random")


@dataclass(frozen=True, eq=False)
class Contrast:
    """A concept reduced to two ends. `sides` is 0 or 1 for each example, or -1 for one that is at neither."""

    sides: Numbering
    ends: tuple[str, str]


def contrast(dataset: Dataset, towards: str | None = None) -> Contrast:
    """Two classes as they are; one of many against the rest; a number's lowest third against its highest."""
    targets = dataset.targets
    if dataset.numeric:
        if towards is not None:
            raise LabError("This concept is a number, so it has no class to steer towards. Leave that out.")
        low, high = np.quantile(targets, [1 / 3, 2 / 3])
        sides = np.where(targets <= low, 0, np.where(targets >= high, 1, -1))
        if not (sides == 1).any():  # Most examples share one value.
            sides = (targets > low if targets.max() > low else targets == low).astype(np.int64)
        first, second = dataset.card.ends or ("low", "high")
        return Contrast(sides, (first, second))
    two = len(dataset.classes) == 2
    towards = dataset.classes[1 if two else 0] if towards is None else towards
    if towards not in dataset.classes:
        raise LabError(f"There is no class called '{towards}'. Choose from: {', '.join(dataset.classes)}.")
    index = dataset.classes.index(towards)
    return Contrast((targets == index).astype(np.int64), (dataset.classes[1 - index] if two else OTHERS, towards))


def shuffled_ends(sides: Numbering, groups: Numbering, seed: int) -> list[np.ndarray]:
    """Each end's rows, in one random order of the groups, so that the first few of each are whole pairs."""
    order = np.argsort(np.random.default_rng(seed).permutation(groups.max() + 1)[groups], kind="stable")
    return [order[sides[order] == side] for side in (0, 1)]


def difference_of_means(activations: Activations, layer: int, between: Contrast) -> Direction:
    low, high = (activations.values[layer][between.sides == side].mean(axis=0) for side in (0, 1))
    vector = unit(high - low)
    offset = float(vector @ (low + high) / 2)
    scale = float(activations.norms[layer])
    return Direction(vector, offset, scale, layer, activations.model, "difference of means", between.ends)


def unit(vector: Vector) -> Vector:
    """The vector at length one; zero stays zero."""
    return vector / (np.linalg.norm(vector) or 1)
