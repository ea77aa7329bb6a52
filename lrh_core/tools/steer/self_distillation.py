"""The trained direction: a constant push at each layer, under which the model imitates a teacher on its own drafts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float

from lrh_core.data.contrasts import Contrast
from lrh_core.data.dataset import Dataset
from lrh_core.errors import LabError
from lrh_core.methods.directions import shuffled_ends
from lrh_core.models.language import LanguageModel
from lrh_core.models.objectives import Distillation
from lrh_core.models.values import Prompt, Sampling
from lrh_core.runtime.steps import Steps, part
from lrh_core.tools import cues
from lrh_core.tools.steer import words
from lrh_core.tools.steer.ascent import STAGE, Vectors, ascend, no_push, push_gradient, pushes
from lrh_core.tools.steer.fitting import fit
from lrh_core.tools.steer.prior import prior_for
from lrh_core.tools.steer.steering import SELF_DISTILLED, Steering
from lrh_core.tools.steer.teacher import DRAFT_TOKENS, REPEAT_PENALTY, Draft, Teacher, Telling

_INTRODUCTION = "The following text is all about {} ({}).\n\n"
_NO_SUBJECT = _INTRODUCTION.format("everyday life", "home, work, friends, people, things, time")
_ASSOCIATES = 6
"""How many an introduction names. They keep the teacher from merely repeating the word."""

_DRAFTS = 16
"""In each round, for each end."""
_DRAFT_TEMPERATURE = 0.8
_BATCH = 8

_TOLD_STRENGTH = 1.1
_START_STRENGTH = 1.4
"""Of the push that fits the examples, which by itself is too weak to overcome a plain prompt."""
_LIMIT_FOR_EXAMPLES = 0.8


@dataclass(frozen=True)
class _Schedule:
    strides: tuple[float, ...]
    """In each round, the most that one step moves a vector. They end about 0.7 long, which a slider to 1 takes in."""
    steps_a_round: int


_FROM_NOTHING = _Schedule(strides=(0.15, 0.09, 0.06), steps_a_round=6)
_FROM_A_GUESS = _Schedule(strides=(0.1, 0.06), steps_a_round=4)
_FROM_EXAMPLES = _Schedule(strides=(0.08, 0.05), steps_a_round=4)


@dataclass(frozen=True, eq=False)
class _Batch:
    sign: int
    drafts: Sequence[Draft]
    teacher_logits: Float[np.ndarray, "place vocabulary"]


def from_words(
    model: LanguageModel, typed: Sequence[str], ends: tuple[str, str], layers: tuple[int, ...]
) -> Steps[Steering]:
    """From the prior's guess, where there is one. Its correction is added last, since the teacher would undo it."""
    prior = prior_for(model, typed, layers)
    if prior is None:
        return (yield from from_nothing(model, typed, ends, layers))
    untrained = yield from untrained_steering(model, ends, layers)
    guess = prior.guess((yield from words.gradients(model, typed, untrained.layers)))
    vectors = yield from _distil(model, untrained, (yield from _teachers(model, typed)), guess, _FROM_A_GUESS)
    return (yield from _for_words(model, typed, untrained, vectors + prior.correction))


def from_nothing(
    model: LanguageModel, typed: Sequence[str], ends: tuple[str, str], layers: tuple[int, ...]
) -> Steps[Steering]:
    untrained = yield from untrained_steering(model, ends, layers)
    teachers = yield from _teachers(model, typed)
    vectors = yield from _distil(model, untrained, teachers, no_push(untrained), _FROM_NOTHING)
    return (yield from _for_words(model, typed, untrained, vectors))


def _teachers(model: LanguageModel, typed: Sequence[str]) -> Steps[list[Teacher]]:
    """Each is told its subject. Two opposites take turns, and each is guided away from the other."""
    tellings = [Telling(_NO_SUBJECT)]
    for word in typed:
        associates = (yield from words.lexicon(model, word)).associates
        tellings.append(Telling(_INTRODUCTION.format(word, ", ".join(associates[:_ASSOCIATES]))))
    low, high = tellings[-2:]
    towards = Teacher(sign=1, told=high, opposite=low, temperature=0.5, word=typed[-1])
    away = replace(towards, sign=-1, told=low, opposite=high, word=typed[0])
    return [towards, away][: len(typed)]


def _for_words(model: LanguageModel, typed: Sequence[str], untrained: Steering, vectors: Vectors) -> Steps[Steering]:
    trained = yield from words.steering_along(model, vectors, untrained.layers, SELF_DISTILLED, untrained.ends)
    return replace(trained, associates=(yield from words.lexicon(model, typed[-1])).associates)


