"""What the methods paragraph says of steering, erasing and patching. It quotes no example and no prompt."""

from typing import Any

from lrh_core.data.cells import listed, quoted
from lrh_core.methods.probing.scores import Estimate
from lrh_core.runtime.plans import Plan
from lrh_core.runtime.steps import Steps
from lrh_core.tools import catalog
from lrh_core.tools.erase import behaviour, patching
from lrh_core.tools.erase import run as erase
from lrh_core.tools.erase.verdicts import telling_patch
from lrh_core.tools.steer import run as steer
from lrh_core.tools.steer.evidence import Effect
from lrh_core.tools.steer.pictures import run as draw
from lrh_core.tools.steer.steering import Steering
from lrh_core.views import sentences

Request = steer.Request | draw.Request | erase.Request | patching.Request

REFERENCES = {
    "Belrose et al., 2023": "Belrose, N., Schneider-Joseph, D., Ravfogel, S., Cotterell, R., Raff, E., & Biderman, S. "
    "(2023). LEACE: Perfect linear concept erasure in closed form. arXiv:2306.03819.",
    "Bonett & Price, 2012": "Bonett, D. G., & Price, R. M. (2012). Adjusted Wald confidence interval for a difference "
    "of binomial proportions based on paired data. Journal of Educational and Behavioral Statistics, 37(4), 479–488.",
    "Meng et al., 2022": "Meng, K., Bau, D., Andonian, A., & Belinkov, Y. (2022). Locating and editing factual "
    "associations in GPT. arXiv:2202.05262.",
    "Panickssery et al., 2024": "Panickssery, N., Gabrieli, N., Schulz, J., Tong, M., Hubinger, E., & Turner, A. M. "
    "(2024). Steering Llama 2 via contrastive activation addition. arXiv:2312.06681.",
}
_DIRECTIONS = {
    "means": "the difference between the two ends' mean activations (Panickssery et al., 2024)",
    "gradient": "the gradient of the logits of words that the model links with the concept",
    "trained": "a direction that was trained by gradient descent, with the model's weights frozen",
    "feature": "the decoder direction of one feature of a sparse autoencoder",
}
_MODES = {"add": "added to", "norm": "added, with each state's norm restored, to", "clamp": "clamped in"}
_TOKENS = {"new": "from the prompt's last token on", "all": "at every token", "prompt": "at the prompt's tokens"}
_ERASERS = {
    "leace": "by LEACE (Belrose et al., 2023)",
    "project": "by projecting out the differences of the class means",
    "mean": "by mean ablation along the differences of the class means",
}
_PATCHES = {
    "state": "the whole residual stream",
    "direction": "the residual stream's part along the concept's direction",
    "random": "the residual stream's part along a random direction",
}


def measure(request: Request) -> Steps[Any]:
    """As much of the request's result as `describe` reads."""
    if isinstance(request, erase.Request):
        request = request.briefly()
    steps = catalog.tool_of(request).run(request)
    if isinstance(steps, Plan):
        return Plan(steps.empty, [part for part in steps.parts if part.field in ("steering", "direction", "effect")])
    return steps


def describe(request: catalog.Request, result: Any) -> list[str]:
    """No sentences, for a request of another tool."""
    match request:
        case steer.Request() if result.steering:
            return [_steering(request, result.steering), *_effect(result.effect, result.steering.ends)]
        case draw.Request() if result.direction:
            pushed = (
                "To steer, a multiple of the difference between the two ends' mean feature maps was added at "
                f"{sentences.layer_list(result.direction.layers)} in every denoising pass."
            )
            return [pushed, *_effect(result.effect, request.ends)]
        case erase.Request():
            return [*_erasing(request, result), *_use(result.use)]
        case patching.Request():
            return _patching(request, result)
    return []


def _steering(request: steer.Request, steering: Steering) -> str:
    options = request.options
    direction = _DIRECTIONS.get(steering.steer_method, "an imported direction")
    picked = " The method was chosen on prompts other than the test's." * bool(steering.rivals)
    penalty = " All texts were written with a penalty on repeated words." * bool(steering.frequency_penalty)
    return (
        f"To steer, {direction} was {_MODES[options.mode]} the residual stream at "
        f"{sentences.layer_list(steering.layers)}, {_TOKENS[options.positions]}. Strengths are fractions of a layer's "
        f"median token norm, shared equally among the layers.{picked}{penalty}"
    )


