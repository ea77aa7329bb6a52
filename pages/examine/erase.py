"""Does the model use the concept?"""

import streamlit as st

from lrh_core.ui.session.settings import ERASINGS
from lrh_core.ui.shell import frame, navigation, selection, takeaway
from lrh_core.ui.shell.snippets import Snippet
from lrh_core.ui.tools import erase_views

selection.header(
    "Does the model use it?",
    "A probe shows only that a concept can be read. To see whether it matters, **erase** it from a layer, "
    "or **patch** it in from another text.",
)
study = selection.study().for_steering
view = selection.choice("What to try", "erasing", ERASINGS)

with st.container(), frame.section():
    (erase_views.erase if view == "erase" else erase_views.patch)(study)
navigation.onward("Next: compare", "compare")
takeaway.show(study, Snippet.erase, ERASINGS[view])
