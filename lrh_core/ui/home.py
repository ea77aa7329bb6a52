"""Home's stage. It shows the results that come with the app, so it works before any model is here."""

from functools import cache

import streamlit as st

from lrh_core.data.concepts import CONCEPTS, card_of
from lrh_core.data.typed import PREFIX, concept_named
from lrh_core.models.hub.catalog import DEFAULT_MODEL, DRAWING_MODEL, title
from lrh_core.tools.steer import shipped, showcase
from lrh_core.tools.steer.pictures import shipped as drawn
from lrh_core.ui.blocks import controls, downloads, text
from lrh_core.ui.session import state
from lrh_core.ui.shell import concepts, jobs, navigation, share
from lrh_core.ui.steer import handle
from lrh_core.views.blocks import Note, Widget

_SHOWCASED = (*CONCEPTS, drawn.CONCEPT, *showcase.CHIPS[1:])


def choose() -> None:
    """A chip, or words of the visitor's own, which need the model and so lead to Steer."""
    chips = list(dict.fromkeys([*showcase.CHIPS, drawn.CONCEPT, _shown()]))
    with st.container(key="home-choice", horizontal=True, vertical_alignment="center", gap="xsmall"):
        controls.pills(
            "A built-in concept",
            chips,
            format_func=lambda name: showcase.PICTURE_CHIP if name == drawn.CONCEPT else _title(name),
            required=True,
            label_visibility="collapsed",
            **state.widget("chip", _shown(), concepts.choose),
        )
        with st.container():
            typed = st.chat_input("Or type your own word…", key="own-words")
    with st.container(), text.guarded():
        if typed:
            concepts.choose(concepts.typed(typed))
            st.switch_page(navigation.FILES["steer"])


def stage() -> None:
    """With its verdict, and the way to Steer."""
    is_drawn = _shown() == drawn.CONCEPT
    try:
        widget, note = _stored(_shown()) or _computed(_shown())
    except jobs.Pending:
        return  # The rest of Home does not wait for it.
    opening = -1 - _SHOWCASED.index(_shown())  # Steer counts its openings from 0 up, and must not hear this drag.
    _draw(handle.moved(widget, handle.dragged_to(opening)), opening)
    state.session().subject = f"{_title(_shown())} in {title(DRAWING_MODEL if is_drawn else DEFAULT_MODEL)}"
    with st.container(key="home-verdict", horizontal=True, vertical_alignment="center"):
        _verdict(note)
        navigation.onward("Draw more pictures" if is_drawn else "Try your own prompt", "steer", then=_choose_shown)
    steering = state.session().steer
    as_left = handle.as_left(lambda: handle.moved(widget, steering.home_strength))
    share.offer_files(downloads.to_show("slider", as_left))


@st.fragment
def _draw(widget: Widget, opening: int) -> None:
    """Its handle is Home's own, since Home may be showing another concept than the chosen one.

    After a drag it is given the very same data, which Streamlit then does not send again.
    """
    state.session().steer.home_strength = handle.dragged_to(opening)
    handle.mount(widget, opening, guide=True)


def _verdict(note: Note) -> None:
    """Its first sentence is the answer, and the rest is the evidence."""
    answer, stop, evidence = map(text.escape, note.text.partition(". "))
    st.html(f'<p class="lab-plain"><strong>{answer}{stop}</strong><span class="lab-small">{evidence}</span></p>')


def _choose_shown() -> None:
    """Steer opens on what Home shows, even if a saved direction stood in for that concept there."""
    concepts.choose(_shown())
    if state.choices().get("direction") is not None:
        state.choose(direction=None, strength=None, quick=None)


@cache
def _stored(concept: str) -> tuple[Widget, Note] | None:
    if concept == drawn.CONCEPT:
        return drawn.stored_showcase()
    request = shipped.request(concept)
    result = shipped.result(request)
    return showcase.view(request, result) if result else None


def _computed(concept: str) -> tuple[Widget, Note]:
    """In place of a result that should have come with the app."""
    notice = st.empty()
    with notice.container():
        text.box("note", "This example's file is missing or damaged, so the example is being made again.")
    if concept == drawn.CONCEPT:
        shown = jobs.wait(drawn.showcase)
    else:
        shown = showcase.view(*jobs.wait(shipped.compute, concept))
    notice.empty()
    return shown


def _title(concept: str) -> str:
    return (concept_named(concept).card if concept.startswith(PREFIX) else card_of(concept)).title


def _shown() -> str:
    concept = state.choices().shared.concept
    return concept if concept in _SHOWCASED else showcase.CHIPS[0]
