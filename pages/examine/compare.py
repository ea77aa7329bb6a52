"""Does the concept hold beyond one dataset, layer or model?"""

import streamlit as st

from lrh_core.ui.session.settings import COMPARISONS
from lrh_core.ui.shell import frame, navigation, selection, takeaway
from lrh_core.ui.tools import compare_views

VIEWS = {
    "transfer": compare_views.transfer,
    "angles": compare_views.angles,
    "models": compare_views.across_models,
    "kept": compare_views.kept,
    "combined": compare_views.combined,
}

selection.header("Does it hold elsewhere?", "Set this concept beside other datasets, layers, methods and models.")
study = selection.study()
view = selection.choice("What to compare", "comparing", COMPARISONS)

with st.container(), frame.section():
    VIEWS[view](study)
others = compare_views.others()
navigation.onward("Next: take the course", "course")
takeaway.show(study, lambda code: code.compare(others), f"Compare: {COMPARISONS[view].lower()}", others)
