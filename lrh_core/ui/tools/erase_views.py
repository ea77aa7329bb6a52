"""The Erase page: what is left without the concept, and what patching moves."""

import streamlit as st

from lrh_core.methods.erasure import erasers
from lrh_core.tools import cues
from lrh_core.tools.erase import patching, view
from lrh_core.tools.erase.run import Erasing
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import controls, figures, text
from lrh_core.ui.session import state
from lrh_core.ui.shell import frame, jobs, selection
from lrh_core.views.blocks import Note

_WAYS = (
    "Hides it from linear probes with the least change",
    "Sets the reading along the direction to zero",
    "Also called mean ablation",
)


def erase(study: Study) -> None:
    methods = erasers.METHODS
    controls.radio(
        "How to erase",
        list(methods),
        format_func=methods.__getitem__,
        captions=_WAYS,
        horizontal=True,
        **state.bound("eraser"),
    )
    layer = selection.layer(jobs.wait("probe", Study.probe, study).best_layer)
    erasing = Erasing(study, layer, state.settings().eraser)
    found = jobs.wait("erasure", Erasing.scores, erasing)
    figures.shown().append(Note(f"The concept is erased at layer {layer}. Method: {methods[erasing.method]}."))
    figures.draw(view.scores(found))
    text.heading(f"Layer {layer}, as a new probe sees it")
    figures.draw(view.pictures(jobs.wait("pictures", Erasing.pictures, erasing), study.dataset))
    with frame.section():
        text.heading("Does the model miss it?")
        openings = _pair(study)
        figures.draw(view.texts(jobs.wait("texts", Erasing.texts, erasing, openings), openings))
        figures.draw(view.perplexities(jobs.wait("cost", Erasing.perplexities, erasing)))
    text.heading("Do later layers bring it back?")
    curves = jobs.wait("recovery", Erasing.recovery, erasing, patient=True)
    figures.draw(view.recovery(curves, layer, study.dataset.numeric))


def patch(study: Study) -> None:
    text.plain(
        "Patching copies what the model holds for one token at one layer from the second text into the first. "
        "If its guess at the next word follows, that place carried the difference."
    )
    first, second = _pair(study)
    kind = selection.choice("What to copy", "patch", patching.KINDS)
    found = jobs.wait("patch", patching.patch, study, first, second, kind)
    control = jobs.wait("control", patching.patch, study, first, second, "random") if kind == "direction" else None
    figures.shown().append(Note(f"From “{second}” into “{first}”."))
    figures.draw(view.patch(found, kind, control))


def _pair(study: Study) -> tuple[str, str]:
    settings = state.settings()
    usual = cues.pair(study.dataset)
    for column, name, default in zip(st.columns(2), ("first", "second"), usual, strict=True):
        with column:
            controls.text_input(f"The {name} text", **state.bound(name, default))
    first = settings.first
    second = settings.second
    return (usual[0] if first is None else first.strip()), (usual[1] if second is None else second.strip())
