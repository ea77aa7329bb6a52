"""The model, concept and layer in the sidebar, as the tool pages need them."""

from collections.abc import Mapping

import streamlit as st

from lrh_core.data.cells import quoted
from lrh_core.data.checkup import require_enough
from lrh_core.data.dataset import Dataset
from lrh_core.data.sampling import sample_note
from lrh_core.models.hub.catalog import title
from lrh_core.models.protocol import Model
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import controls, text
from lrh_core.ui.session import state
from lrh_core.ui.shell import concepts, models


def header(question: str, explanation: str) -> None:
    """The page's question, what it is being asked of, and the terms that it needs."""
    concept = concepts.offered()[concepts.chosen()]
    st.html(f'<p class="lab-eyebrow">{text.escape(concept)} in {text.escape(title(models.chosen()))}</p>')
    st.title(question, anchor=False)
    st.markdown(explanation)


def study() -> Study:
    """Too few examples are refused before any model is fetched."""
    dataset = concepts.dataset()
    require_enough(dataset)
    if note := sample_note(dataset):
        text.small(note)
    return study_with(models.require())


def study_with(model: Model) -> Study:
    chosen = state.choices().shared
    return Study(model, concepts.dataset(), chosen.pooling, chosen.method)


def layer() -> int | None:
    return state.choices().shared.layer


def choice(label: str, setting: str, options: Mapping[str, str]) -> str:
    """A row of buttons that chooses what the page shows."""
    controls.segmented_control(
        label,
        list(options),
        format_func=options.__getitem__,
        required=True,
        label_visibility="collapsed",
        **state.bound(setting),
    )
    return state.choices().get(setting)


def towards(dataset: Dataset) -> str | None:
    """For many classes, the one that is set against the rest."""
    if len(dataset.classes) <= 2:
        return None
    if (chosen := state.choices().shared.towards) not in (None, *dataset.classes):
        state.notices().append(f"This concept has no class {quoted(chosen)}. Its first is used.")
        state.choose(towards=None)
    return state.choices().shared.towards


def choose_towards(dataset: Dataset, label: str) -> str | None:
    chosen = towards(dataset)
    if len(dataset.classes) > 2:
        controls.selectbox(label, dataset.classes, width=320, **state.bound("towards", dataset.classes[0]))
    return chosen
