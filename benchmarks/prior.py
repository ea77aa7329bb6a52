"""Learn what the pushes towards all of the library's subjects have in common. `library.py` calls this."""

from collections.abc import Mapping

import numpy as np

from lrh_core.data.dataset import OTHERS
from lrh_core.models.language import LanguageModel
from lrh_core.models.objectives import Distillation
from lrh_core.models.values import Case, Prompt, Sampling
from lrh_core.runtime.steps import Steps, finish
from lrh_core.tools import cues
from lrh_core.tools.steer import words
from lrh_core.tools.steer.ascent import Vectors, ascend, no_push, push_gradient, pushes
from lrh_core.tools.steer.prior import Prior, unit_rows
from lrh_core.tools.steer.self_distillation import untrained_steering
from lrh_core.tools.steer.steering import Steering
from lrh_core.tools.steer.teacher import DRAFT_TOKENS, Draft, Teacher, Telling

_STRIDES = tuple(np.linspace(0.06, 0.02, 48).tolist())
_SUBJECTS_A_STEP = 8


def learn(model: LanguageModel, trained: Mapping[str, Vectors]) -> Prior:
    """`trained` has each subject's push, as strong as at the top of its fluent range."""
    untrained = finish(untrained_steering(model, (OTHERS, "any subject"), ()))
    gradients = [unit_rows(finish(words.gradients(model, [subject], untrained.layers))) for subject in trained]
    return Prior(
        mean_push=np.mean(list(trained.values()), axis=0),
        mean_gradient=np.mean(gradients, axis=0),
        correction=finish(_correction(model, untrained, np.stack(list(trained.values())))),
    )


def _correction(model: LanguageModel, untrained: Steering, subjects: np.ndarray) -> Steps[Vectors]:
    """Each draft's teacher is the model under that subject's push alone, kept from repeating itself.

    So all that there is to learn is how not to repeat, and it is learned on every subject at once.
    """
    tokenizer = yield from model.tokenizer()
    rng = np.random.default_rng(0)

    def gradient_at(step: int, correction: Vectors) -> Steps[Vectors]:
        chosen = rng.choice(subjects, _SUBJECTS_A_STEP, replace=False)
        openings = rng.choice(cues.openings("drafting"), _SUBJECTS_A_STEP, replace=False).tolist()
        corrected = [pushes(untrained, push + correction, -1) for push in chosen]
        sampling = Sampling(DRAFT_TOKENS, temperature=0.8, seed=step)
        rows = yield from model.generate([Prompt(opening) for opening in openings], corrected, sampling)
        cases: list[Case] = []
        logits = []
        for push, opening, row in zip(chosen, tokenizer.encode(openings), rows, strict=True):
            if len(row.tokens) == DRAFT_TOKENS:
                draft = Draft(opening, row.tokens)
                told = Telling(edits=pushes(untrained, push, -DRAFT_TOKENS))
                teacher = Teacher(sign=1, told=told, opposite=told, temperature=0.7)
                logits.append((yield from teacher.logits(model, [draft])))
                cases.append(draft.case([tokenizer.start], told.edits))
        objective = Distillation(np.concatenate(logits).astype(np.float32))
        return (yield from push_gradient(model, untrained, correction, 1, cases, objective, -DRAFT_TOKENS))

    return (yield from ascend(no_push(untrained), gradient_at, _STRIDES))
