"""Charts of a text's readings, and of the parts that write a direction."""

from collections.abc import Sequence

import altair as alt
import numpy as np

from lrh_core.tools.read.attribution import Component
from lrh_core.tools.read.run import Reading
from lrh_core.views import grids, palette
from lrh_core.views.blocks import Figure

WINDOW = 40
"""How many tokens the heatmap has room for."""


def windows(reading: Reading) -> range:
    """The first token of each."""
    return range(0, sum(len(turn.pieces) for turn in reading.turns), WINDOW)


def heatmap(reading: Reading, first: int = 0) -> Figure:
    """The chart shows a window of tokens; the numbers hold them all."""
    pieces = [piece for turn in reading.turns for piece in turn.pieces]
    values = np.concatenate([turn.readings for turn in reading.turns], axis=1)
    window = slice(first, first + WINDOW)
    scale = "← {} · {} →".format(*(grids.visible(end, 20) for end in reading.ends))
    chart = grids.by_layer_and_token(values[:, window], pieces[window], palette.READING_LIMIT, scale)
    rows = [(layer, at + 1, pieces[at], value) for (layer, at), value in np.ndenumerate(values)]
    return Figure("Each token's reading at each layer", chart, ("layer", "position", "token", "reading"), rows)


def writers(parts: Sequence[Component], kind: str, luck: float) -> Figure:
    bars = [{"name": f"Layer {part.layer}, no. {part.number}", "share": part.share} for part in parts]
    x = alt.X("share:Q", title="Share of the gap between the ends").axis(format="%", tickCount=4)
    drawn = alt.Chart({"values": bars}).mark_bar(color=palette.ACCENT, cornerRadiusEnd=3)
    drawn = drawn.encode(x, alt.Y("name:N", title=None, sort=None), tooltip=[alt.Tooltip("share:Q", format=".1%")])
    line = alt.Chart({"values": [{"share": luck}]}).mark_rule(color=palette.WORDS, strokeDash=[5, 3], strokeWidth=2.5)
    rows = [(part.layer, part.number, part.share, luck) for part in parts]
    chart = alt.LayerChart(layer=[drawn, line.encode(x)], height=300)
    return Figure(f"The {kind}s that write it most", chart, ("layer", kind, "share", "largest when shuffled"), rows)
