"""Steering in plain words: a headline and its reason."""

from lrh_core.data.cells import listed, quoted
from lrh_core.tools.steer import evidence
from lrh_core.tools.steer.evidence import LEAST_SHIFT, Effect
from lrh_core.tools.steer.steering import Steering

STEER_METHOD_TITLES = {
    "auto": "Whichever measures best",
    "means": "Difference of means",
    "gradient": "Gradient",
    "trained": "Trained",
}
_PLAIN_FIRST = f"The difference of means stays unless a trained direction leads it by {LEAST_SHIFT * 100:.0f}."
_MADE = {
    "means": "the difference between the two ends' examples (difference of means)",
    "gradient": "the quick one: the push that most favours words that go with yours (a gradient)",
    "trained": "a briefly trained one",
    "feature": "that of one feature of a sparse autoencoder",
}
_HEADLINES = {
    evidence.STEERS: "This concept steers.",
    evidence.WEAK: "This concept steers, but perhaps only weakly.",
    evidence.NONE: "This concept does not steer here.",
    evidence.UNKNOWN: "There is no telling whether this concept steers.",
}


def shift_sentences(measured: Effect, ends: tuple[str, str]) -> str:
    """Who judged, from where to where the shift runs, its range, and its controls."""
    weakest, strongest = (_signed(strength) for strength in measured.shift_strengths)
    first = round(100 * measured.shift_scores[0])
    last = min(max(first + round(100 * measured.shift), 0), 100)  # So that the rounded figures add up.
    figures = (measured.shift, *measured.shift_range, measured.control_shift)
    shift, low, high, control = (_with_minus(points(figure)) for figure in figures)
    rivals = {"just asking": measured.asked_shift, "favouring its words": measured.boosted_shift}
    others = [f"{rival} {_with_minus(points(figure))}" for rival, figure in rivals.items() if figure is not None]
    sense = " Only texts that make sense count." if others else ""
    return (
        f"The judge is {measured.judge}, which never sees the direction.{sense} On {len(measured.trials)} test "
        f"{measured.tested_on}, its score for {quoted(ends[1])} goes from {first} out of 100 at strength {weakest} "
        f"to {last} at {strongest}: a shift of {shift} (95% range {low} to {high}). "
        f"{listed([f'Random directions give {control}', *others])}."
    )


def _signed(strength: float) -> str:
    return _with_minus(f"{strength:+g}") if strength else "0"


def _with_minus(number: str) -> str:
    """A line may break after a hyphen, but not after a minus sign."""
    return number.replace("-", "−")


def _doubt(measured: Effect) -> str:
    """Why the verdict is not better."""
    if not measured.judge_usable:
        return f"The judge gets only {measured.judge_score:.0%} of the examples right, so look for yourself."
    if measured.verdict in (evidence.STEERS, evidence.WEAK):
        return ""
    low, high = measured.shift_range
    if high < 0:
        return "That is the wrong way round."
    if low > 0 and measured.shift >= LEAST_SHIFT:
        return "It does not clearly beat those random directions."
    if measured.verdict == evidence.NONE and abs(measured.shift) < LEAST_SHIFT:
        return "That is too small to count."
    return "That is too uneven to tell from chance, so look for yourself."


def steering_verdict(measured: Effect, ends: tuple[str, str]) -> tuple[str, str]:
    return _HEADLINES[measured.verdict], f"{shift_sentences(measured, ends)} {_doubt(measured)}".strip()


def how_found(steering: Steering) -> str:
    said = [f"The direction is {_MADE.get(steering.steer_method, 'an imported one')}."]
    if steering.rivals:
        scores = [f"{points(shift)} for “{STEER_METHOD_TITLES[method].lower()}”" for method, shift in steering.rivals]
        said.append(f"It was picked by measuring, on prompts that are not the test's: {listed(scores)}.")
        if "means" in dict(steering.rivals):
            said.append(_PLAIN_FIRST)
    if steering.associates:
        said.append(f"The model links {quoted(steering.ends[1])} with {listed(steering.associates[:6])}.")
    if steering.associates and not "".join(steering.ends).isascii():
        said.append("Small models know little but English: this may steer to a word's script, not its meaning.")
    if steering.frequency_penalty:
        said.append("Repeating a word is discouraged in all these texts, steered or not.")
    return " ".join(said)


def asking_verdict(asked_shift: float, measured: Effect) -> str:
    return (
        f"Over the same {len(measured.trials)} test prompts, asking moves the concept score by {points(asked_shift)} "
        f"points and steering by {points(measured.shift)}."
    )


def points(shift: float) -> str:
    return f"{round(100 * shift):+d}"
