"""What does the concept look like inside the model?"""

import streamlit as st

from lrh_core.tools.study import Study
from lrh_core.ui.shell import frame, jobs, navigation, selection, takeaway
from lrh_core.ui.shell.snippets import Snippet
from lrh_core.ui.tools import scatter

selection.header(
    "What does it look like inside?",
    "Each point is one example: its hundreds of activations, **projected** onto a flat picture.",
)
study = selection.study()
view = scatter.choose_view(many_classes=len(study.dataset.classes) > 2)
with st.container(), frame.section():
    scatter.show(study, jobs.wait("probe", Study.probe, study), view)
    navigation.onward("Next: steer the model", "steer")
takeaway.show(study, Snippet.project)
