"""The stage with its guide, with nothing to download, and the way onward."""

import streamlit as st

from lrh_core.tools.steer import showcase
from lrh_core.ui import home
from lrh_core.ui.shell import navigation

with st.container(key="home", gap="xsmall"):
    st.title(showcase.TITLE, anchor=False)
    home.choose()
    home.stage()
st.markdown(showcase.IDEA)
st.page_link(navigation.FILES["chat"], label="Chat with it, and see what it makes of you", icon=":material/forum:")
