"""A visitor's choices as the query of a link."""

import json
from collections.abc import Mapping
from urllib.parse import quote_plus

from lrh_core.data.cells import quoted
from lrh_core.ui.session.choices import Choices, SharedChoices, every_choice

_LONGEST_VALUE = 2000
_VERSION = "2"


def from_link(query: Mapping[str, str], model: str) -> tuple[Choices, list[str]]:
    """The choices in a link, and a sentence about each one that made no sense."""
    choices = Choices(SharedChoices(model=model))
    complaints = []
    for name, option in every_choice().items():
        if text := query.get(name):
            try:
                choices.set(name, json.loads(text) if option.is_list else text)
            except (ValueError, RecursionError):
                complaints.append(f"The link's {name}, {quoted(text)}, is not valid. The usual one is used.")
    return choices, complaints


def to_link(choices: Choices) -> dict[str, str]:
    """The model, the concept and whatever differs from the default. A text too long for a link stays out."""
    return {name: text for name, text in _written(choices).items() if fits(text)} | {"v": _VERSION}


def left_out(choices: Choices) -> set[str]:
    """The names of the choices that are too long for a link."""
    return {name for name, text in _written(choices).items() if not fits(text)}


def fits(text: str) -> bool:
    return len(quote_plus(text)) <= _LONGEST_VALUE


def _written(choices: Choices) -> dict[str, str]:
    query = {}
    for name, option in every_choice().items():
        value = choices.get(name)
        if name == "concept" or value != option.default:
            value = json.dumps(value, separators=(",", ":")) if option.is_list else value
            query[name] = str(int(value) if isinstance(value, bool) else value)
    return query
