"""A relation as one affine map from a subject's state to the answer's (Hernandez et al. 2023)."""

from collections.abc import Callable, Sequence

import numpy as np
from jaxtyping import Float

from lrh_core.methods.maps import AffineMap, rays
from lrh_core.methods.shapes import Axes, States
from lrh_core.runtime.steps import Steps, part

BETA = 2.25
"""The paper's factor for GPT-J. Normalisation inside a model makes its slope understate a whole step."""
_NUDGE = 0.003

Respond = Callable[[np.ndarray], Steps[np.ndarray]]
"""The final states `[row, width]` that follow when the subject's state is replaced by each row."""


def relation_map_steps(examples: Sequence[Respond], subjects: States, span: Axes | None = None) -> Steps[AffineMap]:
    """The mean Jacobian and bias over a few examples, by finite differences.

    With `span`, the slope is measured only within the span of those rows and the subjects. That is much quicker,
    and gives the same results for them.
    """
    basis = np.eye(subjects.shape[1]) if span is None else np.linalg.qr(np.vstack([subjects, span]).T)[0].T
    slopes = []
    biases = []
    for at, (respond, subject) in enumerate(zip(examples, subjects, strict=True)):
        step = _NUDGE * np.linalg.norm(subject)
        nudged = respond(np.vstack([subject, subject + step * basis]))
        answers = yield from part(nudged, "Measuring slopes", at / len(examples), (at + 1) / len(examples))
        slopes.append((answers[1:] - answers[0]) / step)
        biases.append(answers[0] - basis @ subject @ slopes[-1])
    return AffineMap((basis.T @ np.mean(slopes, axis=0)).astype(np.float32), np.mean(biases, axis=0))


def steepened(relation: AffineMap) -> AffineMap:
    return AffineMap(BETA * relation.weights, relation.bias)


def inverse(relation: AffineMap, rank: int) -> Float[np.ndarray, "target source"]:
    """Turns a wanted change in the answer into a change in the subject.

    Only the strongest `rank` directions are inverted, since undoing a weak one would take a huge step.
    """
    left, sizes, right = np.linalg.svd(relation.weights)
    kept = sizes[:rank] > 1e-6 * sizes[0]
    return right[:rank][kept].T / sizes[:rank][kept] @ left[:, :rank][:, kept].T


def concept_directions(relation: AffineMap, answers: States, rank: int) -> Axes:
    """For each answer's state, the direction among subjects that leads to it (Chanin et al. 2023)."""
    return rays((answers - relation.bias) @ inverse(relation, rank))
