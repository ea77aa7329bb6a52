"""The chat itself. Its widget is drawn once in each run, and an answer streams into it over the progress socket."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from lrh_core.data.contrasts import contrast
from lrh_core.models.language import LanguageModel
from lrh_core.tools import cues
from lrh_core.tools.chat import handles, turns, view
from lrh_core.tools.chat.exchanges import ReadTurn, said
from lrh_core.tools.chat.handles import Push
from lrh_core.tools.chat.turns import Question, Reply
from lrh_core.tools.gauges import Concept
from lrh_core.ui.blocks import components
from lrh_core.ui.chat import actions, panel
from lrh_core.ui.chat.panel import Slot
from lrh_core.ui.session import state
from lrh_core.ui.session.chats import GaugeName, Pending, Writing
from lrh_core.ui.shell import chat_gauges, jobs
from lrh_core.views.blocks import Widget

_RULE_SHARE = 2 / 3
"""Of the fluent range, which is measured on shorter texts than most answers."""


def show(model: LanguageModel) -> tuple[Widget, list[Slot]]:
    """Returns the chat as it stands, for a report, and its gauges."""
    refusal = actions.hear()
    slots = panel.slots(model)
    ready = [slot for slot in slots if slot.gauge]
    writing = _write(model, ready)
    problem = "" if writing else _read(model, ready)
    _measure_ranges(model, is_busy=bool(writing))

    chat = state.work().chat
    rule = state.choices().chat.rule
    ids = {slot.name: slot.id for slot in slots}
    shown = view.widget(
        _exchanges(model),
        [slot.card for slot in slots],
        rule=rule and [ids[GaugeName(*rule[0])], rule[1], ids[GaugeName(*rule[2])], rule[3]],
    )
    live = {
        "alone": False,
        "handled": state.session().chat.handled,
        "writing": writing and writing.job.number,
        "lever": [ids[chat.lever.gauge], chat.lever.share] if chat.lever and chat.lever.gauge in ids else None,
        "problem": refusal or chat.problem or problem,
        "refused": bool(refusal),
        "canBringBack": bool(chat.put_away),
        "offered": list(chat_gauges.offered()),
        "suggestions": cues.openings("starting a chat"),
    }
    components.mount("chat", {**shown.data, **live}, "actions")
    jobs.listen(streams={writing.job: partial(_streamed, writing.gauges)} if writing else {})
    return shown, slots


def _write(model: LanguageModel, ready: Sequence[Slot]) -> Writing | None:
    """A gauge that is added or a rule that is set meanwhile does not start the answer again."""
    chat = state.work().chat
    session = state.session().chat
    begun = session.writing if session.writing and session.writing.pending is chat.pending else None
    session.writing = None
    if chat.pending is None:
        return None
    if begun and begun.question.model == model:
        question, names = begun.question, begun.gauges
    else:
        question, names = _question(model, ready, chat.pending), tuple(slot.id for slot in ready)
    job, problem = jobs.in_background(turns.answer, question)
    if job is None or problem:
        chat.finish(None, problem)
    elif job.done and job.result:
        chat.finish(job.result.answer)
        session.last_written = question, job.result.answer
        _remember(model, said(chat.exchanges), names, job.result.turns)
    else:
        session.writing = Writing(pending=chat.pending, question=question, gauges=names, job=job)
    return session.writing


def _question(model: LanguageModel, ready: Sequence[Slot], pending: Pending) -> Question:
    push = None
    when = None
    if pending.lever:
        dataset, towards = chat_gauges.concept_of(pending.lever.gauge)
        push = Push(dataset, pending.lever.share if pending.strength is None else pending.strength, towards)
    elif rule := state.choices().chat.rule:
        condition, side, pushed, aim = rule
        dataset, towards = chat_gauges.concept_of(GaugeName(*pushed))
        push = Push(dataset, aim * _RULE_SHARE, towards)
        when = chat_gauges.concept_of(GaugeName(*condition))
        when = when if side > 0 else Concept(when.dataset, contrast(*when).ends[0])
    return Question(
        model=model,
        turns=said(state.work().chat.exchanges),
        gauges=tuple(slot.concept for slot in ready),
        seed=pending.seed,
        push=push,
        of_reach=pending.strength is None,
        when=when,
    )


def _streamed(names: Sequence[str], reply: Reply) -> dict[str, Any]:
    message, answer = reply.turns[-2:]
    return {"message": view.turn("", message, names), "answer": view.answer(reply.answer, answer, names)}


def _versions() -> list[tuple[str, ...]]:
    """The chat as it is kept, and then with the answer that stands beside the last."""
    exchanges = state.work().chat.exchanges
    kept = said(exchanges)
    other = exchanges[-1].other if exchanges else None
    return [kept, *([(*kept[: 2 * len(exchanges) - 1], other.text)] if other else [])]


def _read(model: LanguageModel, ready: Sequence[Slot]) -> str:
    """Have the gauges read whatever they have not. Returns why they cannot, if so."""
    names = tuple(slot.id for slot in ready)
    for version in _versions() if ready else ():
        read_by = (_known(model, version[: count + 1])[1] for count in range(len(version)))
        if all(set(names) <= set(each) for each in read_by):
            continue
        job, problem = jobs.in_background(turns.read, model, version, tuple(slot.concept for slot in ready))
        if not (job and job.done and job.result):
            return problem
        _remember(model, version, names, job.result)
    return ""


def _remember(model: LanguageModel, chat: tuple[str, ...], names: tuple[str, ...], read: Sequence[ReadTurn]) -> None:
    known = state.work().chat.read
    known.update({(model.fingerprint, chat[: count + 1]): (turn, names) for count, turn in enumerate(read)})
    versions = _versions()
    for reader, turns_so_far in list(known):
        if reader != model.fingerprint or all(version[: len(turns_so_far)] != turns_so_far for version in versions):
            del known[reader, turns_so_far]


def _known(model: LanguageModel, turns_so_far: tuple[str, ...]) -> tuple[ReadTurn | None, tuple[str, ...]]:
    return state.work().chat.read.get((model.fingerprint, turns_so_far), (None, ()))


def _exchanges(model: LanguageModel) -> list[dict[str, Any]]:
    exchanges = state.work().chat.exchanges
    kept = said(exchanges)
    drawn = []
    for at, each in enumerate(exchanges):
        asked = kept[: 2 * at + 1]
        versions = {"answer": each.answer, "other": each.other if at == len(exchanges) - 1 else None}
        answers = {
            name: answer and view.answer(answer, *_known(model, (*asked, answer.text)))
            for name, answer in versions.items()
        }
        drawn.append({"message": view.turn(each.message, *_known(model, asked)), **answers})
    return drawn


def _measure_ranges(model: LanguageModel, is_busy: bool) -> None:
    """In idle time, for the gauges that the visitor has pushed. Later pushes then keep within the range."""
    lever = state.work().chat.lever
    rule = state.choices().chat.rule
    pushed = [*([lever.gauge] if lever else ()), *([GaugeName(*rule[2])] if rule else ())]
    for name in dict.fromkeys(() if is_busy else pushed):
        if name in chat_gauges.chosen():
            jobs.ahead(handles.fluent_range, handles.setup(model, chat_gauges.concept_of(name)))
