"""Everything a visitor has chosen, and the link that carries it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any
from urllib.parse import quote_plus

from lrh_core.data.cells import quoted
from lrh_core.methods.activations import POOLINGS
from lrh_core.methods.erasure import erasers
from lrh_core.methods.probing.linear import METHODS
from lrh_core.models.values import Sampling
from lrh_core.tools.compare.run import ANGLES
from lrh_core.tools.erase.patching import KINDS
from lrh_core.tools.steer.run import MOST_MIXED
from lrh_core.tools.steer.steering import MODES, SPANS

PICTURES = ("pca", "direction", "histogram", "umap")
MAX_NEW_TOKENS = 128
MAX_TEMPERATURE = 1.5
MAX_SEED = 999_999
MAX_MIXED = 1.0
READINGS = {"text": "A text", "dialogue": "A conversation", "file": "A whole file", "parts": "Words and neurons"}
ERASINGS = {"erase": "Erase the concept", "patch": "Patch between two texts"}
COMPARISONS = {
    "transfer": "Datasets",
    "angles": "Angles",
    "models": "Models",
    "kept": "Directions kept",
    "combined": "Layers combined",
}
_LONGEST_IN_LINK = 2000


@dataclass
class Settings:
    """None leaves a choice to the app."""

    model: str
    concept: str = "sentiment"
    layer: int | None = None
    method: str = "logistic"
    pooling: str = "mean"
    view: str = "pca"
    sentence: str = ""
    prompt: str | None = None
    chat: bool = False
    towards: str | None = None
    direction: str | None = None
    """The name of a saved direction to steer with."""
    random: bool = False
    strength: float = 0.0
    temperature: float = Sampling.temperature
    tokens: int = Sampling.tokens
    seed: int = 0
    layers: tuple[int, ...] = ()
    mode: str = "add"
    positions: str = "new"
    mix: tuple[tuple[str, float, str | None], ...] = ()
    """Further concepts, each with its strength and its class."""
    colour: bool = False
    ask: bool = False
    ask_low: str | None = None
    ask_high: str | None = None

    reading: str = "text"
    text: str | None = None
    dialogue: str | None = None
    shuffled: bool = False

    erasing: str = "erase"
    eraser: str = "leace"
    first: str | None = None
    second: str | None = None
    patch: str = "state"

    comparing: str = "transfer"
    between: str = "concepts"
    others: tuple[str, ...] | None = None
    models: tuple[str, ...] = ()

    lesson: tuple[tuple[str, str], ...] = ()
    """The lessons' controls that differ from their defaults, by `slug.name`."""


def _between(kind: type, low: float, high: float) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        if not low <= kind(text) <= high:
            raise ValueError(text)
        return kind(text)

    return parse


def _among(*allowed: str) -> Callable[[str], str]:
    return lambda text: allowed[allowed.index(text)]


def _switch(text: str) -> bool:
    return _among("0", "1")(text) == "1"


def _list_of(item: Callable[[Any], Any], most: int = 100) -> Callable[[str], tuple[Any, ...]]:
    def parse(text: str) -> tuple[Any, ...]:
        if not isinstance(items := json.loads(text), list) or len(items) > most:
            raise ValueError(text)
        return tuple(dict.fromkeys(map(item, items)))

    return parse


def _ingredient(item: Any) -> tuple[str, float, str | None]:
    concept, strength, towards = item
    return str(concept), _between(float, -MAX_MIXED, MAX_MIXED)(strength), None if towards is None else str(towards)


def _named(item: Any) -> tuple[str, str]:
    name, value = item
    return str(name), str(value)


_PARSERS: dict[str, Callable[[str], Any]] = {
    "layer": _between(int, 0, 999),
    "method": _among(*METHODS),
    "pooling": _among(*POOLINGS),
    "view": _among(*PICTURES),
    "chat": _switch,
    "random": _switch,
    "layers": _list_of(_between(int, 0, 999)),
    "mode": _among(*MODES),
    "positions": _among(*SPANS),
    "mix": _list_of(_ingredient, MOST_MIXED),
    "reading": _among(*READINGS),
    "erasing": _among(*ERASINGS),
    "eraser": _among(*erasers.METHODS),
    "patch": _among(*KINDS),
    "comparing": _among(*COMPARISONS),
    "between": _among(*ANGLES),
    "others": _list_of(str),
    "models": _list_of(str),
    "lesson": _list_of(_named),
    **dict.fromkeys(("colour", "ask", "shuffled"), _switch),
    "strength": _between(float, -100, 100),
    "temperature": _between(float, 0, MAX_TEMPERATURE),
    "tokens": _between(int, 1, MAX_NEW_TOKENS),
    "seed": _between(int, 0, MAX_SEED),
}


def from_link(query: Mapping[str, str], model: str) -> tuple[Settings, list[str]]:
    """The settings in a link, and a sentence about each one that made no sense."""
    settings = Settings(model)
    complaints = []
    for field in fields(Settings):
        if text := query.get(field.name):
            try:
                setattr(settings, field.name, _PARSERS.get(field.name, str)(text))
            except (ValueError, TypeError, OverflowError, RecursionError):
                complaints.append(f"The link's {field.name}, {quoted(text)}, is not valid. The usual one is used.")
    return settings, complaints


def to_link(settings: Settings) -> dict[str, str]:
    """The model, the concept and whatever differs from the default. A text too long for a link stays out."""
    return {name: text for name, text in _written(settings).items() if len(quote_plus(text)) <= _LONGEST_IN_LINK}


def too_long(settings: Settings) -> bool:
    """Whether the link leaves something out."""
    return to_link(settings) != _written(settings)


def _written(settings: Settings) -> dict[str, str]:
    query = {}
    for field in fields(Settings):
        value = getattr(settings, field.name)
        if field.name == "concept" or value != field.default:
            value = json.dumps(value, separators=(",", ":")) if isinstance(value, tuple) else value
            query[field.name] = str(int(value) if isinstance(value, bool) else value)
    return query
