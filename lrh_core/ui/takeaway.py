"""What a tool's page adds to the Share menu: its code, a report, a methods text, a website and the user's table."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import streamlit as st

from lrh_core.api.snippets import Snippet
from lrh_core.data.cells import listed
from lrh_core.data.inference import corrections, whole_table
from lrh_core.data.samples import sample_note
from lrh_core.data.saved.to_send import columns_in_use
from lrh_core.export import findings, intervention_text, methods_text, own_table
from lrh_core.models.hub.files import is_folder
from lrh_core.runtime.plans import Plan
from lrh_core.server import policy
from lrh_core.tools.check import run as check
from lrh_core.tools.probe import run as probe
from lrh_core.tools.steer import run as steer
from lrh_core.tools.study import Study
from lrh_core.ui import website
from lrh_core.ui.blocks import components, controls, disclosure, figures, tables, text
from lrh_core.ui.session import chat_links, links, state
from lrh_core.ui.shell import concepts, directions, frame, jobs, models, results, selection, share
from lrh_core.ui.steer import handle
from lrh_core.ui.steer import requests as steer_requests
from lrh_core.ui.tools import page_requests


class _Panel(NamedTuple):
    label: str
    icon: str
    draw: Callable[[], None]


def show(study: Study, others: Sequence[str] = ()) -> None:
    """Call it last, once the page has noted what is on screen. `others` are its concepts beside the sidebar's."""
    panels = _code_and_report(partial(_report, study))
    panels["methods"] = _Panel(label="Methods text", icon="notes", draw=partial(_methods, study))
    if not policy.current().classroom:
        panels["website"] = _Panel(label="Make a website", icon="public", draw=partial(_website, study))
    if study.dataset.source:
        panels["own-table"] = _Panel(label="Your table", icon="table", draw=partial(_table, study))
    _show_panels(panels, others)


def show_for_direction() -> None:
    """A direction has no examples, so it has nothing for a website, a methods text or a table."""
    _show_panels(_code_and_report(_direction_report), others=())


def show_with_report(report: Callable[[], None]) -> None:
    """For a page that is about no one concept, and draws its own panel for the report."""
    _show_panels(_code_and_report(report), others=[name for name, _ in state.choices().chat.gauges or ()])


def _code_and_report(report: Callable[[], None]) -> dict[str, _Panel]:
    return {
        "code": _Panel(label="Show the code", icon="code", draw=_code),
        "report": _Panel(label="Make a report", icon="description", draw=report),
    }


def _show_panels(panels: dict[str, _Panel], others: Sequence[str]) -> None:
    """One is open at most, right under its entry."""
    with share.entries():
        with st.container():
            if lacking := _not_in_link(others):
                warning = f"A link cannot carry {listed(lacking)}. Send that separately, or send a report."
                text.box("note", warning, test_id="link")
        for name, panel in panels.items():
            is_open = name == state.session().tools.open_panel
            icon = f":material/{'expand_less' if is_open else panel.icon}:"
            toggle = controls.once(name, partial(_toggle, name))
            st.button(panel.label, icon=icon, type="tertiary", width="stretch", **toggle)
            if is_open:
                with st.container(key="share-panel"), frame.section():
                    panel.draw()


def _toggle(panel: str) -> None:
    tools = state.session().tools
    tools.open_panel = None if tools.open_panel == panel else panel


def _not_in_link(others: Sequence[str]) -> list[str]:
    choices = state.choices()
    used = [choices.shared.concept, *others, *(name for name, _, _ in choices.get("mix"))]
    direction = directions.chosen()
    chat = state.work().chat
    lacking = {
        "your own examples (only their name)": any(name.startswith((concepts.OWN, concepts.SAVED)) for name in used),
        "a model in a folder": is_folder(policy.current().public(models.chosen())),
        "a saved or imported direction": direction is not None and not directions.feature_of(direction),
        "a selection of points": (state.session().page == "project" and bool(figures.picked().get("examples")))
        or (choices.read.reading == "features" and bool(state.work().tools.texts_to_fire)),
        "so long a chat": state.session().page == "chat" and bool(chat.exchanges) and not chat_links.to_link(chat),
        "a file to score": choices.read.reading == "file" and bool(state.work().tools.file_to_score),
        "a new picture or sound": choices.get("example") in state.work().tools.new_examples,
        "a very long text": bool(links.left_out(choices)),
    }
    return [what for what, lacks in lacking.items() if lacks]


