"""The rival that steering has to beat: just asking."""

from dataclasses import dataclass, replace

import numpy as np

from lrh_core.models.protocol import GenerativeModel
from lrh_core.models.values import Prompt, Sampling, Written
from lrh_core.runtime.steps import Steps, part
from lrh_core.runtime.tasks import task
from lrh_core.tools.cues import suggested_prompts
from lrh_core.tools.steer.effect import write_and_judge
from lrh_core.tools.steer.fluency import fluency
from lrh_core.tools.steer.run import judge
from lrh_core.tools.study import Study


@dataclass(frozen=True)
class Asked:
    """The means over the test prompts, with the instruction for each end."""

    concept: tuple[float, float]
    fluency: tuple[float, float]


def instructed(prompt: Prompt, instruction: str) -> Prompt:
    return replace(prompt, text=f"{prompt.text} {instruction}" if prompt.chat else f"{instruction}\n\n{prompt.text}")


@task
def answers(
    model: GenerativeModel, prompt: Prompt, instructions: tuple[str, str], sampling: Sampling
) -> Steps[tuple[Written, ...]]:
    """What the unedited model writes when it is told to be at each end."""
    prompts = [instructed(prompt, instruction) for instruction in instructions]
    return (yield from model.generate(prompts, [(), ()], sampling))


@task
def measure_asking(study: Study, towards: str | None, instructions: tuple[str, str], chat: bool) -> Steps[Asked]:
    """The same prompts, length and judge as for steering. The judge does not see the instruction."""
    concept_judge = yield from judge(study, towards)
    transformer = yield from study.language_model.load()
    prompts = [Prompt(text, chat) for text in suggested_prompts(study.dataset, chat)]
    given = [*prompts, *(instructed(prompt, instruction) for instruction in instructions for prompt in prompts)]
    steps = write_and_judge(transformer, concept_judge, prompts, [()] * len(given), given)
    concept, trouble = np.mean((yield from part(steps, "Asking in the prompt")), axis=2)
    fluent = fluency(trouble - trouble[0])
    return Asked((float(concept[1]), float(concept[2])), (float(fluent[1]), float(fluent[2])))
