"""The Read page's controls for a text, and for the direction's anatomy."""

import streamlit as st

from lrh_core.tools import cues
from lrh_core.tools.read import charts
from lrh_core.tools.read import run as read
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import controls
from lrh_core.ui.session import state
from lrh_core.ui.shell import more, results, selection
from lrh_core.ui.tools import page_requests


def show(study: Study, heading: str) -> None:
    controls.text_area("Type or paste any text", height=90, **state.bound("text", cues.passage(study.dataset)))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.button("Read it")  # Leaving the field sends its text.
        selection.choose_towards(study.dataset, "Read for")
        controls.toggle("Use shuffled labels instead (the control)", **state.bound("shuffled"))
    result = results.show(page_requests.for_read(state.choices(), study), heading)
    if more.is_open():
        _window(result.reading)


def show_anatomy(study: Study, heading: str) -> None:
    selection.choose_towards(study.dataset, "Read for")
    results.show(page_requests.for_read(state.choices(), study), heading)


def _window(reading: read.Reading) -> None:
    """Which of a long text's tokens the heat map shows."""
    starts = charts.windows(reading)
    chosen = state.choices().get("first_token")
    shown = chosen if chosen in starts else 0
    if len(starts) > 1:
        controls.select_slider(
            "Tokens shown",
            starts,
            format_func=lambda first: f"{first + 1}–{min(starts.stop, first + starts.step)}",
            **state.widget("setting-first_token", shown, lambda new: state.choose(first_token=new)),
        )
