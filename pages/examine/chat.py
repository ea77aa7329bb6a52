"""What does the model make of a chat, and does that change its answer?"""

from functools import partial

import streamlit as st

from lrh_core.models.hub.catalog import title
from lrh_core.models.language import language_model
from lrh_core.ui import takeaway
from lrh_core.ui.blocks import text
from lrh_core.ui.chat import sharing, talk, two_people
from lrh_core.ui.session import state
from lrh_core.ui.session.choices import CHATTINGS
from lrh_core.ui.shell import frame, models, navigation, results, selection

state.session().subject = f"A chat with {title(models.chosen())}"
with st.container(key="page-header", gap=None), st.container(key="header-row", horizontal=True):
    st.title("What does it make of you?", anchor=False, width="content")
    st.html(f'<p class="lab-eyebrow" data-page="chat">{text.escape(title(models.chosen()))}</p>')
    chatting = selection.choice("What to do", "chatting", CHATTINGS)
model = language_model(models.require())

with st.container(), frame.section():
    if chatting == "people":
        blocks = two_people.show(model)
    else:
        widget, slots = talk.show(model)
        blocks = [widget]
        if slots:
            results.note(sharing.chat_request(model, [slot.concept for slot in slots]))
    takeaway.show_with_report(partial(sharing.report, model, CHATTINGS[chatting], blocks))
st.caption("Small models write odd, false and sometimes offensive things, steered or not. Nothing here is filtered.")
navigation.next_page("Next: read a text", "read")
