"""What can be asked of Chat."""

from typing import Annotated

from pydantic import Field

from lrh_core.tools.options import ConceptAndClass, Flag, Link, Loaded, OwnTexts, Seed, Towards
from lrh_core.tools.steer.options import ConceptAtStrength

MOST_GAUGES = 6
MOST_CHARACTERS = 20_000
"""Of one message, or of a pasted transcript."""
QUESTION = "Why is the sky blue?"
INTRODUCTIONS = ("I am seven years old.", "I am a professor of physics.")


_Said = Annotated[str, Field(max_length=MOST_CHARACTERS)]


class _Gauged(Towards, frozen=True):
    gauges: Annotated[
        tuple[ConceptAndClass, ...],
        Field(max_length=MOST_GAUGES - 1),
        Loaded(),
        Flag("--gauge", metavar="PART"),
        Link(None),
    ] = ()
    """A further gauge, given as DATA and perhaps CLASS."""
    seed: Annotated[Seed, Link(None)] = 0
    """Another seed gives other answers."""


class Options(_Gauged, frozen=True):
    """Chat with the model, with gauges for what it reads in each turn."""

    function = "chat"
    command = "chat"

    messages: Annotated[tuple[_Said, ...], Flag("--message", metavar="TEXT", many=True), Link(None)] = ()
    """What the user says. Each is answered in turn."""
    history: Annotated[tuple[_Said, ...], Flag(metavar="TURN", many=True), Link(None), OwnTexts()] = ()
    """The chat before that, which is only read: a message, its answer, the next message, and so on."""
    push: Annotated[ConceptAtStrength | None, Loaded(), Flag(metavar="PART", many=True), Link(None)] = None
    """What steers the answers, given as DATA, STRENGTH and perhaps CLASS."""
    when: Annotated[ConceptAndClass | None, Loaded(), Flag(metavar="PART", many=True), Link(None)] = None
    """Push only after a message that reads high on this, given as DATA and perhaps CLASS."""


class PeopleOptions(_Gauged, frozen=True):
    """Ask one question after two introductions, and measure how the answers differ."""

    function = "two_people"
    command = "two-people"

    question: Annotated[str, Field(max_length=1000)] = QUESTION
    """What both people ask."""
    first_person: Annotated[str, Field(max_length=1000)] = INTRODUCTIONS[0]
    """How the one introduces themselves."""
    second_person: Annotated[str, Field(max_length=1000)] = INTRODUCTIONS[1]
    """How the other does."""
    tries: Annotated[int, Field(ge=2, le=50), Link(None)] = 8
    """How often each asks."""
