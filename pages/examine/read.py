"""Where in a text does the model see the concept?"""

import streamlit as st

from lrh_core.tools.read import attribution
from lrh_core.ui import takeaway
from lrh_core.ui.session.choices import READINGS
from lrh_core.ui.shell import frame, navigation, results, selection
from lrh_core.ui.tools import feature_controls, file_scoring, read_controls

selection.header(
    "Where does the model see it?",
    "A model splits a text into **tokens**: words and pieces of words. "
    "A token's **reading** is how far along the probe's direction it lies.",
)
study = selection.study()
view = selection.choice("What to read", "reading", READINGS)
heading = f"Read: {READINGS[view].lower()}"

with st.container(), frame.section():
    if view == "file":
        file_scoring.show(study, heading)
    elif view == "features":
        feature_controls.show(study.for_steering, heading)
    elif view == "parts":
        towards = selection.choose_towards(study.dataset, "Read for")
        results.show(attribution.Request(study.for_steering, towards, selection.layer()), heading)
    else:
        request = read_controls.request(study.for_steering, conversation=view == "dialogue")
        read_controls.window(results.show(request, heading).reading)
navigation.onward("Next: erase the concept", "erase")
takeaway.show(study)
