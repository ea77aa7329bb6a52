"""Which examples define the concept?"""

import streamlit as st

from lrh_core.ui.data import concept_card, own_data
from lrh_core.ui.shell import concepts, frame, saving

st.title("Which concept shall we look for?", anchor=False)
st.markdown("A concept is given as examples: texts, each with a label. Bring your own, or choose a built-in one.")

with st.container(), frame.section():
    own_data.show()

dataset = None
with frame.section():
    dataset = concepts.dataset()
    concept_card.show(dataset)
with frame.section():
    saving.dataset_panel(dataset)
concept_card.gallery()
