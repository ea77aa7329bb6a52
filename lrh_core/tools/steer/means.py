"""A concept's direction as the difference of its two ends' means, at the layers where that steers best."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lrh_core.data.contrasts import Contrast
from lrh_core.data.dataset import Dataset
from lrh_core.errors import LabError
from lrh_core.methods.activations import Activations
from lrh_core.methods.directions import difference_of_means, shuffled_ends
from lrh_core.methods.edits import Edit
from lrh_core.models.language import LanguageModel
from lrh_core.models.values import Prompt
from lrh_core.runtime.steps import Progress, Steps, part
from lrh_core.tools import cues, likelihoods
from lrh_core.tools.steer.slider_limit import find_limit
from lrh_core.tools.steer.steering import Intervention, LayerTrial, Steering

BANDS = ((0.25, 0.45), (0.4, 0.6), (0.55, 0.75), (0.3, 0.8))
"""The stretches of the model's depth that are tried."""
_DEEP = 16
"""In a model of more blocks than this, a band has every second layer."""
_TRIAL_TEXTS = 6
"""From each end."""
_TRIAL_TOKENS = 16
_TRIAL_STRENGTH = 0.3
_TRIALS_SHARE = 0.55
"""Of the progress bar. The rest is for the slider's limit."""
_STAGE = "Finding the best layers to steer"


def candidates(blocks: int, depths: Sequence[tuple[float, float]] = BANDS) -> list[tuple[int, ...]]:
    """Each band as every layer in it, or every second one in a deep model."""
    stride = 2 if blocks > _DEEP else 1
    bands = [range(max(1, round(low * blocks)), max(1, round(high * blocks)) + 1, stride) for low, high in depths]
    return list(dict.fromkeys(map(tuple, bands)))


def by_means(
    model: LanguageModel, dataset: Dataset, activations: Activations, between: Contrast, layers: tuple[int, ...] = ()
) -> Steps[Steering]:
    """Try each choice of layers on a few examples that its directions were not made from, and keep the best."""
    info = yield from model.describe()
    tokenizer = yield from model.tokenizer()
    groups = dataset.split_groups
    held_out = _trial_rows(between.sides, groups)
    sides = between.sides[held_out]
    rest = replace(between, sides=np.where(np.isin(groups, groups[held_out]), -1, between.sides))
    if not {0, 1} <= set(rest.sides.tolist()):  # The held-out groups took all of one end.
        rest = between
    texts = [dataset.texts[row][:2000] for row in held_out]
    endings = [tokens[:_TRIAL_TOKENS] for tokens in tokenizer.encode(texts)]
    choices = [layers] if layers else candidates(info.blocks)
    share = _TRIALS_SHARE / (2 * len(choices) + 1)

    def steering_at(layers: tuple[int, ...], examples: Contrast) -> Steering:
        return Steering(tuple(difference_of_means(activations, layer, examples) for layer in layers))

    def nll(edits: Sequence[Edit], done: int) -> Steps[np.ndarray]:
        return part(likelihoods.nll(model, endings, edits=edits), _STAGE, share * done, share * (done + 1))

    yield Progress(_STAGE, 0.0)
    unsteered = yield from nll((), done=0)
    trials = []
    for at, choice in enumerate(choices):
        pushed = replace(steering_at(choice, rest), intervention=Intervention(tokens="all"))
        up = yield from nll(pushed.edits(_TRIAL_STRENGTH), done=2 * at + 1)
        down = yield from nll(pushed.edits(-_TRIAL_STRENGTH), done=2 * at + 2)
        gain = (up - down)[sides == 0].mean() - (up - down)[sides == 1].mean()
        damage = ((up + down) / 2 - unsteered).mean()
        trials.append(LayerTrial(layers=choice, gain=float(gain), damage=float(damage)))
    best = max(trials, key=lambda trial: trial.merit)
    chosen = steering_at(best.layers, between)
    if not any(direction.vector.any() for direction in chosen.directions):
        raise LabError("The two ends look exactly alike at this layer, so there is no direction. Choose another layer.")

    prompts = [Prompt(text) for text in cues.own_prompts(dataset, chat=False)]
    limit = yield from part(find_limit(model, chosen, prompts), _STAGE, _TRIALS_SHARE, 1)
    return replace(chosen, limit=limit, trials=tuple(trials))


def _trial_rows(sides: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A few rows from each end, in whole pairs where the data has pairs. At most a third of an end is taken."""
    smaller_end = min(int((sides == side).sum()) for side in (0, 1))
    each = max(1, min(_TRIAL_TEXTS, smaller_end // 3))
    return np.concatenate([end[:each] for end in shuffled_ends(sides, groups, 0)])
