"""A gauge as a handle: the direction that it pushes along, and how far."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from lrh_core.data.concepts import is_about_the_speaker
from lrh_core.data.dataset import Dataset
from lrh_core.methods.edits import Edit
from lrh_core.models.language import LanguageModel
from lrh_core.runtime import shipped
from lrh_core.runtime.steps import Steps
from lrh_core.runtime.tasks import task
from lrh_core.tools.chat.exchanges import Pushed
from lrh_core.tools.gauges import Concept
from lrh_core.tools.judge import judge
from lrh_core.tools.steer import tasks
from lrh_core.tools.steer.effect import calibrate
from lrh_core.tools.steer.options import Options
from lrh_core.tools.steer.request import Request, Setup
from lrh_core.tools.steer.steer_methods import concept_steering, quick_method
from lrh_core.tools.steer.steering import Intervention, Steering


class Push(NamedTuple):
    dataset: Dataset
    strength: float
    towards: str | None = None

    @property
    def concept(self) -> Concept:
        return Concept(self.dataset, self.towards)


@dataclass(frozen=True, eq=False)
class Handle:
    steering: Steering
    reach: tuple[float, float]
    """The fluent range; or until that has been measured in a chat, a cautious guess."""
    on_the_message: bool

    def pushed(self, strength: float, of_reach: bool) -> Pushed:
        """A strength `of_reach` is 1 at the top of the reach, and -1 at its bottom."""
        low, high = self.reach
        if of_reach:
            strength = round(strength * (high if strength > 0 else -low), 3)
        return Pushed(strength=strength, ends=self.steering.ends, on_the_message=self.on_the_message)

    def edits(self, strength: float, message: range) -> list[Edit]:
        edits = self.steering.edits(strength) if strength else ()
        if self.on_the_message:
            return [replace(edit, start=message.start, stop=message.stop) for edit in edits]
        return list(edits)


def setup(model: LanguageModel, concept: Concept) -> Setup[LanguageModel]:
    """The direction that comes with the app, or else the quick one. Nobody waits in a chat for one to be trained."""
    request = Request(model, concept.dataset, Options(towards=concept.unusual_towards))
    best = request.setup
    if not shipped.place(concept_steering(best.study, best.towards, (), best.steer_method).key):
        best = replace(best, steer_method=quick_method(concept.dataset))
    return replace(best, intervention=Intervention(tokens="prompt")) if is_about_the_speaker(concept.dataset) else best


def handle(model: LanguageModel, concept: Concept) -> Steps[Handle]:
    """It never waits for the fluent range."""
    chosen = setup(model, concept)
    steering = yield from tasks.direction(chosen)
    guess = abs(tasks.opening_strength(steering, tasks.effect(chosen).stored()))
    low, high = fluent_range(chosen).stored() or (-guess, guess)
    weakest = min(strength for strength in steering.strengths if strength > 0)
    reach = min(low, -weakest), max(high, weakest)
    return Handle(steering=steering, reach=reach, on_the_message=is_about_the_speaker(concept.dataset))


@task("chat.fluent_range", version=1)
def fluent_range(setup: Setup[LanguageModel]) -> Steps[tuple[float, float]]:
    """Of answers in a chat."""
    steering = yield from tasks.direction(setup)
    concept_judge = yield from judge(setup.model, setup.dataset, setup.towards)
    return (yield from calibrate(setup.model, steering, concept_judge, chat=True)).safe_range
