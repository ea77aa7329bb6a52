"""A visitor's chat, and what they can do to it. It is part of their work, since most chats outgrow a link."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from lrh_core.runtime.local.client import Job
from lrh_core.tools.chat.exchanges import Answer, Exchange, ReadTurn

if TYPE_CHECKING:
    from lrh_core.tools.chat.turns import Question, Reply


class GaugeName(NamedTuple):
    concept: str
    """By its name in a link."""
    towards: str | None = None


class Lever(NamedTuple):
    """How far a gauge's handle is pushed, from -1 to 1."""

    gauge: GaugeName
    share: float


@dataclass(frozen=True)
class Pending:
    """The answer that the last message is waiting for."""

    seed: int = 0
    lever: Lever | None = None
    """Without one, the rule applies."""
    strength: float | None = None
    """In place of the lever's share, for a link that gives it."""


@dataclass
class ChatWork:
    exchanges: tuple[Exchange, ...] = ()
    pending: Pending | None = None
    lever: Lever | None = None
    """Where a handle stands for the last answer."""
    problem: str = ""
    """Why the last message has no new answer."""
    put_away: tuple[Exchange, ...] = ()
    """The chat as it was before it was last cleared, replaced or cut back."""
    read: dict[tuple[object, tuple[str, ...]], tuple[ReadTurn | None, tuple[str, ...]]] = field(
        default_factory=dict, compare=False
    )
    """By the model and the turns up to one: that turn as it was read, and the ids of the gauges that read it."""

    def send(self, message: str) -> None:
        self._ask((*self.exchanges, Exchange(message)), Pending())

    def edit(self, at: int, message: str) -> None:
        """All that followed is put away."""
        self.put_away = self.exchanges
        self._ask((*self.exchanges[:at], Exchange(message)), Pending())

    def retry(self) -> None:
        """Another roll of the dice, with no push of the visitor's."""
        *earlier, last = self.exchanges
        seed = last.answer.seed + 1 if last.answer else 0
        self._ask((*earlier, Exchange(last.message, other=last.answer)), Pending(seed=seed))

    def push(self, lever: Lever) -> None:
        """The same dice, so that only the push differs. The original stays beside it, however often it is pushed."""
        *earlier, last = self.exchanges
        original = last.other if self.lever or not last.answer else last.answer
        if not lever.share and original:
            self._settle((*earlier, Exchange(last.message, original)))
            return
        pending = Pending(seed=original.seed if original else 0, lever=lever)
        self._ask((*earlier, Exchange(last.message, other=original)), pending)

    def keep_other(self) -> None:
        *earlier, last = self.exchanges
        if last.other:
            self._settle((*earlier, Exchange(last.message, answer=last.other, other=last.answer)))

    def finish(self, answer: Answer | None, problem: str = "") -> None:
        """With no answer, the version that stood beside it is kept."""
        *earlier, last = self.exchanges
        self.exchanges = *earlier, replace(last, answer=answer) if answer else Exchange(last.message, last.other)
        self.pending = None
        self.lever = self.lever if answer else None
        self.problem = problem

    def start(self, exchanges: tuple[Exchange, ...] = ()) -> None:
        """A new chat, which may have been pasted. If it ends with a message, that is answered."""
        self.put_away = self.exchanges or self.put_away
        self._settle(exchanges)
        if exchanges and not exchanges[-1].answer:
            self.pending = Pending()

    def bring_back(self) -> None:
        earlier = self.put_away
        self.put_away = self.exchanges
        self._settle(earlier)

    def _ask(self, exchanges: tuple[Exchange, ...], pending: Pending) -> None:
        self._settle(exchanges)
        self.pending = pending
        self.lever = pending.lever

    def _settle(self, exchanges: tuple[Exchange, ...]) -> None:
        self.exchanges = exchanges
        self.pending = None
        self.lever = None
        self.problem = ""


@dataclass(frozen=True, eq=False)
class Writing:
    """A pending answer's job, with the question and the gauges' ids as they stood when it began."""

    pending: Pending
    question: "Question"
    gauges: tuple[str, ...]
    job: "Job[Reply]"


@dataclass
class ChatState:
    """The part that lasts as long as the connection."""

    handled: int = 0
    """The number of the last action that the page has heard of."""
    refusal: str = ""
    """Why that action was refused."""
    writing: Writing | None = None
    last_written: "tuple[Question, Answer] | None" = None
