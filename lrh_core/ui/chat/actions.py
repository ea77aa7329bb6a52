"""What the visitor has done in the chat's widget. It numbers each action, and repeats it until the page has heard."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lrh_core.data import transcripts
from lrh_core.errors import LabError
from lrh_core.tools.chat.exchanges import exchanges_of
from lrh_core.tools.chat.options import MOST_CHARACTERS
from lrh_core.ui.blocks import components
from lrh_core.ui.session import state
from lrh_core.ui.session.chats import GaugeName, Lever
from lrh_core.ui.shell import chat_gauges


def hear() -> str:
    """Carry out the new ones. Returns why the last was refused, if it was."""
    session = state.session()
    for action in components.heard("chat", "actions") or ():
        if action["number"] > session.chat.handled:
            session.chat.handled = action["number"]
            session.chat.refusal = ""
            try:
                carry_out(action, {chat_gauges.id_of(name): name for name in chat_gauges.chosen()})
            except LabError as error:
                session.chat.refusal = str(error)
    return session.chat.refusal


def carry_out(action: dict[str, Any], shown: dict[str, GaugeName]) -> None:
    """One that no longer fits the chat, as the second click of two may not, does nothing."""
    chat = state.work().chat
    match action:
        case {"kind": "send", "text": str(text)} if text.strip() and not chat.pending:
            _send(_checked(text))
        case {"kind": "edit", "at": int(at), "text": str(text)} if text.strip() and 0 <= at < len(chat.exchanges):
            chat.edit(at, _checked(text))
        case {"kind": "stop"} if chat.pending:
            _stop()
        case {"kind": "retry"} if chat.exchanges and not chat.pending:
            chat.retry()
        case {"kind": "push", "gauge": gauge, "share": int(share) | float(share)} if chat.exchanges and gauge in shown:
            chat.push(Lever(shown[gauge], max(-1.0, min(1.0, share))))
        case {"kind": "keep"} if chat.exchanges and not chat.pending:
            chat.keep_other()
        case {"kind": "new"}:
            chat.start()
        case {"kind": "bring back"} if chat.put_away:
            chat.bring_back()
        case {"kind": "add", "text": str(text)} if text.strip():
            chat_gauges.add(text.strip())
        case {"kind": "remove", "gauge": gauge} if gauge in shown:
            chat_gauges.remove(shown[gauge])
        case {"kind": "rule", "rule": rule}:
            _set_rule(rule, shown)


def _checked(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise LabError(f"That is {len(text):,} characters, and a chat takes {MOST_CHARACTERS:,} at once. Send a part.")
    return text.encode(errors="replace").decode().strip()


def _send(text: str) -> None:
    if turns := transcripts.pasted(text):
        state.work().chat.start(exchanges_of(turns))
    else:
        state.work().chat.send(text)


def _stop() -> None:
    """What was written so far stays."""
    writing = state.session().chat.writing
    reply = writing and (writing.job.result or writing.job.progress.partial)
    answer = replace(reply.answer, stopped=not writing.job.done) if writing and reply and reply.answer.text else None
    state.work().chat.finish(answer)


def _set_rule(rule: Sequence[Any] | None, shown: dict[str, GaugeName]) -> None:
    match rule:
        case [when, 1 | -1 as side, push, 1 | -1 as aim] if when in shown and push in shown:
            state.choose(gauges=chat_gauges.chosen(), rule=(shown[when], side, shown[push], aim))
        case None:
            state.choose(rule=None)
