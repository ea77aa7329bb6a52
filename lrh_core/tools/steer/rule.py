"""Steering only those prompts that read high on some concept's gauge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lrh_core.models.language import LanguageModel
from lrh_core.models.values import Prompt
from lrh_core.runtime.steps import Steps, without_partial
from lrh_core.tools import gauges
from lrh_core.tools.gauges import Concept
from lrh_core.tools.steer import tasks
from lrh_core.tools.steer.request import Sweep


@dataclass(frozen=True)
class Condition:
    """Of one prompt."""

    reading: float
    unsteered: str | None
    """If the rule does not fire, what is written at every strength."""


def conditions(sweeps: Sequence[Sweep], when: Concept) -> Steps[tuple[Condition, ...]]:
    found = []
    for sweep in sweeps:
        reading = yield from _reading(sweep.setup.model, sweep.prompt, when)
        unsteered = None
        if reading < gauges.HIGH:
            sampling = replace(
                sweep.sampling, frequency_penalty=(yield from tasks.sweep_edits(sweep)).frequency_penalty
            )
            [row] = yield from without_partial(sweep.setup.model.generate([sweep.prompt], [()], sampling))
            unsteered = row.text
        found.append(Condition(reading, unsteered))
    return tuple(found)


def _reading(model: LanguageModel, prompt: Prompt, when: Concept) -> Steps[float]:
    """A gauge has learned from turns of a chat, so an opening is read as a message too."""
    gauge = yield from gauges.gauge(model, *when)
    whole = (yield from model.tokenizer()).conversation([*prompt.history, prompt.text.strip()])
    trace = yield from without_partial(model.converse(whole.tokens, gauges.monitor([gauge])))
    return float(trace.projections[0, whole.starts[-1] :].mean() - gauge.offset)
