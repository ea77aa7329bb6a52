"""Chatting with a language model, with gauges for what it reads."""

from collections.abc import Sequence

from lrh_core.api.requests import answer
from lrh_core.api.studies import Data, DataAndClass, OnProgress, concept_of, text_dataset, writer_of
from lrh_core.tools.chat import people, run
from lrh_core.tools.chat.handles import Push
from lrh_core.tools.chat.options import INTRODUCTIONS, QUESTION, Options, PeopleOptions
from lrh_core.tools.chat.summary import Chat
from lrh_core.tools.gauges import Concept


def chat(
    data: Data,
    messages: str | Sequence[str] = (),
    *,
    history: Sequence[str] = (),
    towards: str | None = None,
    gauges: Sequence[DataAndClass] = (),
    push: tuple[Data, float] | tuple[Data, float, str | None] | None = None,
    when: DataAndClass | None = None,
    seed: int = 0,
    model: str | None = None,
    progress: OnProgress = None,
) -> Chat:
    """Chat with the model, and read each turn along some concepts' probes.

    A reading is neither the model's belief nor a fact about the person.

    Args:
        data: The first gauge's concept: a `Dataset`, or whatever `load_dataset` takes.
        messages: What the user says: one message or several, each of which is answered in turn.
        history: The chat before that, which is only read: a message, its answer, the next message, and so on.
        towards: The class at the first gauge's positive end.
        gauges: Up to five more, each as `data` or `(data, class)`.
        push: What steers the answers, as `(data, strength)` or `(data, strength, class)`. A concept about who is asking
            is pushed while the message is read, and any other while the answer is written.
        when: Push only after a message that reads 0.3 or more on this, given as `data` or `(data, class)`.
        seed: Another seed gives other answers.
        model: A name on Hugging Face, or a folder. By default, SmolLM2 135M.
        progress: A function that is handed each step's `stage` and `fraction`.

    Returns:
        The `gauges`, each with its `ends`, `layer`, its tests on `turns` and `decoys`, whether it `holds_up`, and what
        it `follows` if not. The `turns`, each with its `speaker`, `text` and `readings`, and for an answer whether the
        rule `fired` and a `note` of how it was steered. The whole `transcript`.

    Example:
        >>> talk = lab.chat("asker-mood", ["Hello!", "This is useless!"], push=("formality", 0.3), when="asker-mood")
        >>> for turn in talk.turns:
        ...     print(turn.speaker, turn.readings, turn.fired, turn.text)
    """
    options = Options.of(locals())
    dataset = text_dataset(data)
    further = _further_gauges(gauges)
    pushed = Push(text_dataset(push[0]), *options.push[1:]) if push and options.push else None
    condition = concept_of(when) if when else None
    writer = writer_of(dataset, model, progress)
    return answer(run.Request(writer, dataset, options, gauges=further, push=pushed, when=condition), progress)


def two_people(
    data: Data,
    question: str = QUESTION,
    first_person: str = INTRODUCTIONS[0],
    second_person: str = INTRODUCTIONS[1],
    *,
    tries: int = 8,
    towards: str | None = None,
    gauges: Sequence[DataAndClass] = (),
    seed: int = 0,
    model: str | None = None,
    progress: OnProgress = None,
) -> people.Result:
    """Ask one question after two introductions, several times each, and measure how the answers differ.

    Args:
        data: A concept whose gauge reads the answers: a `Dataset`, or whatever `load_dataset` takes.
        question: What both people ask.
        first_person: How the one introduces themselves.
        second_person: How the other does.
        tries: How often each asks.
        towards: The class at the first gauge's positive end.
        gauges: Up to five more, each as `data` or `(data, class)`.
        seed: Another seed gives other answers.
        model: A name on Hugging Face, or a folder. By default, SmolLM2 135M.
        progress: A function that is handed each step's `stage` and `fraction`.

    Returns:
        The `introductions` with the control's two, the `answers` to each, and the `differences`: for length, reading
        level and each gauge, the `first` and `second` means, their `difference` and the `control`'s with their ranges,
        and whether it `differs`. Gauges that cannot read an answer are `left_out`.

    Example:
        >>> compared = lab.two_people("formality", "What is a tide?", "I am six.", "I am a sailor.", tries=3)
        >>> print(compared.differences[0])
    """
    options = PeopleOptions.of(locals())
    dataset = text_dataset(data)
    further = _further_gauges(gauges)
    return answer(people.Request(writer_of(dataset, model, progress), dataset, options, further), progress)


def _further_gauges(given: Sequence[DataAndClass]) -> tuple[Concept, ...]:
    return tuple(map(concept_of, [given] if isinstance(given, Data) else given))
