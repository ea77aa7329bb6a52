"""The Steer page's inputs."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from lrh_core.data.contrasts import contrast
from lrh_core.models.language import LanguageModel
from lrh_core.models.values import Sampling
from lrh_core.server.streamlit_internals import Container
from lrh_core.tools import cues
from lrh_core.tools.steer.options import MAX_PAGE_SEED, MAX_PAGE_TEMPERATURE, MAX_PAGE_TOKENS, MOST_MIXED
from lrh_core.tools.steer.request import Request
from lrh_core.tools.steer.steer_methods import steer_methods_for
from lrh_core.tools.steer.verdicts import STEER_METHOD_TITLES
from lrh_core.ui.blocks import controls, text
from lrh_core.ui.session import state
from lrh_core.ui.shell import concepts, directions, more, selection
from lrh_core.ui.shell.steer_rules import MAX_MIXED

_MODES = {
    "add": "Add the direction",
    "norm": "Add it, but keep each token's length (norm)",
    "clamp": "Clamp: set the reading to the slider's value",
}
_SPANS = {"new": "What it writes", "all": "The prompt, and what it writes", "prompt": "The prompt only"}


def prompt(request: Request) -> None:
    """With, for many classes, the one to steer towards."""
    suggestions = cues.suggested_prompts(request.dataset, chat=False)

    def suggest() -> None:
        current = state.choices().get("prompt") or suggestions[0]
        following = suggestions.index(current) + 1 if current in suggestions else 0
        state.choose(prompt=suggestions[following] if 0 < following < len(suggestions) else None)

    with st.container(horizontal=True, vertical_alignment="bottom", key="prompt-row"):
        controls.text_input(
            "The start of a text, for the model to continue",
            **state.bound("prompt", suggestions[0]),
        )
        st.button("Suggest", icon=":material/casino:", **controls.once("suggest", suggest))
        selection.choose_towards(request.dataset, "Steer towards")


def instructions(request: Request, columns: Sequence[Container]) -> None:
    """How to ask for each end, with one box in each column."""
    usual = cues.instructions(request.dataset, request.options.towards)
    for column, name, end, default in zip(columns, ("ask_low", "ask_high"), ("left", "right"), usual, strict=True):
        with column:
            controls.text_input(f"An instruction for the slider's {end} end", **state.bound(name, default))


def switches() -> None:
    """The row that an open More puts above the stage."""
    with more.bar(), st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        controls.toggle("Colour by reading", help="How the unsteered model reads each token.", **state.bound("colour"))
        controls.toggle("Compare with just asking", **state.bound("ask"))
        controls.toggle("Compare the methods", disabled=directions.chosen() is not None, **state.bound("each_method"))


def mixer() -> None:
    offered = concepts.alike()
    mix = state.choices().get("mix")

    def put(at: int, name: str | None, strength: float = 0.3, towards: str | None = None) -> None:
        state.choose(mix=(*mix[:at], *([(name, strength, towards)] if name else []), *mix[at + 1 :]))

    with st.expander("Mix in other concepts", expanded=bool(mix)):
        for at, column in enumerate(st.columns(MOST_MIXED, gap="medium")[: len(mix) + 1]):
            name, strength, towards = mix[at] if at < len(mix) else (None, 0.0, None)
            with column:
                options = state.widget(f"mix-{at}", name or "", partial(put, at))
                label = ("A second concept", "A third concept")[at]
                controls.selectbox(
                    label, ["", *offered], format_func=lambda concept: offered.get(concept, "(none)"), **options
                )
                if name is None:
                    continue
                data = concepts.dataset(name)
                if len(data.classes) > 2:
                    options = state.widget(
                        f"mix-class-{at}", towards or data.classes[0], partial(put, at, name, strength)
                    )
                    controls.selectbox("Its class", data.classes, **options)
                options = state.widget(f"mix-strength-{at}", strength, partial(put, at, name, towards=towards))
                controls.slider(f"Strength of the {label[2:]}", -MAX_MIXED, MAX_MIXED, step=0.05, **options)
                text.small("From “{}” (−) to “{}” (+).".format(*contrast(data, towards).ends))


def _choose_method(method: str) -> None:
    state.choose(steer_method=method, quick=None, strength=None)


def _length() -> None:
    def switch(to_the_end: bool) -> None:
        state.choose(tokens=None if to_the_end else Sampling.tokens)

    to_the_end = state.choices().get("tokens") is None
    controls.toggle("Write to the end of a sentence", **state.widget("to-the-end", to_the_end, switch))
    if not to_the_end:
        controls.slider("Length, in tokens (pieces of words)", 1, MAX_PAGE_TOKENS, **state.bound("tokens"))


def advanced(model: LanguageModel) -> None:
    with st.expander("Advanced"):
        left, right = st.columns(2, gap="large")
        with left:
            controls.slider(
                "Temperature",
                0.0,
                MAX_PAGE_TEMPERATURE,
                step=0.1,
                help="0 always takes the likeliest word. Higher values take more chances.",
                **state.bound("temperature"),
            )
            _length()
            controls.number_input(
                "Seed", 0, MAX_PAGE_SEED, help="Another seed gives other rolls of the dice.", **state.bound("seed")
            )
        with right:
            ready_made = directions.chosen() is not None
            controls.radio(
                "How to find the direction",
                steer_methods_for(concepts.dataset()),
                format_func=STEER_METHOD_TITLES.__getitem__,
                disabled=ready_made,
                **state.widget("steer-method", state.choices().get("steer_method"), _choose_method),
            )
            chosen = list(state.choices().get("layers"))
            controls.multiselect(
                "Layers to steer",
                range(model.blocks + 1) if model.blocks else chosen,
                placeholder="Those that measure best",
                disabled=ready_made,
                **state.widget("layers", chosen, lambda new: state.choose(layers=new)),
            )
            controls.radio("Tokens to steer", list(_SPANS), format_func=_SPANS.__getitem__, **state.bound("positions"))
            controls.radio("How to steer", list(_MODES), format_func=_MODES.__getitem__, **state.bound("mode"))
