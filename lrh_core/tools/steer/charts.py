"""Charts of what steering does at each strength, beside random directions."""

import altair as alt

from lrh_core.models.values import Generation
from lrh_core.tools.steer.evidence import Effect
from lrh_core.views import palette
from lrh_core.views.blocks import Figure
from lrh_core.views.grids import visible
from lrh_core.views.lines import CONTROL, MAIN, legend

_CONCEPT = "This direction"
_RANDOM = "Random ones"
_LINES = {_CONCEPT: MAIN, _RANDOM: CONTROL}


def concept_scores(effect: Effect, end: str) -> Figure:
    return _against_strength(effect, "concept", "Share of texts", f"Finished texts that lean to “{end}”")


def fluency(effect: Effect) -> Figure:
    return _against_strength(effect, "fluency", "Share of texts", "Finished texts that make sense")


def first_words(row: Generation, strength: float) -> Figure:
    numbered = enumerate(row.first_choices, 1)
    bars = [{"word": f"{at}. {visible(word)}", "chance": probability} for at, (word, probability) in numbered]
    chart = alt.Chart({"values": bars}).mark_bar(color=palette.ACCENT)
    chart = chart.encode(alt.X("chance:Q", title="Chance").axis(format=".0%"), alt.Y("word:N", title=None))
    return Figure(f"The likeliest first words at strength {strength:+g}", chart, ("word", "chance"), row.first_choices)


def _against_strength(effect: Effect, measure: str, title: str, heading: str) -> Figure:
    rows = [
        {"line": line, "strength": point.strength, "value": getattr(point, measure)}
        for line, points in ((_CONCEPT, effect.curve), (_RANDOM, effect.control))
        for point in points
    ]
    tried = [effect.curve[0].strength, effect.curve[-1].strength]
    x = alt.X("strength:Q", title="Strength").scale(domain=tried, nice=False).axis(grid=False, tickCount=5)
    y = alt.Y("value:Q", title=title).scale(domain=[0, 1]).axis(format=".0%", tickCount=5)
    low, high = effect.safe_range
    safe = alt.Chart(alt.Data(values=[{"strength": low, "end": high}])).mark_rect(color=palette.FLUENT, opacity=0.14)
    colour, dash = legend(_LINES)
    base = alt.Chart(alt.Data(values=rows)).encode(x, y, colour)
    tooltip = ["strength:Q", alt.Tooltip("value:Q", title=title, format=".0%")]
    layers = [
        safe.encode(x, x2="end:Q"),
        base.mark_line(strokeWidth=2.5).encode(dash),
        base.mark_circle(opacity=1, size=36).encode(tooltip=tooltip),
    ]
    numbers = [tuple(row.values()) for row in rows]
    return Figure(heading, alt.LayerChart(layer=layers, height=380), ("line", "strength", measure), numbers)
