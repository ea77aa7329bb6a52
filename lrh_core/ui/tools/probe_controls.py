"""The Probe page's controls."""

import streamlit as st

from lrh_core.data.dataset import Dataset
from lrh_core.methods.probing.linear import METHODS
from lrh_core.ui.blocks import controls
from lrh_core.ui.session import state

_POOLINGS = {"mean": "The average of all its tokens", "last": "Its last token only"}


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
