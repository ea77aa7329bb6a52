"""The base of every tool's `Options`, and the markers with which an option says where it appears.

An option is one annotated field with a default and a docstring, which is its help:

    neurons: bool = False
    '''Also train one probe on chosen neurons of all layers.'''

From that come its flag, its name in a link, its place in *Show the code* and in a report's settings, and its share in
the cache's key. The command line and the first page import all options, so they import no model and no chart.
"""

import os
import types
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, Union, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, GetCoreSchemaHandler, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import CoreSchema, core_schema

from lrh_core.data.cells import quoted
from lrh_core.errors import LabError
from lrh_core.methods.activations import POOLINGS
from lrh_core.methods.probing.linear import PROBE_TYPES
from lrh_core.runtime.records import ViewOnly

M = TypeVar("M")


@dataclass(frozen=True)
class PageOnly(ViewOnly):
    """It changes only what a page draws. So it is no part of the cache's key, and has no argument and no flag."""


@dataclass(frozen=True)
class Loaded:
    """It names datasets, models or files. The request holds them, loaded, in a field of the same name.

    The code and the report go by that field. It counts in the cache's key, since a name can outlive its content.
    """

    field: str | None = None
    """The request's field, if it has another name."""


@dataclass(frozen=True)
class Datasets(Loaded):
    """It names further datasets, which the command reads with the same flags as the first."""


@dataclass(frozen=True)
class OwnTexts:
    """It holds rows of the user's data. The code reads them from a file, and a report only counts them."""


@dataclass(frozen=True)
class Link:
    """Its name in a link, if that is not its own. Options of one name in a link share their value on all pages."""

    name: str | None
    """None if no link holds it under a name of its own."""
    within: FieldInfo | None = None
    """Narrower bounds for a page, which may be serving a whole class."""


@dataclass(frozen=True)
class Flag:
    """How it is written on the command line, if not as `--its-name VALUE`. A list's flag is repeated."""

    name: str | None = None
    metavar: str | None = None
    many: bool = False
    """Whether several values may follow one flag. The option then takes a list, even if a link holds one value."""


@dataclass(frozen=True, eq=False)
class OneOf:
    """As `Literal`, for values that another module lists already."""

    allowed: Collection[str]

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.literal_schema(list(self.allowed))


