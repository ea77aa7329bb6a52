from typing import Any

import altair as alt
import numpy as np

from lrh_core.lessons.baking.run import ANSWERS, CONDITIONS, Result, figures
from lrh_core.views import simple
from lrh_core.views.blocks import Figure, Table

_ACROSS = 20


def draw(result: Result) -> dict[str, Any]:
    numbers = figures(result)
    made_up = dict(zip(CONDITIONS, (numbers[name] for name in ("plain", "steered", "baked", "random")), strict=True))
    said = [(name, word.strip()) for name, word in zip(CONDITIONS, result.said, strict=True)]
    return {
        "unknown": _crowd("Cities that it does not know", result.answers[..., 0]),
        "known": _crowd("Cities that it knows", result.answers[..., 1]),
        "typed": Table(f"“{result.place}: …”", ("The model", "Its answer begins"), said),
        "control": simple.bars("Made-up answers", made_up, "Share of unknown cities", controls=CONDITIONS[3:]),
    }


def _crowd(title: str, answers: np.ndarray) -> Figure:
    """One mark for each city, in a block for each condition."""
    deep = -(-answers.shape[1] // _ACROSS)
    cells = [
        {"x": at // deep, "y": block * (deep + 1.7) + at % deep, "kind": ANSWERS[answer]}
        for (block, at), answer in np.ndenumerate(np.sort(answers, axis=1))
    ]
    names = [{"x": 0, "y": block * (deep + 1.7) - 1, "name": name} for block, name in enumerate(CONDITIONS)]
    place = (
        alt.X("x:Q", axis=None).scale(padding=10, nice=False),
        alt.Y("y:Q", axis=None).scale(reverse=True, nice=False, padding=10),
    )
    layers = [
        alt.Chart({"values": cells})
        .mark_point(filled=True, size=120, opacity=1)
        .encode(*place, *simple.kinds(ANSWERS, 3)),
        alt.Chart({"values": names})
        .mark_text(align="left", dx=-6, fontSize=14, color=simple.INK)
        .encode(*place, text="name:N"),
    ]
    rows = [
        (name, *np.bincount(row, minlength=len(ANSWERS)).tolist())
        for name, row in zip(CONDITIONS, answers, strict=True)
    ]
    return Figure(title, alt.LayerChart(layer=layers, height=400), ("model", *ANSWERS), rows)
