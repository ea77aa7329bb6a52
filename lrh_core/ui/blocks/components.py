"""The pieces of the page that run in the browser. Their HTML, CSS and JavaScript are in `assets/ui`."""

from functools import cache
from typing import Any

import streamlit as st

from lrh_core.paths import ASSETS


def source(filename: str) -> str | None:
    path = ASSETS / "ui" / filename
    return path.read_text(encoding="utf-8") if path.exists() else None


@cache
def _component(name: str) -> Any:
    parts = {kind: source(f"{name}.{kind}") for kind in ("html", "css", "js")}
    return st.components.v2.component(f"lab_{name}", **parts, isolate_styles=False)


def mount(name: str, data: dict[str, Any] | None = None, event: str | None = None) -> Any:
    """Draw the component. Returns the value of its `event`, in the one run that the event caused."""
    callbacks = {f"on_{event}_change": lambda: None} if event else {}
    result = _component(name)(key=f"lab-{name}", data=data, **callbacks)
    return result.get(event) if event else None


def heard(name: str, event: str) -> Any:
    """What `mount` is about to return, for a component whose data depends on it."""
    return st.session_state.get(f"lab-{name}", {}).get(event)
