"""The model, concept and layer in the sidebar, as the tool pages need them."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from lrh_core.data import library
from lrh_core.data.checkup import require_enough
from lrh_core.data.dataset import Dataset
from lrh_core.data.samples import sample_note
from lrh_core.data.typed import PREFIX
from lrh_core.models.hub.catalog import title
from lrh_core.models.protocol import Model
from lrh_core.tools import precision_check
from lrh_core.tools.examples import examples
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import controls, text
from lrh_core.ui.session import state
from lrh_core.ui.shell import concepts, directions, jobs, languages, models, more, navigation


def header(question: str, explanation: str) -> None:
    """The page's question, what it is being asked of, the terms that it needs, and its More."""
    concept = (concepts.offered() | directions.offered())[directions.in_sidebar()]
    concept = concepts.without_synonym(concept) if directions.in_sidebar().startswith(PREFIX) else concept
    subject = f"{concept} in {title(models.chosen())}" if concepts.kind().needs_model else concept
    state.session().subject = subject
    with st.container(key="page-header", gap=None):
        with st.container(key="header-row", horizontal=True, vertical_alignment="center"):
            st.title(question, anchor=False, width="content")
            st.html(f'<p class="lab-eyebrow" data-page="{state.session().page}">{text.escape(subject)}</p>')
            more.button()
        st.markdown(explanation)


def study(for_writing: bool = False) -> Study:
    """Too few examples are refused before any model is fetched. Steering by typed words or a direction needs none."""
    dataset = concepts.dataset()
    ready_made = directions.chosen() is not None
    with st.container():
        if for_writing:
            languages.before_writing(None if ready_made else dataset)
        else:
            languages.before_reading(dataset)
    if for_writing and (dataset.unwritten or ready_made):
        return study_with(_model())
    dataset = with_examples(dataset)
    require_enough(dataset)
    if note := sample_note(dataset):
        text.small(note)
    if dataset.name.startswith(PREFIX) and not library.entry_of(dataset):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.small(" ".join(dataset.notes))
            st.page_link(navigation.FILES["data"], label="See and edit them", icon=":material/edit:")
    return replace(study_with(_model()), dataset=dataset)


def _model() -> Model:
    model = models.require()
    if model.precision == "bfloat16":
        text.small(precision_check.sentence(jobs.wait(precision_check.rounding, model)))
    return model


def study_with(model: Model) -> Study:
    """The chosen concept as it stands, with no checks and nothing drawn."""
    chosen = state.choices().shared
    return Study(model=model, dataset=concepts.dataset(), pooling=chosen.pooling, method=chosen.method)


def with_examples(dataset: Dataset) -> Dataset:
    """For typed words, the page ends in a progress bar until the model has written some."""
    if not dataset.unwritten:
        return dataset
    return jobs.wait(examples, models.require(), dataset)


def layer() -> int | None:
    return state.choices().shared.layer


def choice(label: str, setting: str, options: Mapping[str, str]) -> str:
    """A row of buttons that chooses what the page shows."""
    controls.segmented_control(
        label,
        list(options),
        format_func=options.__getitem__,
        required=True,
        wrap=True,
        label_visibility="collapsed",
        **state.bound(setting),
    )
    return state.choices().get(setting)


def towards(dataset: Dataset) -> str | None:
    """For many classes, the one that is set against the rest."""
    chosen = state.choices().shared.towards
    return chosen if len(dataset.classes) > 2 and chosen in dataset.classes else None


def choose_towards(dataset: Dataset, label: str) -> str | None:
    chosen = towards(dataset)
    if len(dataset.classes) > 2:
        controls.selectbox(label, dataset.classes, width=320, **state.bound("towards", dataset.classes[0]))
    return chosen
