"""From a page's request to its blocks on the screen. The request is noted for the code and the report."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from lrh_core.tools import catalog
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import figures
from lrh_core.ui.session import state
from lrh_core.ui.shell import jobs


def show(request: catalog.Request, heading: str | None = None, preview: Callable[[Any], object] | None = None) -> Any:
    """With a `heading`, it goes into later reports. `preview` draws a partial result that the view cannot."""
    tool = catalog.TOOLS[type(request)]
    note(request)

    def draw(result: Any) -> None:
        figures.draw(tool.view(request, result))

    if preview:
        result = jobs.wait("result", tool.run, request, preview=preview)
        draw(result)
    else:
        result = jobs.unfold("result", tool.run, request, draw)
    if heading:
        seen(request.study)[heading] = request
    return result


def note(request: catalog.Request) -> None:
    st.session_state["request"] = request


def on_screen() -> catalog.Request | None:
    return st.session_state["request"]


def seen(study: Study) -> dict[str, catalog.Request]:
    """What the visitor has looked at with this model and concept, by heading."""
    return state.remember("seen", (study.model, study.dataset.fingerprint), dict)
