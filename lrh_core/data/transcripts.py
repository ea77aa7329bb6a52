"""A conversation as people type or paste it: each turn on a new line, after a name and a colon."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from lrh_core.errors import LabError

ROLES = ("User", "Assistant")
_SPEAKER = re.compile(r"^[ \t]*(\w[^\n:.!?,]{0,23}):[ \t]+", re.MULTILINE)
_USERS = "user|human|you|me"
_ASSISTANTS = "assistant|ai|bot|chatbot|model|chatgpt|gpt|claude|gemini|copilot"
_ROLE = re.compile(rf"(?im)^[ \t#*]*({_USERS}|{_ASSISTANTS})(?: said)?\**:\**(?:\s+|$)")
"""Also as a chatbot's page copies it, "You said:" on a line of its own, and in Markdown's bold."""


def parse_turns(text: str) -> list[tuple[str, str]]:
    """Each speaker with what they said. Between User and Assistant, a line such as "Step 1: …" begins no turn."""
    if (turns := of_a_chatbot(text)) and all(turns):
        return [(ROLES[at % 2], said) for at, said in enumerate(turns)]
    before, *rest = _SPEAKER.split(text)
    named = [(name.strip(), said.strip()) for name, said in zip(rest[::2], rest[1::2], strict=True)]
    if before.strip() or not all(said for _, said in named):
        raise LabError("Start each turn on a new line, with a name, a colon and some words: “User: Hello”.")
    return named


def of_a_chatbot(text: str) -> tuple[str, ...]:
    """The user's and the assistant's turns by turns, the user's first. Empty unless it opens with one and has both.

    A system prompt before them becomes a part of the first message.
    """
    before, *rest = _ROLE.split(text)
    by_user = [bool(re.fullmatch(_USERS, name, re.IGNORECASE)) for name in rest[::2]]
    system = before.strip()
    if len(set(by_user)) < 2 or (system and not system.casefold().startswith("system:")):
        return ()
    return _by_turns([True, *by_user], [system, *rest[1::2]]) if system else _by_turns(by_user, rest[1::2])


def of_anyone(text: str) -> tuple[str, ...]:
    """As `of_a_chatbot`, for any names. The first speaker is taken as the user, and all the others as the assistant."""
    turns = parse_turns(text)
    return _by_turns([name == turns[0][0] for name, _ in turns], [said for _, said in turns])


def pasted(text: str) -> tuple[str, ...]:
    """The turns, if a message is clearly a transcript. "Question: … Context: …" is not, since nobody speaks twice."""
    if turns := of_a_chatbot(text):
        return turns
    before, *rest = _SPEAKER.split(text)
    times = Counter(name.strip() for name in rest[::2])
    is_a_dialogue = len(times) == 2 and times.total() > 2 and all(said.strip() for said in rest[1::2])
    return of_anyone(text) if is_a_dialogue and not before.strip() else ()


def _by_turns(by_user: Sequence[bool], said: Sequence[str]) -> tuple[str, ...]:
    """One speaker's turns in a row become one. If the assistant begins, the user's first is empty."""
    runs = groupby(zip(by_user, said, strict=True), key=lambda turn: turn[0])
    turns = ["\n".join(text.strip() for _, text in run).strip() for _, run in runs]
    return tuple(turns if by_user[0] else ["", *turns])
