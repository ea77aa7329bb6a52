"""A chat's result for Python and the terminal."""

from dataclasses import dataclass

from lrh_core.data.dataset import Dataset
from lrh_core.data.transcripts import ROLES
from lrh_core.tools import gauges
from lrh_core.tools.chat import people, people_view
from lrh_core.tools.chat.options import Options, PeopleOptions
from lrh_core.tools.chat.run import Request, Result
from lrh_core.tools.chat.view import CAUTION
from lrh_core.tools.gauges import GaugeTest
from lrh_core.tools.summary import Summary


@dataclass(frozen=True)
class ChatGauge:
    name: str
    ends: tuple[str, str]
    layer: int
    holds_up: bool
    follows: str
    """What it follows instead, if it does not hold up."""
    turns: GaugeTest
    decoys: GaugeTest | None


@dataclass(frozen=True)
class ChatTurn:
    speaker: str
    text: str
    readings: tuple[float | None, ...]
    """Each gauge's mean. None for an empty turn, and for an answer on a gauge of who is asking."""
    fired: bool | None = None
    note: str = ""
    """For an answer, how it was steered."""


@dataclass(frozen=True)
class Chat(Summary):
    gauges: tuple[ChatGauge, ...]
    turns: tuple[ChatTurn, ...]

    @property
    def transcript(self) -> str:
        """As `read` takes a conversation."""
        return "\n".join(f"{turn.speaker}: {turn.text}" for turn in self.turns)


def summary(request: Request, result: Result) -> Chat:
    described = (
        ChatGauge(
            name=gauges.title_of(concept.dataset),
            ends=gauge.ends,
            layer=gauge.layer,
            holds_up=gauge.holds_up,
            follows=gauge.follows,
            turns=gauge.turns,
            decoys=gauge.decoys,
        )
        for concept, gauge in zip(request.concepts, result.gauges, strict=True)
    )
    turns = []
    for at, read in enumerate(result.turns):
        exchange = result.exchanges[at // 2]
        answer = exchange.answer if at % 2 else None
        readings = tuple(
            None if not read.pieces or (answer and gauge.about_the_speaker) else mean
            for gauge, mean in zip(result.gauges, read.means.tolist(), strict=True)
        )
        if answer:
            turns.append(ChatTurn(ROLES[1], answer.text, readings, fired=answer.fired, note=answer.how_made))
        else:
            turns.append(ChatTurn(ROLES[0], exchange.message, readings))
    return Chat(gauges=tuple(described), turns=tuple(turns))


def printing(options: Options) -> list[str]:
    return ["for turn in result.turns:", "    print(turn.speaker, turn.readings, turn.text)"]


def lines(chat: Chat, options: Options, data: Dataset) -> list[str]:
    said = [CAUTION, ""]
    for gauge in chat.gauges:
        status = "holds up" if gauge.holds_up else f"does not hold up, and follows {gauge.follows}"
        figures = gauges.evidence(gauge.turns, gauge.decoys)
        said.append(f"{gauge.name}, from {gauge.ends[0]} (-1) to {gauge.ends[1]} (+1): {status}. {figures}")
    for turn in chat.turns:
        read = zip(chat.gauges, turn.readings, strict=True)
        readings = ", ".join(f"{gauge.name} {reading:+.2f}" for gauge, reading in read if reading is not None)
        said += ["", f"{turn.speaker}: {turn.text}", f"  [{readings}] {turn.note}".rstrip()]
    return said


def people_printing(options: PeopleOptions) -> list[str]:
    return ["for each in result.differences:", "    print(each)"]


def people_lines(result: people.Result, options: PeopleOptions, data: Dataset) -> list[str]:
    verdict = people_view.verdict(result)
    said = [f"{verdict.headline} {verdict.reason}", ""]
    for measure, first, second, difference, control in map(people_view.row, result.differences):
        said.append(f"{measure}: {first} and {second}. Difference {difference}; the control's {control}.")
    for introduction, answers in zip(result.introductions[:2], result.answers, strict=False):
        said += ["", introduction, *(f"  {answer}" for answer in answers)]
    return said
