"""The Othello board. A click asks the network again, and redraws nothing else on the page."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import streamlit as st

from lrh_core.lessons.othello.game import Position, look
from lrh_core.ui.blocks import components
from lrh_core.ui.shell import frame, jobs

_PATIENCE_SECONDS = 3.0
"""For this long after a click, the board stays as it was, and does not give way to a progress bar."""


@st.fragment
def show(board: Mapping[str, Any]) -> None:
    with frame.section():
        if asked := components.heard("board", "play"):
            moves, flips = (tuple(map(int, asked[name])) for name in ("moves", "flips"))
            st.session_state["position"] = Position(moves, flips, bool(asked["random"]))
        position = st.session_state.get("position", Position())
        jobs.request("board", look, board["reading"], position).ended.wait(_PATIENCE_SECONDS if asked else 0)
        view = jobs.wait("board", look, board["reading"], position)
        components.mount("board", {**view.data, **board, "position": asdict(position)}, "play")
