"""A chat's turns as the gauges read them, and the writing of one answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lrh_core.errors import LabError
from lrh_core.models.hub.catalog import title
from lrh_core.models.language import LanguageModel
from lrh_core.models.values import Conversation, Sampling, Trace
from lrh_core.runtime.steps import Progress, Steps, relay, without_partial
from lrh_core.tools import gauges
from lrh_core.tools.chat import handles
from lrh_core.tools.chat.exchanges import Answer, ReadTurn
from lrh_core.tools.chat.handles import Push
from lrh_core.tools.gauges import HIGH, MOST_TOKENS, Concept, Gauge
from lrh_core.tools.scaled_probes import joined

_ANSWER = Sampling(least_tokens=180, tokens=260)
"""Most answers end by themselves. One that runs on stops with a sentence."""


@dataclass(frozen=True)
class Question:
    """All that an answer depends on."""

    model: LanguageModel
    turns: tuple[str, ...]
    """The chat so far, which ends with the user's message."""
    gauges: tuple[Concept, ...]
    seed: int = 0
    push: Push | None = None
    of_reach: bool = False
    """Whether the push's strength is a share of the fluent range."""
    when: Concept | None = None
    """With it, the push is made only if the message reads high on this."""


@dataclass(frozen=True, eq=False)
class Reply:
    answer: Answer
    turns: tuple[ReadTurn, ...]
    """The whole chat's, the answer last. While it is being written, only the message's and the answer's."""


def read(model: LanguageModel, turns: Sequence[str], concepts: Sequence[Concept]) -> Steps[tuple[ReadTurn, ...]]:
    if not turns:
        return ()
    found = yield from gauges_of(model, concepts)
    whole = yield from _tokens(model, turns, room_for=0)
    trace = yield from without_partial(model.converse(whole.tokens, gauges.monitor(found)))
    return tuple(_turn(found, trace, *turn) for turn in zip(whole.starts, whole.pieces, strict=True))


def answer(question: Question) -> Steps[Reply]:
    """The partial results hold the answer so far. A push's direction is not looked for unless it is needed."""
    model = question.model
    if not (yield from model.require_writer()).chats:
        raise LabError(f"{title(model.name)} was not trained to chat. Choose a model that was, such as SmolLM2.")
    if not question.turns[-1].strip():
        raise LabError("The message is empty. Type something for the model to answer.")
    sampling = yield from answer_sampling(model, question.seed)
    tokenizer = yield from model.tokenizer()
    whole = yield from _tokens(model, question.turns, room_for=sampling.tokens)
    prompt = (*whole.tokens, *tokenizer.chat_separators(len(question.turns))[-1])
    message = whole.starts[-1], whole.pieces[-1]
    found = yield from gauges_of(model, question.gauges)

    written = Answer(text="", model=title(model.name), seed=question.seed)
    if question.when:
        written = replace(written, fired=(yield from _meets(question)))
    edits = []
    if question.push and written.fired is not False:
        handle = yield from without_partial(handles.handle(model, question.push.concept))
        pushed = handle.pushed(question.push.strength, question.of_reach)
        written = replace(written, pushed=pushed if pushed.strength else None)
        edits = handle.edits(pushed.strength, message=range(whole.starts[-1], len(whole.tokens)))
        sampling = replace(sampling, frequency_penalty=handle.steering.frequency_penalty if edits else 0.0)

    def so_far(progress: Progress) -> Progress:
        if (trace := progress.partial) is None:
            return progress
        turns = _turn(found, trace, *message), _turn(found, trace, len(prompt), trace.pieces)
        return replace(progress, partial=Reply(replace(written, text=trace.written.text.strip()), turns))

    trace = yield from relay(model.converse(prompt, gauges.monitor(found), edits, sampling), so_far)
    written = replace(written, text=trace.written.text.strip())
    # The model may have spelt a word in other tokens than a reader would. Only from there on is anything read again.
    last_seen = so_far(Progress("Reading", partial=trace))
    steps = relay(read(model, (*question.turns, written.text), question.gauges), lambda _: last_seen)
    return Reply(written, (yield from steps))


def answer_sampling(model: LanguageModel, seed: int) -> Steps[Sampling]:
    """An answer takes an eighth of a short context at most."""
    most = min(_ANSWER.tokens, max(2, (yield from model.describe()).context // 8))
    assert _ANSWER.least_tokens
    return replace(_ANSWER, tokens=most, least_tokens=most * _ANSWER.least_tokens // _ANSWER.tokens, seed=seed)


def gauges_of(model: LanguageModel, concepts: Sequence[Concept]) -> Steps[list[Gauge]]:
    found = []
    for concept in concepts:
        found.append((yield from gauges.gauge(model, *concept)))
    return found


def _meets(question: Question) -> Steps[bool]:
    """Whether the last message reads high on the rule's gauge, which is one of the chat's own if it can be."""
    assert question.when
    shown, sign = gauges.among(question.gauges, question.when)
    turns = yield from read(question.model, question.turns, question.gauges if shown is not None else [question.when])
    return bool(sign * turns[-1].means[shown or 0] >= HIGH)


def _tokens(model: LanguageModel, turns: Sequence[str], room_for: int) -> Steps[Conversation]:
    tokenizer = yield from model.tokenizer()
    most = min(MOST_TOKENS, (yield from model.describe()).context)
    # Far too long a chat is refused without the time that tokenising it would take.
    whole = tokenizer.conversation(turns) if sum(map(len, turns)) <= 100 * most else None
    closing = len(tokenizer.chat_separators(len(turns))[-1]) if room_for else 0
    if whole is None or len(whole.tokens) + closing + room_for > most:
        raise LabError(
            f"A chat with this model can hold {most:,} tokens, about {most * 3 // 4:,} words, with the next answer. "
            "Shorten your message, or start a new chat."
        )
    return whole


def _turn(found: Sequence[Gauge], trace: Trace, start: int, pieces: Sequence[str]) -> ReadTurn:
    offsets = np.array([gauge.offset for gauge in found])[:, None]
    known = trace.projections[:, start : start + len(pieces)] - offsets
    readings = np.pad(known, ((0, 0), (0, len(pieces) - known.shape[1])), constant_values=np.nan)
    means = known.mean(axis=1) if known.shape[1] else np.full(len(found), np.nan)
    return ReadTurn(*joined(pieces, readings), means=means)
