"""The Read page: a text, a conversation, or the direction's own words and neurons."""

import numpy as np
import streamlit as st

from lrh_core.methods.directions import contrast
from lrh_core.tools import cues
from lrh_core.tools.read import attribution, charts, view
from lrh_core.tools.read import run as reading
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import controls, figures, text, tokens
from lrh_core.ui.session import state
from lrh_core.ui.shell import frame, jobs, selection
from lrh_core.ui.tools import probe_details


def passage(study: Study, conversation: bool) -> None:
    settings = state.settings()
    towards = selection.choose_towards(study.dataset, "Read for")
    name, usual = ("dialogue", cues.dialogue(study.dataset)) if conversation else ("text", cues.passage(study.dataset))
    label = "A conversation: start each turn with a name and a colon" if conversation else "Type or paste any text"
    controls.text_area(label, height=150 if conversation else 90, **state.bound(name, usual))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Read it", type="primary")  # Leaving the field sends its text.
        controls.toggle(
            "Use shuffled labels instead (the control)",
            help="A probe that learned from shuffled labels. Its colours are what noise looks like.",
            **state.bound("shuffled"),
        )
    typed = getattr(settings, name)
    layer = _layer(study)
    found = jobs.wait(
        "read", reading.read, study, usual if typed is None else typed, towards, conversation, settings.shuffled
    )
    tokens.show(found, layer)
    figures.draw(view.reading(found, layer, conversation, settings.shuffled))
    count = sum(len(turn.pieces) for turn in found.turns)
    first = 0
    if count > charts.WINDOW:
        starts = np.arange(0, count, charts.WINDOW).tolist()
        first = st.select_slider(
            "Tokens shown", starts, format_func=lambda at: f"{at + 1}–{min(count, at + charts.WINDOW)}"
        )
    figures.show("readings", charts.heatmap(found, first))


def parts(study: Study) -> None:
    towards = selection.choose_towards(study.dataset, "Read for")
    layer = _layer(study)
    with frame.section():
        text.heading("Which words does the direction favour?")
        words = jobs.wait("words", attribution.words, study, towards, layer)
        figures.draw(view.words(words, contrast(study.dataset, towards).ends))
    text.heading("Which parts write it?")
    text.plain(
        "Each layer has attention heads, which fetch from earlier tokens, and neurons, which work on one token. "
        "The direction is the sum of what they all write."
    )
    figures.draw(view.parts(jobs.wait("parts", attribution.parts, study, towards, layer), layer))


def _layer(study: Study) -> int:
    report = jobs.wait("probe", Study.probe, study)
    layer = selection.layer(report.best_layer)
    probe_details.trust(report, layer)
    return layer
