"""The ways out of a page: its link, its code, and a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from lrh_core import hosting
from lrh_core.data.cells import listed
from lrh_core.export import findings, report
from lrh_core.models.hub.catalog import title
from lrh_core.models.hub.files import is_folder
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import components, controls, figures, text
from lrh_core.ui.session import state
from lrh_core.ui.session.settings import too_long
from lrh_core.ui.shell import concepts, frame, jobs, saving, steer_choices
from lrh_core.ui.shell.snippets import Snippet
from lrh_core.views.blocks import Block, Note


@dataclass
class _Panel:
    open: str | None = None


def show(study: Study, code: Callable[[Snippet], str], section: str | None = None, others: Sequence[str] = ()) -> None:
    """With a `section`, what the page has shown goes into any later report under that heading.

    `others` are the concepts that the page uses beside the sidebar's.
    """
    if section and any(not isinstance(block, Note) for block in figures.shown()):
        _seen(study)[section] = figures.shown()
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
                _code(code)
            elif _panel().open == "report":
                _report(study)


def _panel() -> _Panel:
    """It closes when the visitor leaves the page, so that no report is made unasked."""
    return state.remember("takeaway", st.session_state["page"], _Panel)


def _toggle(panel: str) -> None:
    _panel().open = None if _panel().open == panel else panel


def _not_in_link(others: Sequence[str]) -> list[str]:
    settings = state.settings()
    used = [settings.concept, *others, *(name for name, _, _ in settings.mix)]
    lacking = {
        "your own examples, only their name": any(name.startswith((concepts.OWN, concepts.SAVED)) for name in used),
        "a model in a folder": is_folder(hosting.current().public(settings.model)),
        "a saved or imported direction": settings.direction is not None,
        "the earlier turns of a chat": settings.chat and bool(steer_choices.exchanges()),
        "a file to score": settings.reading == "file" and bool(state.lasting("to-score", list)),
        "a very long text": too_long(settings),
    }
    return [what for what, lacks in lacking.items() if lacks]


def _code(code: Callable[[Snippet], str]) -> None:
    settings = state.settings()
    snippet = Snippet(replace(settings, model=hosting.current().public(settings.model)), concepts.dataset)
    st.code(code(snippet), "python")
    beside = " Put these files beside it." if snippet.files else ""
    text.small(f"Run it with a Python in which Linear Lab is installed, such as the one in its .venv folder.{beside}")
    with st.container(horizontal=True):
        for name, content in snippet.files.items():
            text.file_button(name, name, content.__bytes__)


def _report(study: Study) -> None:
    settings = state.settings()
    study = replace(study, pooling=settings.pooling, method=settings.method)
    steering = steer_choices.request(study, saving.direction(study.model))
    found = jobs.wait("report", findings.gather, findings.Request(study, steering, settings.layer, settings.view))
    seen = dict(_seen(study))

    def make() -> bytes:
        """The strength is read at the click, since the slider moves without this panel being drawn again."""
        sections = findings.sections(found, settings.strength) | seen
        return report.to_html(findings.heading(found), sections, findings.settings(found, title(study.model.name)))

    text.file_button("Download the report", "linear-lab-report.html", make, type="primary")
    text.small(
        "One file that opens anywhere, with no network: Probe, Project, the working slider, and what you have looked "
        "at on Read, Erase and Compare. The examples are inside it too, so mind whom you send it to."
    )


def _seen(study: Study) -> dict[str, list[Block]]:
    return state.remember("seen", (study.model, study.dataset.fingerprint), dict)