def _effect(effect: Effect | None, ends: tuple[str, str]) -> list[str]:
    if effect is None:
        return []
    weakest, strongest = effect.shift_strengths
    first, last = effect.shift_scores
    low, high = effect.shift_range
    accuracy = "" if effect.judge_score is None else f", which got {effect.judge_score:.0%} of held-out examples right"
    rivals = {"an instruction in the prompt": effect.asked_shift, "raising its words' logits": effect.boosted_shift}
    others = [f"{rival} {shift:+.2f}" for rival, shift in rivals.items() if shift is not None]
    sense = " A text that looped, or that the judge found implausible after its prompt, did not count." * bool(others)
    return [
        f"The judge was {effect.judge}{accuracy}.{sense}",
        f"On {len(effect.trials)} test {effect.tested_on}, its score for {quoted(ends[1])}, from 0 to 1, went from "
        f"{first:.2f} at strength {weakest:g} to {last:.2f} at {strongest:g}: a shift of {effect.shift:+.2f} (95% "
        f"interval {low:+.2f} to {high:+.2f}, adapted from Bonett & Price, 2012).",
        listed([f"Random directions of the same length gave {effect.control_shift:+.2f}", *others]) + ".",
    ]


def _erasing(request: erase.Request, result: erase.Result) -> list[str]:
    def figure(estimate: Estimate) -> str:
        score, low, high = (sentences.precisely(each, request.dataset.numeric) for each in vars(estimate).values())
        return f"{score} ({low} to {high})"

    before, after, random = map(figure, result.scores.linear)
    return [
        f"We erased the concept at layer {result.scores.layer} {_ERASERS[request.options.method]}.",
        f"A new linear probe, trained and tested on examples that the eraser had not seen, scored {before} before, "
        f"{after} after, and {random} after erasing as many random directions, with 95% bootstrap intervals.",
    ]


def _use(found: behaviour.Use | None) -> list[str]:
    if not found or not found.tested:
        return []
    cue = f" and then “{found.cue}”" if found.cue else ""
    outcome = f"The verdict, for this layer and task, was “{found.verdict}”"
    because = f" ({found.why_not})" if found.why_not else ""
    lost = []
    if found.lost is not None:
        lost.append(
            f"Erasing took {found.lost:.0%} ({found.lost_low:.0%} to {found.lost_high:.0%}) of the lead over chance, "
            f"and multiplied the perplexity of unrelated sentences by {found.damage:.2f}."
        )
    return [
        f"To test use, the model read each of {found.tested} examples (at most its last {behaviour.EXAMPLE_TOKENS} "
        f"tokens){cue}, with every token erased by an eraser that was fitted on the other folds.",
        "Each next token was assigned to the label after whose other examples the unedited model found it likeliest.",
        f"Among the top {behaviour.WORDS} tokens, the mean probability of those of the example's own label (chance "
        f"{found.chance:.1%}) was {found.before:.1%} ({found.before_low:.1%} to {found.before_high:.1%}) before, "
        f"{found.after:.1%} ({found.after_low:.1%} to {found.after_high:.1%}) after, and {found.random:.1%} "
        f"({found.random_low:.1%} to {found.random_high:.1%}) under a control that erased as many random directions "
        "from the examples' own variation, and displaced each state along them as far as the eraser did.",
        *lost,
        f"{outcome}{because}.",
    ]


def _patching(request: patching.Request, result: patching.Patched) -> list[str]:
    kind = request.options.kind
    method = (
        f"For one pair of texts, we patched {_PATCHES[kind]} from one into the other at each token and layer (Meng et "
        "al., 2022), and scored the logit difference between the next tokens that each text favoured most, from 0% for "
        "the unpatched text to 100% for the source."
    )
    cell = telling_patch(result, kind)
    if cell is None:
        return [method]
    which = "At the last token, the first patch to pass 50%" if kind == "state" else f"{cell.among}, the best patch"
    control = "" if cell.random is None else f", against {cell.random:.0%} for random changes of equal norm"
    return [method, f"{which} gave {cell.moved:.0%}, at layer {cell.layer}{control}."]
