"""A lesson's own widget, such as a board. A click asks the lesson again, and redraws nothing else on the page."""

import streamlit as st

from lrh_core.lessons import running
from lrh_core.ui.blocks import components
from lrh_core.ui.shell import frame, jobs
from lrh_core.views.blocks import Widget

_PATIENCE_SECONDS = 3.0
"""For this long after a click, the widget stays as it was, and does not give way to a progress bar."""


@st.fragment
def show(widget: Widget) -> None:
    with frame.section():
        kept = f"played-{widget.name}"
        if asked := components.heard(widget.name, "play"):
            st.session_state[kept] = asked
        question = running.answer, dict(widget.data), st.session_state.get(kept, {})
        jobs.request(widget.name, *question).ended.wait(_PATIENCE_SECONDS if asked else 0)
        components.mount(widget.name, {**widget.data, **jobs.wait(widget.name, *question)}, "play")
