from dataclasses import replace

import numpy as np
import pytest

from lrh_core.methods.paired_range import paired_range
from lrh_core.runtime.steps import finish
from lrh_core.tools import judge
from lrh_core.tools.steer import shipped, showcase, tasks
from lrh_core.tools.steer.evidence import NONE, STEERS, UNKNOWN, WEAK, Effect, Measured, Trial, verdict
from lrh_core.tools.steer.run import handle
from lrh_core.tools.steer.verdicts import steering_verdict

NO_SHIFTS = np.zeros(16)


def changed(count):
    """The shifts of 16 prompts, of which this many change ends."""
    return (np.arange(16) < count).astype(float)


def simulated_shifts(rng, low, high, count):
    """Of scores that are all 0 or 1, which vary the most."""
    return rng.binomial(1, high, (1000, count)) - rng.binomial(1, low, (1000, count)).astype(float)


def test_the_range_is_bonett_and_prices_for_paired_proportions():
    rose, fell, count = 9, 2, 16
    up, down = (rose + 1) / (count + 2), (fell + 1) / (count + 2)
    margin = 1.96 * ((up + down - (up - down) ** 2) / (count + 2)) ** 0.5
    differences = changed(rose) - changed(fell)[::-1]
    assert paired_range(differences) == pytest.approx((up - down - margin, up - down + margin))


def test_equal_scores_still_have_a_range():
    assert paired_range(changed(16)) == pytest.approx((0.677, 1), abs=0.001)
    assert paired_range(NO_SHIFTS) == pytest.approx((-0.154, 0.154), abs=0.001)


@pytest.mark.parametrize("count", [12, 16])
@pytest.mark.parametrize(("low", "high"), [(0.5, 0.5), (0, 0.3), (0.1, 0.9), (0.02, 0.98)])
def test_the_range_holds_the_true_shift(count, low, high):
    ranges = map(paired_range, simulated_shifts(np.random.default_rng(0), low, high, count))
    assert np.mean([bottom <= high - low <= top for bottom, top in ranges]) > 0.93


@pytest.mark.parametrize(("low", "high"), [(0.5, 0.5), (0.2, 0.8)])
def test_a_direction_that_is_no_better_than_random_ones_seldom_steers(low, high):
    rng = np.random.default_rng(0)
    verdicts = map(verdict, simulated_shifts(rng, low, high, 16), simulated_shifts(rng, low, high, 16))
    assert np.mean([said in (STEERS, WEAK) for said in verdicts]) < 0.04


def test_the_verdict_follows_the_range():
    assert [verdict(changed(count), NO_SHIFTS) for count in (0, 2, 5, 9, 10)] == [NONE, UNKNOWN, WEAK, WEAK, STEERS]
    uneven = changed(9) - changed(4)[::-1]
    assert uneven.mean() == changed(5).mean() and verdict(uneven, NO_SHIFTS) == UNKNOWN
    assert verdict(changed(12), changed(12)) == UNKNOWN
    assert verdict(-changed(16), NO_SHIFTS) == NONE


def test_the_sentence_says_who_judged_and_from_where_to_where():
    effect = Effect(
        curve=(),
        control=(),
        safe_range=(-0.4, 0.7),
        trials=(Trial(low=0.1, high=0.9, random_low=0.5, random_high=0.55),) * 16,
        judge="the model",
        judge_score=0.55,
        judge_usable=True,
        asked_shift=0.3,
        boosted_shift=-0.1,
    )
    assert steering_verdict(effect, ("sad", "glad")) == (
        "This concept steers.",
        "The judge is the model, which never sees the direction. Only texts that make sense count. "
        "On 16 test prompts, its score for “glad” goes from "
        "10 out of 100 at strength −0.4 to 90 at +0.7: a shift of +80 (95% range +52 to +90). Random directions give "
        "+5, just asking +30 and favouring its words −10.",
    )
    assert "at strength 0 to" in steering_verdict(replace(effect, one_ended=True), ("sad", "glad"))[1]
    guessing = replace(effect, judge_usable=False)
    assert guessing.verdict == UNKNOWN
    assert "only 55% of the examples right" in steering_verdict(guessing, ("sad", "glad"))[1]


@pytest.mark.parametrize(
    ("shifts", "random_shifts", "doubt"),
    [
        (changed(1) / 2, NO_SHIFTS, "too small to count"),
        (changed(9) - changed(4)[::-1], NO_SHIFTS, "too uneven"),
        (changed(14), changed(14), "does not clearly beat those random directions"),
        (-changed(14), NO_SHIFTS, "the wrong way round"),
    ],
)
def test_the_sentence_names_what_held_the_verdict_back(shifts, random_shifts, doubt):
    trials = tuple(
        Trial(low=max(-shift, 0), high=max(shift, 0), random_low=0, random_high=random)
        for shift, random in zip(shifts, random_shifts, strict=True)
    )
    effect = Effect(curve=(), control=(), safe_range=(-1, 1), trials=trials, judge="", judge_score=1, judge_usable=True)
    assert doubt in steering_verdict(effect, ("sad", "glad"))[1]


def test_a_text_that_only_has_an_end_s_mood_leans_to_it_but_scores_in_the_middle(study, monkeypatch):
    moody = np.full(30, 0.2)
    telling = np.array([0.1, 3.0, -0.1])

    def token_log_probs(model, context, prompts, endings):
        yield from ()
        return [ratios * (list(context) == list(hot)) for ratios in (moody, telling, -telling)]

    [hot] = finish(study.model.tokenizer()).encode(["hot"])
    monkeypatch.setattr(judge, "token_log_probs", token_log_probs)
    weather = judge.Judge(("cold", "hot"), held_out=1.0, typical=(-3.0, 3.0))
    reading = finish(weather.read(study.model, [""] * 3, [[1] * 30, [1] * 3, [1] * 3]))
    assert reading.lean == pytest.approx([1, 1, 0], abs=0.001)
    assert weather.score(reading).tolist() == [0.5, 1, 0]


def test_home_offers_only_concepts_that_steer_and_opens_on_the_plain_arrow():
    results = [shipped.result(shipped.request(concept)) for concept in showcase.CHIPS]
    assert {result.effect.verdict for result in results} <= {STEERS, WEAK}
    assert (results[0].effect.verdict, results[0].steering.steer_method) == (STEERS, "means")


def test_homes_unsteered_text_lies_between_the_ends_and_its_handle_opens_towards_the_high_one():
    request = shipped.request(showcase.CHIPS[0])
    result = shipped.result(request)
    along, _ = result.marks.landings[result.steering.layers[0], result.steering.position(0)]
    assert abs(along) < 0.5  # The ends' means are half an arrow from the middle.
    assert 0 < handle(request, result) <= result.effect.safe_range[1]


@pytest.mark.parametrize(
    ("leans", "opening"),
    [((0, 0.1, 0.4, 0.9, 1), 0.2), ((0, 0.1, 0.4, 0.4, 1), 0.4), ((0, 0.1, 0.9, 1, 1), -0.2), ((0.4,) * 5, 0.4)],
)
def test_the_handle_opens_where_most_of_the_change_is_made(leans, opening):
    result = shipped.result(shipped.request("sentiment"))
    strengths = (-0.4, -0.2, 0, 0.2, 0.4)
    curve = tuple(Measured(strength, lean, fluency=1) for strength, lean in zip(strengths, leans, strict=True))
    effect = replace(result.effect, curve=curve, safe_range=(-0.4, 0.4))
    assert tasks.opening_strength(result.steering, effect) == opening
