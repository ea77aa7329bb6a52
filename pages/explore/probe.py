"""Can the concept be read from the model?"""

import streamlit as st

from lrh_core.tools.probe import charts as probing
from lrh_core.tools.probe import view
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import figures
from lrh_core.ui.shell import frame, jobs, navigation, selection, takeaway
from lrh_core.ui.shell.snippets import Snippet
from lrh_core.ui.tools import probe_details

selection.header(
    "Is the concept in the model?",
    "A model works on a text in steps called **layers**, each giving a list of numbers called **activations**. "
    "A **probe** tries to read the label from them along a single direction.",
)
study = selection.study()

with st.container(), frame.section():
    report = jobs.wait(
        "probe", Study.probe, study, preview=lambda layers: st.altair_chart(probing.so_far(layers, study))
    )
    layer = selection.layer(report.best_layer)
    figures.draw(view.verdict(report, layer))
    probe_details.curve(report, layer)
    navigation.onward("Next: see the space", "project")
    probe_details.mistakes(report, study.dataset, layer)
probe_details.advanced(study.dataset)
takeaway.show(study, Snippet.probe)