def from_examples(
    model: LanguageModel, dataset: Dataset, between: Contrast, layers: tuple[int, ...]
) -> Steps[Steering]:
    """For one end. The teacher is told by the push that fits its examples: shown them, it would copy their phrases."""
    untrained = yield from untrained_steering(model, between.ends, layers)
    rows = shuffled_ends(between.sides, dataset.split_groups, 1)[1]
    fitted = yield from part(fit(model, untrained, [dataset.texts[row] for row in rows]), STAGE, 0, 0.35)
    told = Telling(edits=pushes(untrained, _TOLD_STRENGTH * fitted, -DRAFT_TOKENS))
    teacher = Teacher(sign=1, told=told, opposite=Telling(), temperature=0.7)
    steps = _distil(model, untrained, [teacher], _START_STRENGTH * fitted, _FROM_EXAMPLES)
    vectors = yield from part(steps, STAGE, 0.35, 1)
    trained = yield from words.steering_along(model, vectors, untrained.layers, SELF_DISTILLED, untrained.ends)
    return replace(trained, limit=_LIMIT_FOR_EXAMPLES)


def untrained_steering(model: LanguageModel, ends: tuple[str, str], layers: tuple[int, ...]) -> Steps[Steering]:
    info = yield from model.require_writer()
    layers = layers or words.trained_layers(info.blocks)
    return (yield from words.steering_along(model, np.zeros((len(layers), info.width)), layers, SELF_DISTILLED, ends))


def _distil(
    model: LanguageModel, untrained: Steering, teachers: Sequence[Teacher], start: Vectors, schedule: _Schedule
) -> Steps[Vectors]:
    """Each round adds new drafts, written under the push as it stands, so that the teacher corrects its mistakes."""
    tokenizer = yield from model.tokenizer()
    openings = cues.openings("drafting")
    batches: list[_Batch] = []

    def gradient_at(step: int, vectors: Vectors) -> Steps[Vectors]:
        finished_rounds, turn = divmod(step, schedule.steps_a_round)
        if not turn:
            fresh = openings[finished_rounds * _DRAFTS :][:_DRAFTS]
            by_end = []
            for teacher in teachers:
                drafts = yield from _write(model, teacher, fresh, untrained, vectors)
                by_end.append((yield from _taught(model, teacher, drafts)))
            batches[:0] = [batch for turns in zip(*by_end, strict=False) for batch in turns]
            del batches[schedule.steps_a_round :]
        batch = batches[turn % len(batches)]
        cases = [draft.case([tokenizer.start]) for draft in batch.drafts]
        objective = Distillation(batch.teacher_logits.astype(np.float32))
        return (yield from push_gradient(model, untrained, vectors, batch.sign, cases, objective, -DRAFT_TOKENS))

    return (yield from ascend(start, gradient_at, np.repeat(schedule.strides, schedule.steps_a_round).tolist()))


def _write(
    model: LanguageModel, teacher: Teacher, openings: Sequence[str], untrained: Steering, vectors: Vectors
) -> Steps[list[Draft]]:
    """Before there is a push, the unsteered model writes after the teacher's introduction.

    A text that stops early is left out, so that the push starts equally far back in all.
    """
    tokenizer = yield from model.tokenizer()
    sampling = Sampling(DRAFT_TOKENS, _DRAFT_TEMPERATURE)
    introduction = ""
    if not vectors.any():
        sampling = replace(sampling, frequency_penalty=REPEAT_PENALTY)
        introduction = teacher.told.introduction
    prompts = [Prompt(introduction + opening) for opening in openings]
    rows = yield from model.generate(prompts, [pushes(untrained, teacher.sign * vectors, -1)] * len(prompts), sampling)
    texts = zip(tokenizer.encode(openings), rows, strict=True)
    drafts = [Draft(opening, row.tokens) for opening, row in texts if len(row.tokens) == DRAFT_TOKENS]
    if not drafts:
        raise LabError("This model ends its texts too soon to teach itself. Choose another method.")
    return drafts


def _taught(model: LanguageModel, teacher: Teacher, drafts: Sequence[Draft]) -> Steps[list[_Batch]]:
    batches = []
    for first in range(0, len(drafts), _BATCH):
        some = drafts[first : first + _BATCH]
        batches.append(_Batch(teacher.sign, some, (yield from teacher.logits(model, some))))
    return batches
