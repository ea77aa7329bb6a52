"""What a visitor has chosen, each choice under its name in a link. None leaves it to the app.

The tools' options are choices by themselves. Declared here are only those that no tool takes, such as a page's tab.
"""

from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from lrh_core.tools import declared
from lrh_core.tools.chat.options import MOST_GAUGES
from lrh_core.tools.compare.options import ANGLES
from lrh_core.tools.options import AtLayer, ConceptAndClass, Link, OneOf, Option, Options, Probed, Towards, options_of

PROBINGS = {
    "layers": "Each layer",
    "neurons": "Chosen neurons",
    "explain": "What else?",
    "check": "Labels to check",
    "columns": "All label columns",
}
READINGS = {
    "text": "A text",
    "file": "A whole file",
    "parts": "Words and neurons",
    "features": "Features",
}
CHATTINGS = {"chat": "Chat", "people": "Same question, two people"}
ERASINGS = {"erase": "Erase the concept", "patch": "Patch between two texts"}
COMPARISONS = {
    "transfer": "Datasets",
    "angles": "Angles",
    "models": "Models",
    "kept": "Directions kept",
    "combined": "Layers combined",
}

OptionsT = TypeVar("OptionsT", bound=Options)


class SharedChoices(AtLayer, Towards, Probed, frozen=True):
    """What the sidebar holds, and the options that most tools share."""

    model: str = ""
    keep_model: bool = False
    """The default model was picked for examples in a language that it does not know, so it stays."""
    picture_model: str | None = None
    sound_model: str | None = None
    drawing_model: str | None = None
    concept: str = "sentiment"
    more: bool | None = None
    """Whether this page's expert views and settings are shown. None until the visitor or one of those opens them."""


class ProbeChoices(BaseModel, frozen=True):
    probing: Annotated[str, OneOf(PROBINGS)] = "layers"


class ProjectChoices(BaseModel, frozen=True):
    sentence: str = ""
    find: str = ""


class ChatChoices(BaseModel, frozen=True):
    chatting: Annotated[str, OneOf(CHATTINGS)] = "chat"
    gauges: Annotated[tuple[ConceptAndClass, ...], Field(max_length=MOST_GAUGES)] | None = None
    rule: tuple[ConceptAndClass, Literal[-1, 1], ConceptAndClass, Literal[-1, 1]] | None = None
    """A gauge and the end at which it must read, and then a gauge and the end to push towards."""


class ReadChoices(BaseModel, frozen=True):
    reading: Annotated[str, OneOf(READINGS)] = "text"
    fire: str = ""
    """A text whose features are wanted."""


class EraseChoices(BaseModel, frozen=True):
    erasing: Annotated[str, OneOf(ERASINGS)] = "erase"


class CompareChoices(BaseModel, frozen=True):
    comparing: Annotated[str, OneOf(COMPARISONS)] = "transfer"
    between: Annotated[str, OneOf(ANGLES)] = "concepts"


class CourseChoices(BaseModel, frozen=True):
    lesson: tuple[tuple[str, str], ...] = ()
    """The lessons' controls that differ from their defaults, by `slug.name`."""
    lessons: str = ""
    """A teacher's choice of them, in order, with commas between."""


@dataclass
class Choices:
    shared: SharedChoices = field(default_factory=SharedChoices)
    probe: ProbeChoices = field(default_factory=ProbeChoices)
    project: ProjectChoices = field(default_factory=ProjectChoices)
    chat: ChatChoices = field(default_factory=ChatChoices)
    read: ReadChoices = field(default_factory=ReadChoices)
    erase: EraseChoices = field(default_factory=EraseChoices)
    compare: CompareChoices = field(default_factory=CompareChoices)
    course: CourseChoices = field(default_factory=CourseChoices)
    tool_options: dict[str, Any] = field(default_factory=dict)
    """Those that differ from their defaults, by their names in a link."""

    def get(self, name: str) -> Any:
        if group := _GROUPS.get(name):
            return getattr(getattr(self, group), name)
        return self.tool_options.get(name, every_choice()[name].default)

    def set(self, name: str, value: object) -> None:
        """Raises ValueError, and changes nothing, if the value is not allowed."""
        option = every_choice()[name]
        value = _validator(option).validate_python(value)
        if group := _GROUPS.get(name):
            setattr(self, group, getattr(self, group).model_copy(update={name: value}))
        elif value == option.default:
            self.tool_options = {other: kept for other, kept in self.tool_options.items() if other != name}
        else:
            self.tool_options = self.tool_options | {name: value}

    def changed(self, **changes: object) -> "Choices":
        """A copy with these changes."""
        copy = replace(self)
        for name, value in changes.items():
            copy.set(name, value)
        return copy

    def options(self, kind: type[OptionsT], **fixed: object) -> OptionsT:
        """A tool's options as they are chosen. The page gives, as `fixed`, those that no link holds."""
        chosen = {option.name: self.get(option.link_name) for option in options_of(kind) if option.link_name}
        return kind.of(chosen | fixed)


_GROUP_TYPES: dict[str, Any] = {group.name: group.type for group in fields(Choices) if group.name != "tool_options"}
_GROUPS = {
    option.name: group for group, kind in _GROUP_TYPES.items() for option in options_of(kind) if option.link_name
}
"""For each choice that is declared here, the field of `Choices` that holds it."""


def every_choice() -> dict[str, Option]:
    """Each choice's declaration, by its name in a link."""
    return _declarations((*_GROUP_TYPES.values(), *declared.OPTIONS))


@cache
def _declarations(kinds: tuple[type[BaseModel], ...]) -> dict[str, Option]:
    by_name: dict[str, Option] = {}
    for kind in kinds:
        for option in options_of(kind):
            if option.link_name:
                by_name.setdefault(option.link_name, option)
    return by_name


@cache
def _validator(option: Option) -> TypeAdapter[Any]:
    link = option.marker(Link)
    narrower = link.within.metadata if link and link.within else []
    kind: Any = Annotated[option.field.annotation, *option.field.metadata, *narrower, None]
    return TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))
