"""The Probe page's chart, and what the probe got right and wrong at one layer."""

import numpy as np
import streamlit as st

from lrh_core.data.dataset import Dataset
from lrh_core.methods.probing import probes
from lrh_core.methods.probing.linear import METHODS
from lrh_core.methods.probing.probes import ProbeReport
from lrh_core.tools.probe import charts as probing
from lrh_core.ui.blocks import controls, figures, text
from lrh_core.ui.session import state
from lrh_core.views import sentences

_POOLINGS = {"mean": "The average of all its tokens", "last": "Its last token only"}
_MISTAKES = 6


def trust(report: ProbeReport, layer: int) -> None:
    """How far a page that leans on the probe can be believed."""
    row = report.layers[layer]
    score, words = (sentences.figure(value, report) for value in (row.score, report.word_baseline))
    if report.verdict == probes.ABSENT or row.low <= report.chance:
        text.box(
            "warning", f"At layer {layer} the probe scores {score}, which could be luck. Do not trust what follows."
        )
    else:
        text.small(f"At layer {layer}, the probe scores {score} on examples it never saw. Counting words gets {words}.")


def curve(report: ProbeReport, layer: int) -> None:
    def clicked() -> None:
        for point in st.session_state["curve"].selection.get(probing.CLICK) or ():
            state.settings().layer = int(point["layer"])

    figures.show(
        "layer-scores",
        probing.layer_scores(report, layer),
        key="curve",
        on_select=clicked,
        selection_mode=probing.CLICK,
    )
    st.caption(
        "Click a layer to look at it. The band shows how far the score could move with other examples (95%). "
        "**Word counts** is a rival that uses no model. With **shuffled** labels there is nothing to find, so that "
        "line shows what luck looks like."
    )


def mistakes(report: ProbeReport, dataset: Dataset, layer: int) -> None:
    row = report.layers[layer]
    predicted = report.predicted[layer]
    score, low, high = (sentences.figure(value, report) for value in (row.score, row.low, row.high))
    text.heading(f"Layer {layer}: {score} (between {low} and {high})")
    guesses = predicted.tolist() if dataset.numeric else [dataset.classes[index] for index in predicted]
    wrong = np.flatnonzero(predicted != dataset.targets)
    worst = wrong[np.argsort(-report.wrongness[layer][wrong], kind="stable")][:_MISTAKES]
    left, right = st.columns([2, 3] if len(dataset.classes) <= 6 else 2, gap="medium")
    with left:
        figures.show("guesses", probing.against_labels(dataset, predicted))
    with right:
        st.markdown("**Its worst mistakes**")
        if len(worst):
            rows = [(dataset.texts[at], dataset.labels[at], _rounded(guesses[at])) for at in worst]
            text.table(("Text", "Label", "Guess"), rows, "Worst mistakes")
        else:
            text.plain("It made none at this layer.")
        every = zip(dataset.texts, dataset.labels, guesses, strict=True)
        text.download("Every guess", f"guesses-layer-{layer}", ("text", "label", "guess"), every)


def advanced(dataset: Dataset) -> None:
    with st.expander("Advanced"):
        if dataset.numeric:
            st.markdown("This concept is a number, so the probe is a ridge regression.")
        else:
            controls.radio("Kind of probe", list(METHODS), format_func=METHODS.__getitem__, **state.bound("method"))
        controls.radio(
            "What stands for a text",
            list(_POOLINGS),
            format_func=_POOLINGS.__getitem__,
            help="A model splits a text into tokens (words or pieces of words), and has activations for each.",
            **state.bound("pooling"),
        )
        st.caption(
            "The examples are split five ways, and each fifth is scored by a probe that learned from the rest. "
            "Every class counts equally. The verdict's score can be below the curve's peak, because there the "
            "layer too is chosen without the examples that score it."
        )


def _rounded(guess: str | float) -> str | float:
    return guess if isinstance(guess, str) else float(f"{guess:.4g}")
