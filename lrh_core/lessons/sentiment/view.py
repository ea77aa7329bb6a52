from typing import Any

from lrh_core.lessons.sentiment.run import CONDITIONS, METHODS, Result, accuracy
from lrh_core.tools.read.view import tokens
from lrh_core.views import simple


def draw(result: Result) -> dict[str, Any]:
    studied = result.study
    right = dict(zip(CONDITIONS, accuracy(studied), strict=True))
    axis = "Reviews judged correctly"
    controls = CONDITIONS[3:]
    pictures = {
        "tokens": tokens(result.reading, 0),
        "methods": simple.grid("How alike the methods' directions are", studied.cosines, METHODS, METHODS),
        "removed": simple.bars("With the direction removed", {name: right[name] for name in CONDITIONS[:3]}, axis),
        "controls": simple.bars(
            "With something else removed", {name: right[name] for name in controls}, axis, controls=controls
        ),
    }
    if studied.heads.size:
        layers, heads = (
            [str(at + first) for at in range(count)] for first, count in zip((1, 0), studied.heads.shape, strict=True)
        )
        title = "The attention heads that write it"
        pictures["heads"] = simple.heat(title, studied.heads, layers, heads, ("Layer", "Head"), "Share of the gap")
    return pictures
