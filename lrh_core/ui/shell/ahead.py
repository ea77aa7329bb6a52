"""Using idle time for what a visitor is likely to open next."""

from contextlib import suppress

import streamlit as st

from lrh_core import precompute
from lrh_core.data.limits import SAMPLE_ROWS
from lrh_core.errors import LabError
from lrh_core.models.model_pool import import_steps
from lrh_core.runtime import cluster
from lrh_core.ui.shell import jobs, models, navigation, selection

_BEFORE_STEERING = ("", "data", "probe", "project")


def start(page: str) -> None:
    """Nothing is downloaded, and nothing starts once the visitor has pressed Stop. A cluster's head stays light."""
    if cluster.address() or jobs.stopped_anything() or not navigation.needs_model(page):
        return
    with suppress(LabError):
        model = models.on_disk()
        if model is None or navigation.in_course(page):  # A lesson starts its own work.
            jobs.ahead(import_steps)
            return
        if page == "chat":
            jobs.ahead(precompute.chat_steps, model)
            return
        study = selection.study_with(model)
        if study.dataset.size > SAMPLE_ROWS or study.dataset.unwritten or page not in _BEFORE_STEERING:
            jobs.ahead(precompute.load_steps, model)
        else:
            jobs.ahead(precompute.tour_steps, study)


def load_charts() -> None:
    """Draw an empty chart out of sight: the first one takes the server and the browser a second each to load."""
    import lrh_core.views.palette  # noqa: F401 (it imports Altair)

    with st.container(key="unseen"):
        st.vega_lite_chart([{"x": 0}], {"mark": "point"})
