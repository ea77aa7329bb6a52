"""Text on the colours of its readings."""

import numpy as np
import streamlit as st

from lrh_core.tools.read.run import Reading, Turn
from lrh_core.ui.blocks import text
from lrh_core.views import palette


def tints(turn: Turn, layer: int) -> list[tuple[str, float]]:
    """Each piece with its depth of colour, from -1 to 1."""
    depths = np.clip(turn.readings[layer] / palette.READING_LIMIT, -1, 1).round(2)
    return list(zip(turn.pieces, depths.tolist(), strict=True))


def show(reading: Reading, layer: int) -> None:
    turns = []
    for turn in reading.turns:
        spans = (
            f'<span class="lab-token" style="--tint: {palette.CLASSES[depth > 0]}; --depth: {abs(depth)}" '
            f'title="{value:+.2f}">{text.escape(piece)}</span>'
            for (piece, depth), value in zip(tints(turn, layer), turn.readings[layer], strict=True)
        )
        speaker = f"<b>{text.escape(turn.speaker)} ({turn.mean[layer]:+.2f})</b>" if turn.speaker else ""
        turns.append(f"<p>{speaker}{''.join(spans)}</p>")
    st.html(
        '<div class="lab-tokens" role="region" tabindex="0" aria-label="The text, coloured by its readings" '
        f'data-testid="tokens">{"".join(turns)}</div>{_legend(reading.ends)}'
    )


def legend(ends: tuple[str, str]) -> None:
    st.html(_legend(ends))


def _legend(ends: tuple[str, str]) -> str:
    (low, high) = map(text.escape, ends)
    limit = palette.READING_LIMIT
    colours = "--low: {}; --high: {}".format(*palette.CLASSES)
    return (
        f'<div class="lab-legend" data-testid="legend" style="{colours}">'
        f"<span>{low} (−{limit:g})</span><i></i><span>{high} (+{limit:g})</span></div>"
    )
