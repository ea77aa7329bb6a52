"""The Project page's controls, and its picture, which is drawn again as each layer arrives."""

import streamlit as st

from lrh_core.tools.project import run as project
from lrh_core.tools.project.view import view
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import controls, figures
from lrh_core.ui.session import state
from lrh_core.ui.shell import frame, jobs, results, selection
from lrh_core.views import points


def choose_view(many_classes: bool) -> None:
    selection.choice("Picture", "view", points.TITLES | ({"direction": "LDA plane"} if many_classes else {}))


def request(study: Study) -> project.Request:
    chosen = state.choices().project.view
    histogram = chosen == "histogram"
    return project.Request(study, "direction" if histogram else chosen, layer=selection.layer(), histogram=histogram)


def show(request: project.Request) -> None:
    results.note(request)
    job = jobs.request("result", project.run, request)
    picture = st.container()
    controls.text_input(
        "Type a sentence to see where it lands", placeholder="Then press Enter", **state.bound("sentence")
    )
    placed = None
    if sentence := state.choices().project.sentence.strip():
        with st.container(), frame.section():
            placed = jobs.wait("typed", project.place, request.study, request.method, sentence)

    def draw() -> None:
        if result := job.result or job.progress.partial:
            figures.draw(view(request, result, sentence, placed))
        if not job.done:
            jobs.progress("result", job)

    with picture:
        jobs.follow(job, draw, every=0.5)
