"""Does pushing along the direction change what the model writes?"""

import streamlit as st

from lrh_core.ui import takeaway
from lrh_core.ui.shell import frame, navigation, saving, selection
from lrh_core.ui.steer import steer_controls, steer_view

selection.header(
    "Can the direction change what it writes?",
    "**Steering** adds the concept's direction to the model's activations while it writes.",
)
study = selection.study(needs_examples=False).for_steering

top = st.container()
mixer = st.container()
below = st.container()
with top, frame.section():
    steer_view.show(study, below)
with mixer, frame.section():
    steer_controls.mixer()
steer_controls.advanced(study)
saving.import_panel(study.language_model.files)
st.caption("Small models write odd, false and sometimes offensive things, steered or not. Nothing here is filtered.")
navigation.onward("Next: read a text", "read")
takeaway.show(study)
