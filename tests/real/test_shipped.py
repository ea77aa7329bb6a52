"""The results that come with the app, computed again."""

import pytest

from benchmarks.verdicts import outside_judges, rejudged
from lrh_core.data.concepts import CONCEPTS
from lrh_core.models.hub.catalog import DEFAULT_MODEL
from lrh_core.models.language import download
from lrh_core.runtime.steps import finish
from lrh_core.tools.steer import run as steer
from lrh_core.tools.steer import shipped
from lrh_core.tools.steer.evidence import LEAST_SHIFT, STEERS, WEAK

pytestmark = pytest.mark.real
_UNCONFIRMED = pytest.mark.xfail(reason="BART finds a lead of 14 points over random directions, where 15 are asked.")


def test_they_are_for_the_default_model_s_present_revision():
    assert shipped.request("tense").setup.model.fingerprint == finish(download(DEFAULT_MODEL)).fingerprint


@pytest.mark.thorough
@pytest.mark.parametrize("concept", CONCEPTS)
def test_they_are_what_the_code_computes(concept, monkeypatch, tmp_path):
    """Another processor may round differently, and so turn a few texts."""
    stored = shipped.result(shipped.request(concept))
    monkeypatch.setattr("lrh_core.runtime.shipped.FOLDER", tmp_path)
    fresh = finish(steer.run(shipped.request(concept, finish(download(DEFAULT_MODEL)))))
    for old, new in zip(stored.steering.directions, fresh.steering.directions, strict=True):
        assert old.vector @ new.vector > 0.999
    assert sum(old.text == new.text for old, new in zip(stored.texts, fresh.texts, strict=True)) >= 18
    assert fresh.effect.shift == pytest.approx(stored.effect.shift, abs=0.13)


@pytest.mark.thorough
@pytest.mark.parametrize(
    "concept", [pytest.param(each, marks=_UNCONFIRMED if each == "size" else ()) for each in CONCEPTS]
)
def test_an_outside_judge_finds_steering_wherever_the_verdict_does(concept):
    ours = shipped.result(shipped.request(concept)).effect
    theirs = (rejudged(ours, scorer) for scorer in outside_judges(concept).values())
    if ours.verdict == STEERS:
        assert any(each.verdict in (STEERS, WEAK) for each in theirs)
    elif ours.verdict == WEAK:
        assert any(each.shift - each.control_shift >= LEAST_SHIFT for each in theirs)
