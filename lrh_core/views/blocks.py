"""What a view is made of. The app and the report each draw these, and neither knows any tool."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Tone = Literal["good", "warning", "stop", "note"]


@dataclass(frozen=True, eq=False)
class Figure:
    """A chart with its numbers, so that it can be shown, downloaded or put in a report."""

    title: str
    chart: Any
    columns: tuple[str, ...]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True, eq=False)
class Chart:
    name: str
    """Of its downloads. It must be unique on the page."""
    figure: Figure


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Verdict:
    tone: Tone
    headline: str
    reason: str


@dataclass(frozen=True)
class Note:
    """How to read what stands above it."""

    text: str


@dataclass(frozen=True, eq=False)
class Slider:
    """Every position's text, as `slider.js` takes them: for the direction, and for its random control."""

    steered: Mapping[str, object]
    control: Mapping[str, object]


@dataclass(frozen=True, eq=False)
class Columns:
    blocks: Sequence["Block"]


Block = Chart | Table | Verdict | Note | Slider | Columns
