"""Where in a text does the model see the concept?"""

import streamlit as st

from lrh_core.ui.session.settings import READINGS
from lrh_core.ui.shell import frame, navigation, selection, takeaway
from lrh_core.ui.tools import file_scoring, read_views

selection.header(
    "Where does the model see it?",
    "A model splits a text into **tokens**: words and pieces of words. "
    "A token's **reading** is how far along the probe's direction it lies.",
)
study = selection.study()
view = selection.choice("What to read", "reading", READINGS)

with st.container(), frame.section():
    if view == "file":
        file_scoring.show(study)
    elif view == "parts":
        read_views.parts(study.for_steering)
    else:
        read_views.passage(study.for_steering, conversation=view == "dialogue")
navigation.onward("Next: erase the concept", "erase")
takeaway.show(study, lambda code: code.read(selection.towards(study.dataset)), f"Read: {READINGS[view].lower()}")
