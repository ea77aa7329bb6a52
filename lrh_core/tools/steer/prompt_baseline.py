"""The rival that steering has to beat, just asking, with instructions of the user's own."""

import numpy as np

from lrh_core.models.protocol import GenerativeModel
from lrh_core.models.values import Generation, Prompt, Sampling
from lrh_core.runtime.steps import Steps, part
from lrh_core.runtime.tasks import task
from lrh_core.tools.cues import verdict_prompts
from lrh_core.tools.judge import judge
from lrh_core.tools.steer.effect import Condition, instructed, write_and_judge
from lrh_core.tools.steer.request import Setup
from lrh_core.tools.steer.tasks import direction


@task("steer.prompting.answers", version=1)
def answers(
    model: GenerativeModel, prompt: Prompt, instructions: tuple[str, str], sampling: Sampling
) -> Steps[tuple[Generation, ...]]:
    """What the unedited model writes when it is told to be at each end."""
    prompts = [instructed(prompt, instruction) for instruction in instructions]
    return (yield from model.generate(prompts, [(), ()], sampling))


@task("steer.prompting.asked_shift", version=3)
def asked_shift(setup: Setup, instructions: tuple[str, str], chat: bool) -> Steps[float]:
    """As `Effect.asked_shift`, with these instructions."""
    steering = yield from direction(setup)
    concept_judge = yield from judge(setup.model, setup.dataset, setup.towards)
    prompts = [Prompt(text, chat) for text in verdict_prompts(setup.dataset, chat)]
    bottom = Condition(0) if concept_judge.one_ended else Condition(-1, instruction=instructions[0])
    conditions = [bottom, Condition(1, instruction=instructions[1])]
    sampling = Sampling(frequency_penalty=steering.frequency_penalty)
    steps = write_and_judge(setup.model, concept_judge, prompts, conditions, sampling)
    low, high = yield from part(steps, "Asking in the prompt")
    return float(np.mean(high.score - low.score))
