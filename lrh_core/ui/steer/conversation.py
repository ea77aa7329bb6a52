"""A chat of several turns, each answer at a strength of its own."""

from collections.abc import Sequence

import streamlit as st

from lrh_core.models.values import Prompt, Written
from lrh_core.tools.steer.steering import Steering
from lrh_core.ui.blocks import text
from lrh_core.ui.session import state
from lrh_core.ui.shell import steer_choices
from lrh_core.ui.shell.steer_choices import Exchange


def so_far() -> None:
    if exchanges := steer_choices.exchanges():
        rows = [(one.message, one.answer, f"{one.strength:+.2f}") for one in exchanges]
        text.table(("You said", "It answered", "Strength"), rows, "The chat so far")
        with st.container(horizontal=True):
            st.button("Take back the last turn", on_click=_take_back)
            st.button("Start over", on_click=exchanges.clear)


def reply(prompt: Prompt, steering: Steering, rows: Sequence[Written] | None) -> None:
    """The answer that is kept is the one under the slider when the reply is sent."""
    settings = state.settings()

    def send() -> None:
        if rows and (message := st.session_state["reply"].strip()):
            at = steering.position(settings.strength)
            steer_choices.exchanges().append(Exchange(prompt.text, rows[at].text, steering.strengths[at]))
            settings.prompt = message

    with (
        st.form("chat", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input("Keep the steered answer, and reply to it", key="reply")
        st.form_submit_button("Reply", on_click=send, disabled=not rows)


def _take_back() -> None:
    state.settings().prompt = steer_choices.exchanges().pop().message
