"""Steering in plain words: a headline and its reason."""

from lrh_core.tools.steer import effect
from lrh_core.tools.steer.prompting import Asked


def steering_verdict(measured: effect.Effect, ends: tuple[str, str]) -> tuple[str, str]:
    moved = (
        f"Across the fluent range, the score for “{ends[1]}” moves by {100 * measured.shift:+.0f} points over "
        f"{measured.prompts} test prompts. Random directions move it by {100 * measured.control_shift:+.0f}."
    )
    return {
        effect.STEERS: ("This concept steers.", moved),
        effect.WEAK: ("This concept steers only weakly.", moved),
        effect.NONE: ("This concept does not steer here.", f"{moved} That is too small or too uneven to count."),
        effect.UNKNOWN: (
            "There is no telling whether this concept steers.",
            "The model cannot read the concept well enough to judge its own writing. Read the texts yourself, "
            "and compare them with the random direction.",
        ),
    }[measured.verdict]


def asking_verdict(asked: Asked, measured: effect.Effect) -> str:
    shift = asked.concept[1] - asked.concept[0]
    return (
        f"Over the same {measured.prompts} test prompts, asking moves the concept score by {100 * shift:+.0f} points "
        f"and steering by {100 * measured.shift:+.0f}. The texts that were asked for are {min(asked.fluency):.0%} "
        "fluent or more."
    )
