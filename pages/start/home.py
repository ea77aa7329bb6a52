"""What a linear representation is, and the way in."""

import streamlit as st

from lrh_core.ui.blocks import components
from lrh_core.ui.shell import navigation

words, picture = st.columns([5, 6], gap="large", vertical_alignment="center")
with words:
    st.title("Language models hold concepts as directions", anchor=False)
    st.markdown(
        "When a language model reads a sentence, it turns it into a long list of numbers: a point in a space. "
        "Sentences that differ in one idea, such as sad and happy, tend to differ by the same step in that space, "
        "and that shared direction is called a **linear representation**. "
        "Find the direction, and you can read the idea from the model, or push the model along it to change what "
        "it writes."
    )
    navigation.onward("See it for yourself", "probe")
    st.page_link(
        navigation.FILES["course"], label="Or take the course, one experiment at a time", icon=":material/school:"
    )
with picture:
    components.mount("sketch")

steps = {
    "1. Probe": "Test whether the concept can be read from the model, layer by layer.",
    "2. Project": "See the examples as points, and watch the two kinds part.",
    "3. Steer": "Drag a slider along the direction while the text changes.",
}
further = {
    "Read": "Colour any text by the concept, or score a whole file.",
    "Erase": "Take the concept out, and see whether the model misses it.",
    "Compare": "Test it on other datasets, layers and models.",
}
for row in (steps, further):
    for column, (step, summary) in zip(st.columns(3, border=True), row.items(), strict=True):
        with column.container(gap="xsmall"):
            st.page_link(navigation.FILES[step.split()[-1].lower()], label=f"**{step}** →".replace(".", "\\."))
            st.markdown(summary)
