"""Widgets that show a value kept elsewhere. Give each the arguments from `state.widget` or `state.bound`.

Streamlit tells the browser only once of a value set through the session state. If the page runs again before the
widget is on screen, the widget starts from its default and reports that as the visitor's choice. So here the
default is always the value too.
"""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from lrh_core.ui.blocks import text
from lrh_core.ui.session import allowance


def _by_name(draw: Callable[..., Any], default: str) -> Callable[..., Any]:
    return lambda *given, key, **options: draw(*given, key=key, **{default: st.session_state[key]}, **options)


def _by_index(draw: Callable[..., Any]) -> Callable[..., Any]:
    def show(label: str, choices: Sequence[Any], *, key: str, **options: Any) -> Any:
        value = st.session_state[key]
        return draw(label, choices, None if value is None else choices.index(value), key=key, **options)

    return show


text_input = _by_name(st.text_input, "value")
text_area = _by_name(st.text_area, "value")
toggle = _by_name(st.toggle, "value")
slider = _by_name(st.slider, "value")
select_slider = _by_name(st.select_slider, "value")
number_input = _by_name(st.number_input, "value")
segmented_control = _by_name(st.segmented_control, "default")
pills = _by_name(st.pills, "default")
multiselect = _by_name(st.multiselect, "default")
selectbox = _by_index(st.selectbox)
radio = _by_index(st.radio)


def file_uploader(label: str, **options: Any) -> None:
    refusal = allowance.upload_refusal()
    st.file_uploader(label, disabled=bool(refusal), **options)
    if refusal:
        text.box("warning", refusal)


def once(name: str, action: Callable[[], object]) -> dict[str, Any]:
    """Arguments for a button whose action must not be repeated.

    Streamlit may deliver one click again with the next redrawing or event. After the first, this is another button.
    """
    counter = f"{name}-clicks"
    clicks = st.session_state.get(counter, 0)

    def clicked() -> None:
        if st.session_state.get(counter, 0) == clicks:
            st.session_state[counter] = clicks + 1
            action()

    return {"key": f"{name}-{clicks}", "on_click": clicked}
