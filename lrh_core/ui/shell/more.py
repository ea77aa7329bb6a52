"""The one "More" of a tool page. While it is shut, the expert views and settings are neither computed nor drawn."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import streamlit as st

from lrh_core.server.streamlit_internals import Container
from lrh_core.ui.blocks import controls
from lrh_core.ui.session import state
from lrh_core.ui.session.choices import Choices, every_choice
from lrh_core.views import blocks
from lrh_core.views.blocks import Block

_LABEL = "More"


class _Inside(NamedTuple):
    """The choices whose controls are behind a page's More, by their names in a link."""

    views: tuple[str, ...] = ()
    """These bring up an expert view. Shutting More puts them back to their defaults."""
    settings: tuple[str, ...] = ()
    """These change the page's result. They hold when More is shut."""


_INSIDE = {
    "probe": _Inside(views=("probing",), settings=("method", "pooling")),
    "project": _Inside(views=("view", "colours", "find")),
    "steer": _Inside(
        views=("ask", "each_method"),
        settings=(
            "mix",
            "colour",
            "temperature",
            "tokens",
            "seed",
            "steer_method",
            "layers",
            "positions",
            "mode",
        ),
    ),
    "read": _Inside(views=("reading",), settings=("first_token",)),
    "erase": _Inside(views=("erasing",), settings=("eraser", "cue", "first", "second")),
    "compare": _Inside(views=("comparing",)),
}


def is_open() -> bool:
    return bool(state.choices().shared.more)


def shown(view: Sequence[Block]) -> list[Block]:
    """As much of a view as the page shows now: its lead, or all of it."""
    return list(view) if is_open() else blocks.lead(view)


def button() -> None:
    """A row of one button, since that is the only kind that stays pressed, and keeps the keyboard's focus."""
    controls.segmented_control(
        "Expert views and settings",
        [_LABEL],
        selection_mode="multi",
        label_visibility="collapsed",
        **state.widget("more", [_LABEL] if is_open() else [], lambda pressed: _open() if pressed else _shut()),
    )


def bar() -> Container:
    """The tinted row under the header, for the tabs and settings that an open More adds.

    A page draws it inside a container that is always there, so that the picture below keeps its place and its state.
    """
    return st.container(key="expert-bar", horizontal=True, vertical_alignment="bottom")


def opens_itself(choices: Choices) -> Iterator[str]:
    """A rule for `normalise`: More opens for a choice that lives inside it, unless the visitor has shut it on that."""
    inside = _inside()
    if _any_chosen(choices, inside.views) or (choices.shared.more is None and _any_chosen(choices, inside.settings)):
        choices.set("more", True)
    yield from ()


def _open() -> None:
    state.choose(more=True)


def _shut() -> None:
    inside = _inside()
    state.choose(**{name: every_choice()[name].default for name in inside.views})
    state.choose(more=False if _any_chosen(state.choices(), inside.settings) else None)


def _inside() -> _Inside:
    return _INSIDE.get(state.session().page, _Inside())


def _any_chosen(choices: Choices, names: Sequence[str]) -> bool:
    return any(choices.get(name) != every_choice()[name].default for name in names)
