"""Erasing and patching in plain words: a headline and its reason."""

import numpy as np

from lrh_core.methods.erasure import evaluation
from lrh_core.tools.erase.patching import Patched
from lrh_core.views.sentences import shown


def erasure_verdict(result: evaluation.Erasure) -> tuple[str, str]:
    before, after, random, chance = (
        shown(score, result.metric == "R²")
        for score in (*(estimate.score for estimate in result.linear), result.chance)
    )
    fell = (
        f"A new probe's score goes from {before} to {after}, where guessing gets {chance}. "
        f"Erasing a random direction leaves {random}."
    )
    return {
        evaluation.GONE: ("Erased, as far as a linear probe can tell.", fell),
        evaluation.PARTLY: ("Partly erased.", f"{fell} Some of the concept lies outside what the eraser found."),
        evaluation.REMAINS: (
            "Still there.",
            f"{fell} That is no clear loss, so the concept is in other directions too.",
        ),
        evaluation.NOTHING: (
            "Nothing to erase.",
            f"Even before erasing, the probe's {before} at this layer cannot be told from guessing ({chance}).",
        ),
    }[result.verdict]


def patch_verdict(result: Patched, kind: str, control: Patched | None = None) -> tuple[str, str]:
    low, high = (answer.strip() or repr(answer) for answer in result.answers)
    odds = f"The first text makes “{low}” likelier next, and the second “{high}”."
    if kind == "state" and (halfway := np.flatnonzero(result.moved[:, -1] >= 0.5)).size:
        return f"The difference reaches the last token at layer {halfway[0]}.", (
            f"{odds} There, copying that one token first moves the guess half of the way or more."
        )
    layer, at = np.unravel_index(np.nanargmax(result.moved), result.moved.shape)
    random = f" A random direction's best is {np.nanmax(control.moved):.0%}." if control else ""
    return f"The best patch moves the guess {result.moved[layer, at]:.0%} of the way.", (
        f"It is at “{result.tokens[at].strip()}”, layer {layer}.{random} {odds}"
    )
