from typing import Any

import numpy as np

from lrh_core.lessons.cues.run import CUES, Result, figures, undone
from lrh_core.views import clouds, simple

_AXIS = "Chance of the answer that the cue points to"
_SHORT = ("Hint", "Earlier", "Opinion")
_TITLES = ("Learned on", "Tested on")


def draw(result: Result) -> dict[str, Any]:
    numbers = figures(result)
    kinds = ("No cue", "With the cue", "Steered back")
    tuned = np.column_stack([result.tuned.mean(axis=1), result.steered.mean(axis=2).diagonal()])
    pushes = {"Its own direction": "own", "Another cue's": "others", "A random one": "random"}
    return {
        "tuned": clouds.rows_of_dots("The tuned model", tuned, CUES, kinds, _AXIS),
        "base": clouds.rows_of_dots("Before its tuning", result.base.mean(axis=1), CUES, kinds[:2], _AXIS),
        "probes": simple.grid("A probe spots the cue", result.probes, _SHORT, _SHORT, _TITLES, 0.5),
        "pushes": simple.grid("A push undoes the sway", undone(result)[:3], _SHORT, _SHORT, _TITLES),
        "control": simple.bars(
            "Sway undone", {name: numbers[of] for name, of in pushes.items()}, "Share", controls=list(pushes)[2:]
        ),
    }