DISTINCT = AfterValidator(lambda items: tuple(dict.fromkeys(items)))
"""Drops a list's repeats."""
Layer = Annotated[int, Field(ge=0, le=999)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


def _with_class(concept: Any) -> Any:
    parts = (concept,) if isinstance(concept, str) else concept
    if not isinstance(parts, tuple | list) or len(parts) not in (1, 2):
        raise ValueError("Give the concept's data, and perhaps a class")
    return (*parts, None)[:2]


ConceptAndClass = Annotated[tuple[str, str | None], BeforeValidator(_with_class)]


@dataclass(frozen=True, eq=False)
class Option:
    """One field of an `Options`, as the flags, the link, the code and the report need to know it."""

    name: str
    field: FieldInfo

    def marker(self, kind: type[M]) -> M | None:
        return next((marker for marker in reversed(self.field.metadata) if isinstance(marker, kind)), None)

    @property
    def default(self) -> Any:
        return self.field.default

    @property
    def help(self) -> str:
        return " ".join((self.field.description or "").split())

    @property
    def link_name(self) -> str | None:
        link = self.marker(Link)
        return link.name if link else self.name

    @property
    def loaded_field(self) -> str | None:
        """The field of the request that holds what it names."""
        loaded = self.marker(Loaded)
        return (loaded.field or self.name) if loaded else None

    @property
    def flag(self) -> str:
        flag = self.marker(Flag)
        return (flag and flag.name) or f"--{self.name.replace('_', '-')}"

    @property
    def is_list(self) -> bool:
        return get_origin(_bare(self.field.annotation)) is tuple

    @property
    def item_type(self) -> Any:
        """The type of its value; or for a list, of one item."""
        whole = _bare(self.field.annotation)
        return _bare(get_args(whole)[0]) if self.is_list else whole

    @property
    def allowed(self) -> tuple[str, ...] | None:
        """Its values, if it is one of a few."""
        if one_of := self.marker(OneOf):
            return tuple(one_of.allowed)
        return get_args(self.item_type) if get_origin(self.item_type) is Literal else None


@cache
def options_of(model: type[BaseModel]) -> tuple[Option, ...]:
    return tuple(Option(name, field) for name, field in model.model_fields.items())


class Options(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True):
    """A tool's options, as plain values. The first line of a subclass's docstring is its command's help."""

    function: ClassVar[str]
    """The name of the public function that takes them."""
    command: ClassVar[str]
    """The `lrh` command. Tools for different kinds of example may share one."""
    study_fields: ClassVar[Mapping[str, str]] = {}
    """For each setting of the `Study` that the tool lets one choose, the option that holds it."""

    @classmethod
    def summary(cls) -> str:
        """What the tool does, as a command's help words it."""
        sentence = (cls.__doc__ or "").partition("\n")[0].removesuffix(".")
        return sentence[:1].lower() + sentence[1:]

    @classmethod
    def arguments(cls) -> tuple[Option, ...]:
        """Those that Python and the command take."""
        return tuple(option for option in options_of(cls) if not option.marker(PageOnly))

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From a caller's arguments, of which it takes its own. A bad value raises a LabError that names it."""
        values = {option.name: _plain(option, given[option.name]) for option in options_of(cls) if option.name in given}
        try:
            return cls(**values)
        except ValidationError as error:
            raise LabError(_complaint(error)) from None

    def items(self) -> Iterator[tuple[Option, Any]]:
        return ((option, getattr(self, option.name)) for option in options_of(type(self)))


ProbeMethod = Annotated[str, OneOf(PROBE_TYPES)]


class Seeded(Options, frozen=True):
    study_fields: ClassVar[Mapping[str, str]] = {"seed": "seed"}

    seed: Annotated[Seed, Link(None)] = 0
    """For the folds, the samples and the controls."""


class Pooled(Seeded, frozen=True):
    study_fields: ClassVar[Mapping[str, str]] = {**Seeded.study_fields, "pooling": "pooling"}

    pooling: Annotated[str, OneOf(POOLINGS)] = "mean"
    """What stands for an example: the mean over its tokens, or its last token."""


class Probed(Pooled, frozen=True):
    study_fields: ClassVar[Mapping[str, str]] = {**Pooled.study_fields, "method": "method"}

    method: ProbeMethod = "logistic"
    """The kind of probe. Numbers always get a ridge regression."""


class AtLayer(Options, frozen=True):
    layer: Layer | None = None
    """The layer, from 0. By default, the probe's best."""


class Towards(Options, frozen=True):
    towards: Annotated[str | None, Flag(metavar="CLASS")] = None
    """The class at the positive end."""


def _bare(annotation: Any) -> Any:
    """A type without its markers. Of a union, the first."""
    while get_origin(annotation) in (Annotated, Union, types.UnionType):
        annotation = get_args(annotation)[0]
    return annotation


def _plain(option: Option, value: Any) -> Any:
    """Python is lenient: one item stands for a list of one, and a path or a loaded thing for its name."""

    def plain(item: Any) -> Any:
        if isinstance(item, str):
            return item
        if isinstance(item, os.PathLike):
            return os.fspath(item)
        if hasattr(item, "tolist"):  # NumPy's and pandas's numbers and arrays.
            return item.tolist()
        if option.marker(Loaded) and hasattr(item, "name"):
            return item.name
        return tuple(map(plain, item)) if _is_several(item) else item

    value = plain(value)
    if not option.is_list or _is_several(value):
        return value
    return option.default if value is None else (value,)


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _complaint(error: ValidationError) -> str:
    first = error.errors()[0]
    reason = first["msg"].removeprefix("Value error, ").replace("Input should", "It should").removesuffix(".")
    if not first["loc"]:
        return f"{reason}."
    return f"The option {first['loc'][0]} cannot be {quoted(str(first['input']))}. {reason}."
