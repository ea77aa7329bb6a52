"""Steering's three cached tasks: the direction, its texts at each strength, and its measured effect."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lrh_core.methods.edits import Edit
from lrh_core.models.values import Generation, Prompt
from lrh_core.runtime.steps import Progress, Steps, part, relay, without_partial
from lrh_core.runtime.tasks import task
from lrh_core.tools import cues
from lrh_core.tools.judge import judge
from lrh_core.tools.steer.boosts import boosts
from lrh_core.tools.steer.effect import measure_effect
from lrh_core.tools.steer.evidence import LEAST_SHIFT, Effect
from lrh_core.tools.steer.request import Setup, Sweep
from lrh_core.tools.steer.steer_methods import concept_steering, is_ready, quick_method
from lrh_core.tools.steer.steering import GRADIENT, GRADIENT_WITH_PRIOR, SELF_DISTILLED, Intervention, Steering
from lrh_core.tools.study import Study

Texts = tuple[Generation, ...]
"""One for each strength. Where zero is still an edit, the unedited model's follows as a last row."""
TEXTS_VERSION = 3
"""Raise it with the direction's. The tasks that read the texts take their versions from it."""
_OPENING_SHARE = 0.4
"""Of the slider's limit. Until the fluent range is known, this is far enough to see and seldom breaks the text."""
_OPENING_SHARES = {GRADIENT: 0.3, GRADIENT_WITH_PRIOR: 0.8, SELF_DISTILLED: 0.7}
"""The same for typed words. A bare gradient soon stops making sense, and the others are made for that strength."""
_MOST_OF_THE_MOVE = 0.8
"""Chosen by reading the texts that Home opens on."""
_AT_THE_HIGH_END = 0.7
"""A model whose unsteered texts score this much has little left to show in that direction."""


@task("steer.direction", version=3)
def direction(setup: Setup) -> Steps[Steering]:
    study = Study(setup.model, setup.dataset)
    found = setup.given or (yield from concept_steering(study, setup.towards, setup.layers, setup.steer_method))
    return replace(found, intervention=setup.intervention)


@dataclass(frozen=True, eq=False)
class SweepEdits:
    """How each of a sweep's texts is steered."""

    steering: Steering
    """The slider's own, or its control."""
    strengths: tuple[float, ...]
    edits: Sequence[Sequence[Edit]]
    unsteered: int
    """The row with no push; or of strengths that leave out zero, with the least."""
    frequency_penalty: float


def sweep_edits(sweep: Sweep) -> Steps[SweepEdits]:
    steering = yield from direction(sweep.setup)
    if sweep.random:
        steering = steering.randomised(sweep.sampling.seed)
    mixed = yield from without_partial(_mixed_in(sweep))
    fixed_edits = [edit for other, strength in mixed for edit in other.edits(strength)]
    strengths = sweep.strengths or steering.strengths
    edits = [[*fixed_edits, *steering.edits(strength)] for strength in strengths]
    unsteered = int(np.abs(strengths).argmin())
    if mixed or steering.intervention.mode == "clamp":
        unsteered = len(edits)
        edits.append([])
    penalty = max([steering.frequency_penalty, *(other.frequency_penalty for other, _ in mixed)])
    return SweepEdits(
        steering=steering, strengths=strengths, edits=edits, unsteered=unsteered, frequency_penalty=penalty
    )


@task("steer.texts", version=TEXTS_VERSION)
def texts(sweep: Sweep) -> Steps[Texts]:
    """What is on screen is written first: the unsteered text, the handle's and, in a crowd, the nearest to it."""
    pushes = yield from sweep_edits(sweep)
    sampling = replace(sweep.sampling, frequency_penalty=pushes.frequency_penalty)
    handle = sweep.handle
    if handle is None:
        handle = opening_strength(pushes.steering, effect(sweep.setup, sweep.prompt.chat).stored())
    nearest_first = np.abs(np.subtract(pushes.strengths, handle)).argsort(kind="stable").tolist()
    order = list(dict.fromkeys([pushes.unsteered, *nearest_first]))

    def by_strength(rows: Texts) -> Texts:
        return tuple(rows[place] for place in np.argsort(order))

    def report(progress: Progress) -> Progress:
        return replace(progress, partial=progress.partial and by_strength(progress.partial))

    on_screen = {pushes.unsteered, nearest_first[0]} if sweep.watched else set()
    edits = [pushes.edits[row] for row in order]
    steps = sweep.setup.model.generate([sweep.prompt] * len(order), edits, sampling, leading=len(on_screen))
    return by_strength((yield from relay(steps, report)))


def texts_of_each(sweeps: Sequence[Sweep]) -> Steps[tuple[Texts, ...]]:
    written = []
    for done, sweep in enumerate(sweeps):
        written.append((yield from part(texts(sweep), "Writing", done / len(sweeps), (done + 1) / len(sweeps))))
    return tuple(written)


@task("steer.effect", version=3)
def effect(setup: Setup, chat: bool = False) -> Steps[Effect]:
    """What the slider's direction, without any that are mixed in, does to this concept's test prompts."""
    steering = yield from direction(setup)
    concept_judge = yield from judge(setup.model, setup.dataset, setup.towards)
    prompts = [Prompt(text, chat) for text in cues.verdict_prompts(setup.dataset, chat)]
    instructions = cues.instructions(setup.dataset, setup.towards)
    raised = yield from boosts(setup.model, setup.dataset, setup.towards)
    # Without its rivals it has the key under which it was calibrated while it was being picked.
    steering = replace(steering, rivals=())
    return (yield from measure_effect(setup.model, steering, concept_judge, prompts, instructions, raised))


def opening_strength(steering: Steering, measured: Effect | None, neutral: bool = False) -> float:
    """Where the handle first stands: in the fluent range, towards the end that the model is not at.

    After a prompt that is known to be `neutral`, it stands as far out, but always towards the high end.
    """
    if measured:
        low, high = measured.safe_range
        if low < 0 and measured.unsteered.concept >= _AT_THE_HIGH_END:
            downwards = _far_enough(steering, measured, low)
            return min(-downwards, high) if neutral and high > 0 else downwards
        if high > 0:
            return high if measured.one_ended else _far_enough(steering, measured, high)
    share = _OPENING_SHARES.get(steering.directions[0].method, _OPENING_SHARE)
    return steering.strengths[steering.position(share * steering.limit)]


def _far_enough(steering: Steering, measured: Effect, edge: float) -> float:
    """The weakest push that does most of what the fluent range's `edge` does, where the text is about to break."""
    outwards = sorted((strength for strength in steering.strengths if 0 < strength / edge <= 1), key=abs)
    tried, leans = zip(*((point.strength, point.concept) for point in measured.curve), strict=True)
    moves = np.sign(edge) * (np.interp(outwards, tried, leans) - measured.unsteered.concept)
    return outwards[int(np.argmax(moves >= _MOST_OF_THE_MOVE * moves[-1]))] if moves[-1] >= LEAST_SHIFT else edge


def _mixed_in(sweep: Sweep) -> Steps[list[tuple[Steering, float]]]:
    """Each with its strength. They are always added, at their own layers, and none waits for training."""
    added = Intervention(mode="add", tokens=sweep.setup.intervention.tokens)
    mixed = []
    for concept in sweep.mix:
        study = Study(sweep.setup.model, concept.dataset)
        steer_method = "trained" if is_ready(study, concept.towards, ()) else quick_method(concept.dataset)
        steering = yield from concept_steering(study, concept.towards, (), steer_method)
        mixed.append((replace(steering, intervention=added), concept.strength))
    return mixed
