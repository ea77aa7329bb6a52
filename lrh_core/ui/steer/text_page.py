"""The Steer page for texts. The stage is drawn before the rest, since charts take a tenth of a second each."""

from functools import partial

import streamlit as st

from lrh_core.data.typed import names_the_speaker
from lrh_core.models.language import LanguageModel
from lrh_core.server.streamlit_internals import Container
from lrh_core.tools.steer import run as steer
from lrh_core.tools.steer import view
from lrh_core.tools.steer.request import Request
from lrh_core.tools.steer.run import Result
from lrh_core.tools.steer.verdicts import asking_verdict, points
from lrh_core.ui import next_steps
from lrh_core.ui.blocks import controls, figures, text
from lrh_core.ui.session import state
from lrh_core.ui.shell import frame, more, results
from lrh_core.ui.shell.plans import Growth
from lrh_core.ui.steer import direction_panels, handle, inputs, requests, text_slider

_ONLY_THE_SUBJECT = (
    "This steers what the text is about, and not whom the model thinks it is talking to. "
    "For that, open Chat under Examine, whose gauges are tested on decoys."
)


def show(model: LanguageModel) -> None:
    """The prompt, the stage and the verdict. An open More adds its switches above them, and all else below."""
    with st.container():
        if more.is_open():
            inputs.switches()
    lead = st.container(key="steer-lead", gap="xsmall")
    experts = st.container()
    with lead, frame.section():
        _show(model, experts)
    if more.is_open():
        with st.container(), frame.section():
            inputs.mixer()
        inputs.advanced(model)
        direction_panels.import_panel(model.files)


def _show(model: LanguageModel, experts: Container) -> None:
    with st.container(gap="xsmall"):
        direction = direction_panels.chosen(model)
        request = requests.on_screen(model, direction)
        inputs.prompt(request)
        if names_the_speaker(request.dataset):
            text.box("warning", _ONLY_THE_SUBJECT)
    growth = Growth(steer.run(request))
    results.note(request)  # Its code can be shown while the direction is being found.
    request = request.with_options(strength=handle.open_at(steer.handle(request, growth.wait("steering"))))
    results.note(request)

    stage_place = st.container(gap="xsmall")
    with st.container(), frame.section():
        text_slider.show(request, growth, stage_place)
    text_slider.offer_files(request, growth.result)
    with st.container(gap="xsmall"), frame.section():
        _verdict(request, growth)
    with st.container(), frame.section():
        if growth.result.texts:
            handle.await_geometry(growth)
    if not more.is_open():
        return
    with experts:
        with st.container(), frame.section():
            _just_asking(request, growth)
        with st.container(), frame.section():
            _each_method(request, growth)
        _details(request, growth.result)


def _verdict(request: Request, growth: Growth[Result]) -> None:
    if not growth.has("effect"):
        figures.draw(view.unjudged(growth.result))
        return
    result = growth.wait("effect")
    figures.draw(view.verdict(result))
    with st.container(), frame.section():
        _offer_best(request, growth)
    # While More is shut there is room for one suggestion, and a trained direction that is being tried is that one.
    if more.is_open() or not growth.has("best") or _stays(request, growth.result):
        next_steps.after_steering(request, result, only_one=not more.is_open())


def _stays(request: Request, result: Result) -> bool:
    return result.best is not None and result.best.steer_method == request.options.steer_method


def _offer_best(request: Request, growth: Growth[Result]) -> None:
    """Nothing on the screen changes until the visitor asks."""
    if not growth.has("best"):
        return
    if growth.result.best is None:
        text.small("This is the quick direction. A trained one is being tried while you read.")
    result = growth.wait("best")
    assert result.best
    if _stays(request, result):
        text.small("A trained direction was tried too, and did no better, so this one stays.")
        return
    (_, quick), (_, trained) = result.best.rivals
    with st.container(horizontal=True, vertical_alignment="center"):
        take = partial(state.choose, quick=False, strength=None)
        st.button("Use the trained direction", type="primary", **controls.once("better", take))
        scores = f"In a trial it moved the judge's score by {points(trained)}, and this one by {points(quick)}."
        text.small(f"It is ready. {scores}")


def _just_asking(request: Request, growth: Growth[Result]) -> None:
    """The baseline: no steering, and an instruction in the prompt."""
    if not growth.has("answers"):
        return
    columns = st.columns(2, gap="medium")
    inputs.instructions(request, columns)
    opening = text.escape(request.prompt.text)
    for column, row in zip(columns, growth.wait("answers").answers, strict=True):
        column.html(
            '<div class="lab-card" data-testid="asked-text"><p class="lab-card-title">Asked for, with no steering</p>'
            f'<div class="lab-written"><p><span class="lab-prompt">{opening}</span>{text.escape(row.text)}</p></div>'
            "</div>"
        )
    if growth.has("asked_shift"):
        result = growth.wait("asked_shift")
        assert result.effect and result.asked_shift is not None
        text.box("note", asking_verdict(result.asked_shift, result.effect), test_id="asking")


def _each_method(request: Request, growth: Growth[Result]) -> None:
    if growth.has("by_method"):
        figures.draw(view.methods(request, growth.wait("by_method")))


def _details(request: Request, result: Result) -> None:
    if result.effect:
        figures.draw(results.shared(result.effect, [bool(request.mix)], lambda: view.details(request, result)))
    elif request.can_be_judged:
        return  # A direction is handed out with its fluent range, so that must be known first.
    direction_panels.export_panel(request, result)