def _to_copy(content: str, language: str | None, label: str) -> None:
    """Streamlit's own button is off with its data export, and would not work over plain HTTP."""
    with st.container(width=150):
        components.mount("copy", {"label": label, "text": content}, key="copy-text")
    st.code(content, language, wrap_lines=True)


def _code() -> None:
    request = results.on_screen()
    if request is None:
        text.small("There is no code yet, since this page has no result to show.")
        return
    data = request.dataset
    whole = False
    if data.source and len(columns_in_use(data)) < len(whole_table.table_of(data).columns):
        whole = disclosure.tick("With my whole table", "whole-table", data)
        text.small("Without this tick, the code gets only the columns in use, and tries no other as an explanation.")
    snippet = Snippet(request, whole)
    _to_copy(snippet.code, "python", "Copy the code")
    beside = " Put these files beside it." if snippet.files else ""
    text.small(f"Run it with a Python in which Linear Lab is installed, such as the one in its .venv folder.{beside}")
    with st.container(horizontal=True):
        for name, content in snippet.files.items():
            text.file_button(f"{name}, with your whole table" if whole else name, name, content.__bytes__)


def _probed(study: Study) -> Study:
    """With the probe's settings and examples, which not every page needs."""
    return replace(selection.study_with(study.model), dataset=selection.with_examples(study.dataset))


def _methods(study: Study) -> None:
    shown = results.on_screen()
    request = shown if isinstance(shown, probe.Request) else page_requests.for_layers(state.choices(), _probed(study))
    further = [*results.seen(study).values(), *([shown] if shown else ())]
    probed = jobs.wait(probe.run, request)
    measured = jobs.wait(methods_text.measure, [*_steered_before(study), *further])
    paragraphs = methods_text.write(request, probed, further, measured)
    _to_copy("\n\n".join(paragraphs), None, "Copy the text")
    text.small("To cite Linear Lab itself, see CITATION.cff in its folder.")


def _steered_before(study: Study) -> list[steer.Request]:
    """Away from Steer, the slider that a report would hold, if its effect is known already."""
    request = None if state.session().page == "steer" else _findings(study).steer
    steps = request and intervention_text.measure(request)
    return [request] if request and isinstance(steps, Plan) and steps.stored() else []


def _table(study: Study) -> None:
    data = study.dataset
    checked = jobs.wait(check.run, page_requests.for_check(state.choices(), _probed(study)))
    first: Sequence[str | float] = corrections.uncorrected(data).labels
    guesses = [replace(guess, label=label) for guess, label in zip(checked.labelled, first, strict=True)]
    download = partial(own_table.download, data, [*guesses, *checked.unlabelled])
    tables.downloads("Download your table", "your-table", download, data.fingerprint)
    sampled = " Labelled rows outside the sample have no guess." if sample_note(data) else ""
    text.small(
        "Every row and column in its place, with your corrections. Our columns follow: each row's guess from probes "
        f"that never saw it, and how sure that is.{sampled}"
    )


def _findings(study: Study) -> findings.Request:
    """All that is on screen, or was, for this model and concept."""
    study = _probed(study)
    return findings.Request(
        probe=page_requests.for_layers(state.choices(), study),
        project=page_requests.for_project(state.choices(), study),
        steer=steer_requests.for_report(study.model) if study.dataset.kind.can_be_written else None,
        further=tuple(results.seen(study).items()),
    )


def _website(study: Study) -> None:
    website.panel(_findings(study))


def _direction_report() -> None:
    if not isinstance(shown := results.on_screen(), steer.Request):
        text.small("There is no report yet, since this page has no result to show.")
        return
    request = steer.standalone(shown)
    result = jobs.wait(steer.run, request)
    position = handle.at_download()

    def make() -> bytes:
        strength, layer = position()
        return findings.direction_to_html(request.with_options(strength=strength, stage_layer=layer), result)

    text.file_button("Download the report", "linear-lab-report.html", make, type="primary")
    text.small("One file that opens anywhere, with no network: the working stage, with its control.")


def _report(study: Study) -> None:
    request = _findings(study)
    with_examples = request.has_own_data and disclosure.with_examples("report", request.probe.dataset)
    computed = jobs.wait(findings.run, request)
    position = handle.at_download()

    def make() -> bytes:
        strength, layer = position()
        as_left = replace(request.opening_at(strength, layer), with_examples=with_examples)
        return findings.to_html(as_left, computed)

    label = "Download the report, with your examples" if with_examples else "Download the report"
    text.file_button(label, "linear-lab-report.html", make, type="primary")
    text.small(
        "One file that opens anywhere, with no network: Probe, Project, the working stage, a methods text, and what "
        "else you have looked at."
    )
