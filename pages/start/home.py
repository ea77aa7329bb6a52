"""The live slider, with nothing to download, and the ways in."""

import streamlit as st

from lrh_core.tools.steer import showcase
from lrh_core.ui import home
from lrh_core.ui.shell import navigation, tour

st.title(showcase.TITLE, anchor=False)
st.markdown(showcase.LEAD)
home.choose()
home.slider()
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    tour.start_button()
    st.page_link(
        navigation.FILES["course"], label="Or take the course, one experiment at a time", icon=":material/school:"
    )

st.markdown(showcase.IDEA)
pages = {
    "Steer": "Drag a slider along the direction, with a prompt of your own.",
    "Read": "Colour any text by the concept, or score a whole file.",
    "Project": "See the examples as points, and watch the two kinds part.",
    "Probe": "Test whether the concept can be read from the model, layer by layer.",
    "Erase": "Take the concept out, and see whether the model misses it.",
    "Compare": "Test it on other datasets, layers and models.",
}
for column, (page, summary) in zip(
    [*st.columns(3, border=True), *st.columns(3, border=True)], pages.items(), strict=True
):
    with column.container(gap="xsmall"):
        st.page_link(navigation.FILES[page.lower()], label=f"**{page}** →")
        st.markdown(summary)
