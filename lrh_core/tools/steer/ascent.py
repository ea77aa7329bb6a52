"""What the trained methods share: a few steps of Adam on one vector for each steered layer."""

from collections.abc import Callable, Sequence

import numpy as np
from jaxtyping import Float

from lrh_core.methods.adam import Adam
from lrh_core.methods.edits import Edit
from lrh_core.models.language import LanguageModel
from lrh_core.models.objectives import Objective
from lrh_core.models.values import Case
from lrh_core.runtime.steps import Progress, Steps, part
from lrh_core.tools.steer.steering import Steering

Vectors = Float[np.ndarray, "layer width"]
"""In units of strength."""
_BETA1 = 0.6
_BETA2 = 0.95
"""Both forget sooner than Adam's usual ones, since there are only ten or twenty steps."""
STAGE = "Training a direction"


def ascend(
    start: Vectors, gradient_at: Callable[[int, Vectors], Steps[Vectors]], strides: Sequence[float]
) -> Steps[Vectors]:
    """Climb `gradient_at(step, vectors)`. A step moves each vector by about its stride at most, whatever the width."""
    adam = Adam(learning_rate=start.shape[1] ** -0.5, beta1=_BETA1, beta2=_BETA2, epsilon=1e-12)
    vectors = start
    for step, stride in enumerate(strides):
        done = step / len(strides)
        yield Progress(STAGE, done)
        gradient = yield from part(gradient_at(step, vectors), STAGE, done, done)
        vectors = vectors + stride * adam.step(gradient)
    return vectors


def no_push(steering: Steering) -> Vectors:
    return np.zeros((len(steering.directions), len(steering.middle.vector)))


def pushes(steering: Steering, vectors: Vectors, start: int) -> list[Edit]:
    """`vectors` as edits at the steering's layers, from this token on."""
    scaled = (_scales(steering) * vectors).astype(np.float32)
    return [Edit(layer, push, start=start) for layer, push in zip(steering.layers, scaled, strict=True)]


def push_gradient(
    model: LanguageModel,
    steering: Steering,
    vectors: Vectors,
    sign: int,
    cases: Sequence[Case],
    objective: Objective,
    start: int = 1,
) -> Steps[Vectors]:
    """The objective's gradient for `vectors`, when they push with this sign from the token `start` on."""
    gradients = yield from model.gradient(cases, objective, pushes(steering, sign * vectors, start))
    return sign * _scales(steering) * np.stack([gradient.vector for gradient in gradients])


def _scales(steering: Steering) -> Float[np.ndarray, "layer 1"]:
    """The length of each layer's push at a strength of 1."""
    return np.array([[direction.scale / len(steering.directions)] for direction in steering.directions])
