"""A concept as the Data page shows it: what it is, its check-up and its examples."""

from collections.abc import Sequence
from itertools import chain, islice, zip_longest

import streamlit as st

from lrh_core.data.cells import counted
from lrh_core.data.checkup import check_up
from lrh_core.data.concepts import BUILT_IN, card_of
from lrh_core.data.dataset import Dataset, Dropped
from lrh_core.tools.cues import suggested_prompts
from lrh_core.ui.blocks import text
from lrh_core.ui.data import own_settings
from lrh_core.ui.session import state
from lrh_core.ui.shell import concepts, navigation, own_concepts
from lrh_core.views import sentences

_SHOWN = 6
_MOST_DROPPED_SHOWN = 500


def show(dataset: Dataset) -> None:
    card = dataset.card
    own = own_concepts.chosen()
    text.heading(f"Chosen now: {own.name if own else card.title or dataset.name}")
    text.plain(f"{card.description} {sentences.dataset_summary(dataset)}".strip())
    if card.source:
        text.small(f"{card.source}; {card.labelling}.")
    if dataset.notes:
        text.small(" ".join(dataset.notes))
    if own:
        own_settings.show(own)
    with st.spinner("Checking the examples, and looking for near copies…"):
        findings = state.session().memo.call(check_up, dataset, key=dataset.fingerprint)
    for finding in findings:
        text.box(finding.level, finding.message, test_id="finding")
    if not findings:
        text.box("good", "The check-up found nothing wrong with these examples.", test_id="finding")
    dropped(dataset.dropped)
    if all(finding.level != "stop" for finding in findings):
        navigation.onward("Probe this concept", "probe")
    _examples(dataset)


def gallery() -> None:
    with st.expander("Built-in concepts", icon=":material/apps:"), st.container(horizontal=True, key="gallery"):
        for name in BUILT_IN:
            card = card_of(name)
            with st.container(border=True, height="stretch"):
                st.button(
                    card.title,
                    type="primary" if name == state.choices().shared.concept else "secondary",
                    on_click=concepts.choose,
                    args=(name,),
                )
                text.small(f"{card.description.partition('. ')[0].rstrip('.')}.")


def dropped(left_out: Sequence[Dropped]) -> None:
    if rows := [(dropped.row, dropped.reason) for dropped in left_out]:
        with st.expander(f"{counted(len(rows), 'row')} left out", expanded=len(rows) <= 10):
            text.table(("Row", "Reason"), rows[:_MOST_DROPPED_SHOWN], "Rows left out")
            if len(rows) > _MOST_DROPPED_SHOWN:
                text.download("The whole list", "rows-left-out", ("row", "reason"), rows)


def _examples(dataset: Dataset) -> None:
    noun = dataset.kind.name.title()
    rows = list(zip(dataset.examples, dataset.labels, strict=True))
    # The classes take turns. Numbers, which have no classes, are shown at even steps through the rows.
    by_class = [list(islice((row for row in rows if row[1] == name), _SHOWN)) for name in dataset.classes[:_SHOWN]]
    mixed = [row for row in chain(*zip_longest(*by_class)) if row] or rows[:: max(1, len(rows) // _SHOWN)]
    text.table((noun, dataset.card.unit or "Label"), mixed[:_SHOWN], "Some examples")
    every = st.expander(f"All {counted(len(rows), 'example')}", key="all-examples", on_change="rerun")
    if every.open:
        with every:
            st.dataframe({noun: dataset.names, "Label": dataset.labels}, hide_index=True)
            if dataset.kind.can_be_written:
                _download(dataset, rows)
    if not dataset.kind.can_be_written:
        return
    with st.expander("Suggested prompts for steering"):
        prompts = zip_longest(suggested_prompts(dataset, False), suggested_prompts(dataset, True), fillvalue="")
        text.table(("To continue", "To chat"), prompts, "Suggested prompts")


def _download(dataset: Dataset, rows: Sequence[tuple[object, object]]) -> None:
    if dataset.groups:
        grouped = ((*row, group) for row, group in zip(rows, dataset.groups, strict=True))
        text.download("These examples", "examples", ("text", "label", "group"), grouped)
    else:
        text.download("These examples", "examples", ("text", "label"), rows)
