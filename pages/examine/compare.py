"""Does the concept hold beyond one dataset, layer or model?"""

import streamlit as st

from lrh_core.ui import next_steps, takeaway
from lrh_core.ui.session.choices import COMPARISONS
from lrh_core.ui.shell import frame, navigation, results, selection
from lrh_core.ui.tools import compare_controls

selection.header("Does it hold elsewhere?", "Set this concept beside other datasets, layers, methods and models.")
study = selection.study()
view = selection.choice("What to compare", "comparing", COMPARISONS)

with st.container(), frame.section():
    result = results.show(compare_controls.request(study, view), f"Compare: {COMPARISONS[view].lower()}")
    next_steps.after_comparing(result)
navigation.onward("Next: take the course", "course")
takeaway.show(study, compare_controls.others())
