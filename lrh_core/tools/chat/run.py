"""A whole chat, for Python and the command. The page answers one message at a time, with the same `turns.answer`."""

from dataclasses import dataclass

from lrh_core.errors import LabError
from lrh_core.models.language import language_model
from lrh_core.runtime.steps import Steps, without_partial
from lrh_core.tools.chat import turns
from lrh_core.tools.chat.exchanges import Exchange, ReadTurn, exchanges_of, said
from lrh_core.tools.chat.handles import Push
from lrh_core.tools.chat.options import Options
from lrh_core.tools.chat.turns import Question
from lrh_core.tools.gauges import Concept, Gauge
from lrh_core.tools.request import ToolRequest


@dataclass(frozen=True)
class Request(ToolRequest[Options]):
    options: Options
    gauges: tuple[Concept, ...] = ()
    """Beside the dataset's own."""
    push: Push | None = None
    when: Concept | None = None

    @property
    def concepts(self) -> tuple[Concept, ...]:
        return Concept(self.dataset, self.options.towards), *self.gauges


@dataclass(frozen=True, eq=False)
class Result:
    gauges: tuple[Gauge, ...]
    exchanges: tuple[Exchange, ...]
    turns: tuple[ReadTurn, ...]


def run(request: Request) -> Steps[Result]:
    options = request.options
    model = language_model(request.model)
    if request.when and not request.push:
        raise LabError("`when` says when to push, and there is no push. Give one too, such as formality at 0.4.")
    if options.messages and len(options.history) % 2:
        raise LabError("The history ends with a message that has no answer. Add one, or give that as a message.")
    found = yield from turns.gauges_of(model, request.concepts)
    exchanges = list(exchanges_of(options.history))
    for message in options.messages:
        question = Question(
            model=model,
            turns=(*said(exchanges), message.strip()),
            gauges=request.concepts,
            seed=options.seed,
            push=request.push,
            when=request.when,
        )
        reply = yield from without_partial(turns.answer(question))
        exchanges.append(Exchange(message.strip(), reply.answer))
    read = yield from turns.read(model, said(exchanges), request.concepts)
    return Result(gauges=tuple(found), exchanges=tuple(exchanges), turns=read)
