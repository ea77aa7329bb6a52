"""Can the concept be read from the model?"""

import streamlit as st

from lrh_core.tools.probe import charts
from lrh_core.tools.probe import run as probe
from lrh_core.ui import next_steps, takeaway
from lrh_core.ui.shell import frame, navigation, results, selection
from lrh_core.ui.tools import probe_controls

selection.header(
    "Is the concept in the model?",
    "A model works on a text in steps called **layers**, each giving a list of numbers called **activations**. "
    "A **probe** tries to read the label from them along a single direction.",
)
study = selection.study()

with st.container(), frame.section():
    request = probe.Request(study, selection.layer())
    report = results.show(
        request,
        preview=lambda layers: st.vega_lite_chart(
            spec=charts.so_far(layers, study.model.blocks, study.dataset.numeric)
        ),
    )
    next_steps.after_probing(report)
probe_controls.advanced(study.dataset)
navigation.onward("Next: see the space", "project")
takeaway.show(study)
