"""Home's slider. It shows the results that come with the app, so it works before any model is here."""

import streamlit as st

from lrh_core.data.concepts import CONCEPTS, load_concept
from lrh_core.models.hub.catalog import DEFAULT_MODEL, title
from lrh_core.tools.steer import shipped
from lrh_core.tools.steer.slider_data import slider_data
from lrh_core.tools.steer.verdicts import steering_verdict
from lrh_core.ui.blocks import components, controls, text
from lrh_core.ui.session import state
from lrh_core.ui.shell import concepts, navigation

_CHIPS = ("sentiment", "pirate", "spooky", "era", "weather", "formality", "language")
_AT_THE_HIGH_END = 0.7


def choose() -> None:
    """A chip, or words of the visitor's own, which need the model and so lead to Steer."""
    chips = list(dict.fromkeys([*_CHIPS, _shown()]))
    controls.pills(
        "A built-in concept",
        chips,
        format_func=lambda name: load_concept(name).card.title,
        required=True,
        label_visibility="collapsed",
        **state.widget("chip", _shown(), concepts.choose),
    )
    with st.container():
        typed = st.chat_input("Or type your own: pirates, the ocean, calm vs angry…", key="own-words")
        with text.guarded():
            if typed:
                concepts.choose(concepts.typed(typed))
                st.switch_page(navigation.FILES["steer"])


def slider() -> None:
    request = shipped.request(_shown())
    result = shipped.result(request)
    assert result.effect
    safe_range = result.effect.safe_range
    data = slider_data(result.steering, request.prompt, result.texts, safe_range, random=False)
    unsteered = result.effect.curve[len(result.effect.curve) // 2].concept
    # Pushed towards the end that the model is not at already.
    data |= {"strength": safe_range[unsteered < _AT_THE_HIGH_END], "writing": False, "alone": True}
    components.mount("slider", data | {"opening": _shown()})
    headline, reason = steering_verdict(result.effect, result.steering.ends)
    text.small(f"{headline} {reason} {title(DEFAULT_MODEL)} wrote these texts beforehand.")


def _shown() -> str:
    concept = state.choices().shared.concept
    return concept if concept in CONCEPTS else _CHIPS[0]
