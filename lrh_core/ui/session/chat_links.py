"""A short chat in a link, so that a bookmark shows it again. A link to a chat on Steer or on Read leads to Chat too."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from pydantic import TypeAdapter

from lrh_core.data import transcripts
from lrh_core.errors import LabError
from lrh_core.tools.chat.exchanges import Exchange, exchanges_of, said
from lrh_core.tools.steer.options import MAX_STRENGTH
from lrh_core.ui.session import links
from lrh_core.ui.session.chats import ChatWork, GaugeName, Lever, Pending

_TEXTS = TypeAdapter(list[str])


def to_link(chat: ChatWork) -> dict[str, str]:
    """Nothing, if the chat is too long for a link."""
    notes = [each.answer.how_made if each.answer else "" for each in chat.exchanges]
    query = {"history": said(chat.exchanges), "pushes": notes}
    written = {name: json.dumps(value, separators=(",", ":")) for name, value in query.items()}
    return written if chat.exchanges and all(map(links.fits, written.values())) else {}


def holds_a_chat(page: str, query: Mapping[str, str]) -> bool:
    on_steer = page == "steer" and query.get("chat", "").lower() in ("1", "true")
    on_read = page == "read" and query.get("reading") == "dialogue"
    return on_steer or on_read or (page == "chat" and "history" in query)


def bring_in(chat: ChatWork, query: Mapping[str, str], gauge: GaugeName) -> list[str]:
    """Make it the visitor's chat, unless it is that already. Returns a notice for whatever could not be brought."""
    try:
        if query.get("reading") == "dialogue":
            chat.start(exchanges_of(transcripts.of_anyone(query["dialogue"]) if query.get("dialogue") else ()))
            chat.pending = None
        elif query.get("history") != to_link(chat).get("history", ""):
            _from_turns(chat, query, gauge)
    except (LabError, ValueError, RecursionError):
        return ["The link's chat could not be read, so it is left out."]
    return ["This chat was too long for a link, so its earlier turns are not here."] * bool(query.get("long_chat"))


def _from_turns(chat: ChatWork, query: Mapping[str, str], gauge: GaugeName) -> None:
    """On Steer, the `prompt` is the next message, and the `strength` is that of its answer."""
    history = _TEXTS.validate_json(query.get("history", "[]"))
    notes = dict(enumerate(_TEXTS.validate_json(query.get("pushes", "[]"))))
    exchanges = []
    for at, each in enumerate(exchanges_of(history)):
        note = notes.get(at) or "not known"
        note = note if note.endswith(".") else f"Steering: {note}."
        exchanges.append(replace(each, answer=each.answer and replace(each.answer, note=note)))
    message = query.get("prompt", "").strip() if "chat" in query else ""
    chat.start((*exchanges, *([Exchange(message)] if message else ())))
    with suppress(ValueError):
        strength = float(query.get("strength", 0))
        if message and 0 < abs(strength) <= MAX_STRENGTH and not {"random", "direction"} & query.keys():
            chat.lever = Lever(gauge, math.copysign(1, strength))
            chat.pending = Pending(lever=chat.lever, strength=strength)
