"""The ways out of a page: its link, its code, and a report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from lrh_core import hosting
from lrh_core.api.snippets import Snippet
from lrh_core.data.cells import listed
from lrh_core.export import findings
from lrh_core.models.hub.files import is_folder
from lrh_core.tools.probe import run as probe
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import components, controls, text
from lrh_core.ui.session import state
from lrh_core.ui.session.links import too_long
from lrh_core.ui.shell import concepts, frame, jobs, results, saving, selection
from lrh_core.ui.steer import steer_choices
from lrh_core.ui.tools import project_controls


@dataclass
class _Panel:
    open: str | None = None


def show(study: Study, others: Sequence[str] = ()) -> None:
    """`others` are the concepts that the page uses beside the sidebar's."""
    with st.container(border=True, key="takeaway"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**Take it away**", width="content")
            with st.container(width=120):
                components.mount("copy")
            st.button("Show the code", icon=":material/code:", **controls.once("code", partial(_toggle, "code")))
            st.button(
                "Make a report", icon=":material/description:", **controls.once("report", partial(_toggle, "report"))
            )
        if lacking := _not_in_link(others):
            text.box(
                "note",
                f"A link cannot carry {listed(lacking)}. Send that separately, or send a report.",
                test_id="link",
            )
        with frame.section():
            if _panel().open == "code":
                _code()
            elif _panel().open == "report":
                _report(study)


def _panel() -> _Panel:
    """It closes when the visitor leaves the page, so that no report is made unasked."""
    return state.remember("takeaway", st.session_state["page"], _Panel)


def _toggle(panel: str) -> None:
    _panel().open = None if _panel().open == panel else panel


def _not_in_link(others: Sequence[str]) -> list[str]:
    choices = state.choices()
    used = [choices.shared.concept, *others, *(name for name, _, _ in choices.steering.mix)]
    lacking = {
        "your own examples, only their name": any(name.startswith((concepts.OWN, concepts.SAVED)) for name in used),
        "a model in a folder": is_folder(hosting.current().public(choices.shared.model)),
        "a saved or imported direction": choices.steering.direction is not None,
        "the earlier turns of a chat": choices.writing.chat and bool(steer_choices.exchanges()),
        "a file to score": choices.read.reading == "file" and bool(state.lasting("to-score", list)),
        "a very long text": too_long(choices),
    }
    return [what for what, lacks in lacking.items() if lacks]


def _code() -> None:
    request = results.on_screen()
    if request is None:
        text.small("There is no code yet, since this page has no result to show.")
        return
    snippet = Snippet(request)
    st.code(snippet.code, "python")
    beside = " Put these files beside it." if snippet.files else ""
    text.small(f"Run it with a Python in which Linear Lab is installed, such as the one in its .venv folder.{beside}")
    with st.container(horizontal=True):
        for name, content in snippet.files.items():
            text.file_button(name, name, content.__bytes__)


def _report(study: Study) -> None:
    study = replace(selection.study_with(study.model), dataset=selection.with_examples(study.dataset))
    request = findings.Request(
        probe.Request(study, selection.layer()),
        project_controls.request(study),
        steer_choices.request(study, saving.direction(study.language_model.files)),
        tuple(results.seen(study).items()),
    )
    computed = jobs.wait("report", findings.run, request)
    choices = state.choices()

    def make() -> bytes:
        """The strength is read at the click, since the slider moves without this panel being drawn again."""
        steer = replace(request.steer, strength=choices.steering.strength)
        return findings.to_html(replace(request, steer=steer), computed)

    text.file_button("Download the report", "linear-lab-report.html", make, type="primary")
    text.small(
        "One file that opens anywhere, with no network: Probe, Project, the working slider, and what you have looked "
        "at on Read, Erase and Compare. The examples are inside it too, so mind whom you send it to."
    )
