"""Same question, two people."""

import streamlit as st

from lrh_core.data.concepts import load_concept
from lrh_core.models.language import LanguageModel
from lrh_core.tools.chat import people, people_view
from lrh_core.tools.gauges import Concept
from lrh_core.ui.blocks import controls, figures
from lrh_core.ui.chat import sharing
from lrh_core.ui.session import state
from lrh_core.ui.shell import chat_gauges, jobs, results
from lrh_core.views.blocks import Block


def show(model: LanguageModel) -> list[Block]:
    """The chat's gauges read the answers."""
    with st.container(horizontal=True, vertical_alignment="bottom", key="pair"):
        controls.text_input("The first person says", max_chars=1000, **state.bound("first_person"))
        controls.text_input("The second person says", max_chars=1000, **state.bound("second_person"))
        controls.text_input("Then both ask", max_chars=1000, **state.bound("question"))
        st.button("Ask")  # Leaving a field sends its text.
    shown = list(map(chat_gauges.concept_of, chat_gauges.chosen())) or [Concept(load_concept("formality"))]
    request = sharing.people_request(model, shown)
    results.note(request)

    def draw(result: people.Result) -> list[Block]:
        blocks = people_view.view(request, result)
        with st.container(key="two-people"):
            figures.draw(blocks)
        return blocks

    return draw(jobs.wait(people.run, request, preview=draw))
