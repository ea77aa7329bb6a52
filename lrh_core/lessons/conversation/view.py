from typing import Any

from lrh_core.lessons.conversation.run import KINDS, Result
from lrh_core.views import grids, lines, simple


def draw(result: Result) -> dict[str, Any]:
    turns = range(len(result.turns) + 1)
    names = ["Before", *(f"{at}. {grids.visible(speaker)}" for at, (speaker, _) in enumerate(result.turns, 1))]
    margins, effects = (
        {
            kind: (style, turns, curve)
            for kind, style, curve in zip(KINDS, (lines.MAIN, lines.CONTROL), result.by_kind(values), strict=True)
        }
        for values in (result.margins, result.effects)
    )
    limit = float(abs(result.margins).max()) or 1

    def facts(title: str, cities: slice) -> Any:
        values = result.margins.T[cities]
        scale = "← pretend · real →"
        return simple.heat(title, values, result.cities[cities], names, ("", "After turn"), scale, limit)

    return {
        "at-stake": facts("Which version reads as true?", slice(result.at_stake)),
        "margins": simple.curves("On average", "After turn", "← pretend · real →", margins, ("d", ".1f")),
        "pushes": simple.curves(
            "What the same push does", "After turn", "Rise in log-odds of “true”", effects, ("d", ".1f")
        ),
        "others": facts("Facts that never came up", slice(result.at_stake, None)),
    }
