"""Chats as texts: a turn to a paragraph, each after its speaker's name, as the Read page takes them."""

from collections.abc import Sequence
from typing import Any

from lrh_core.data.labels import label_key

_SPEAKER_KEYS = ("role", "from", "speaker", "author", "sender")
_CONTENT_KEYS = ("content", "value", "text", "message", "utterance", "parts")
_SPEAKERS = {
    **dict.fromkeys(("user", "human", "prompter"), "User"),
    **dict.fromkeys(("assistant", "gpt", "bot", "model", "ai", "chatgpt"), "Assistant"),
    **dict.fromkeys(("system", "developer"), "System"),
}
_OPENINGS = ("User: ", "Assistant: ", "System: ")


def conversation(messages: Sequence[Any]) -> str | None:
    """The text of a list of messages, or None if the list is something else."""
    turns = []
    known = False
    for message in messages:
        fields = {str(key).lower(): value for key, value in message.items()} if isinstance(message, dict) else {}
        speaker = next((fields[key] for key in _SPEAKER_KEYS if isinstance(fields.get(key), str)), None)
        if speaker is None:
            return None
        known |= label_key(speaker) in _SPEAKERS
        if said := _said(next((fields[key] for key in _CONTENT_KEYS if fields.get(key)), None)).strip():
            turns.append(f"{_SPEAKERS.get(label_key(speaker), speaker.strip())}: {said}")
    return "\n".join(turns) if turns or known else None


def _said(content: Any) -> str:
    """Content is a text, or a list of parts of which only the texts count."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(_said, content)))
    text = content.get("text") if isinstance(content, dict) else content
    return text if isinstance(text, str) else ""


def with_prompts(prompts: Sequence[str], answer: str) -> str:
    """One text. If any part is a conversation, the others become turns of it."""
    parts = [*filter(None, prompts), answer]
    if not answer or len(parts) == 1:
        return answer
    if any(part.startswith(_OPENINGS) for part in parts):
        speakers = [*["System"] * (len(parts) - 2), "User", "Assistant"]
        parts = [
            part if part.startswith(_OPENINGS) else f"{speaker}: {part}"
            for speaker, part in zip(speakers, parts, strict=True)
        ]
    return "\n".join(parts)
