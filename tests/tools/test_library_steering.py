from dataclasses import replace

import numpy as np
import pytest

from lrh_core.data import library
from lrh_core.data.typed import from_library, typed_concept
from lrh_core.models.values import Prompt, Sampling
from lrh_core.runtime import shipped as store
from lrh_core.runtime.steps import finish
from lrh_core.tools import cues, likelihoods
from lrh_core.tools.judge import Judge, Reading
from lrh_core.tools.steer import shipped, tasks, teacher
from lrh_core.tools.steer.boosts import boosts
from lrh_core.tools.steer.evidence import STEERS, WEAK
from lrh_core.tools.steer.request import Request
from lrh_core.tools.steer.run import quick_first, run
from lrh_core.tools.steer.steer_methods import concept_steering


def test_every_entry_comes_with_a_direction_that_steers_and_its_verdict():
    """After a change to a key or an example, run: python run.py benchmark library"""
    for entry in library.entries():
        request = quick_first(shipped.request(from_library(entry).name))
        calls = shipped.calls(request)
        steering, effect = calls["steering"].stored(), calls["effect"].stored()
        assert not request.options.quick, entry.title
        assert (steering.steer_method, steering.frequency_penalty, steering.strengths[0]) == ("trained", 0, 0)
        assert effect.verdict in (STEERS, WEAK)
        assert effect.boosted_shift is not None


def test_it_takes_under_ten_megabytes_and_ships_nothing_that_was_left_out():
    folders = library.FOLDER, store.FOLDER / "library"
    assert sum(path.stat().st_size for folder in folders for path in folder.rglob("*") if path.is_file()) < 10**7
    shipped_slugs = {path.name for path in folders[1].iterdir() if path.is_dir()}
    assert shipped_slugs == {entry.slug for entry in library.entries()}


def test_a_synonym_finds_the_same_shipped_direction():
    keys = {shipped.calls(shipped.request(f"word:{name}"))["steering"].key for name in ("Legalese", "legal jargon")}
    assert len(keys) == 1


def test_another_model_gets_a_quick_direction_first(study):
    request = quick_first(Request.of(replace(study, dataset=typed_concept("legalese"))))
    assert (request.options.quick, request.setup.steer_method) == (True, "means")


def test_a_subject_s_written_examples_need_no_made_up_words(study):
    assert finish(replace(study, dataset=typed_concept("dinosaurs")).probe()).made_up is None


def test_pasted_lines_train_a_direction_that_makes_them_likelier_and_has_one_side(study):
    lines = library.find("Shouting").examples[:10]
    own = replace(study, dataset=typed_concept("\n".join(lines)))
    endings = finish(study.model.tokenizer()).encode(lines)
    steering = finish(concept_steering(own, steer_method="trained"))

    def nll(pushed):
        return finish(likelihoods.nll(study.model, endings, edits=[replace(e, start=1) for e in pushed.edits(0.2)]))

    assert nll(steering).mean() < min(nll(steering.randomised(seed)).mean() for seed in range(5))
    assert steering.frequency_penalty == 0
    for method in ("means", "trained"):
        result = finish(run(Request.of(own, steer_method=method, tokens=4)))
        assert result.steering.strengths[0] == result.effect.shift_strengths[0] == 0


def test_the_teacher_is_kept_from_a_pair_of_tokens_that_the_draft_has_used(study):
    tokenizer = finish(study.model.tokenizer())
    marks = [token for token in np.flatnonzero(tokenizer.families < 0) if token not in tokenizer.breaks]
    first, second, third = marks[-3:]
    draft = teacher.Draft(opening=[], written=[first, second, third, first, third])
    logits = np.zeros((1, 5, len(tokenizer.families)))
    teacher._discourage(logits, tokenizer, "", [draft])
    logits[..., tokenizer.breaks] = 0
    assert np.argwhere(logits[0]).tolist() == [[4, second]]


def test_a_raised_logit_brings_its_token_and_changes_nothing_else(study):
    def write(**settings):
        return finish(study.model.generate([Prompt("So")], [()], Sampling(6, **settings)))[0].tokens

    assert write(logit_bias=((40, 1e3),)) == (40,) * 6
    assert write(logit_bias=((40, 0.0),)) == write()


def test_the_control_raises_words_of_each_end_that_the_other_never_uses(study):
    tokenizer = finish(study.model.tokenizer())
    used = [set(), set()]
    for tokens, side in zip(
        tokenizer.encode([f" {t}" for t in study.dataset.texts]), study.dataset.targets, strict=True
    ):
        used[side].update(tokens)
    for side, boost in enumerate(finish(boosts(study.model, study.dataset, None))):
        assert {token for token, _ in boost} <= used[side] - used[1 - side]
    low, high = finish(boosts(study.model, typed_concept("soup"), None))
    assert (low, bool(high)) == ((), True)


def test_the_verdict_names_the_raised_logits(study):
    setup = Request.of(replace(study, dataset=typed_concept("soup")), steer_method="gradient").setup
    assert -1 <= finish(tasks.effect(setup)).boosted_shift <= 1


@pytest.mark.parametrize(("gap", "allowed"), [(1.5, [0, 1.5]), (-0.5, [0.5, 0]), (0, [0, 0])])
def test_only_a_text_from_the_rarer_end_is_allowed_to_be_less_likely(gap, allowed):
    reading = Reading(log_odds=np.array([-20.0, 20.0]), telling=np.zeros(2), nll=np.zeros(2))
    assert Judge(("a", "b"), nll_gap=gap).allowance(reading) == pytest.approx(allowed)


def test_a_style_is_asked_for_by_name_and_a_subject_as_a_subject():
    assert cues.instructions(typed_concept("legal jargon"), None)[1] == "Write in this style: Legalese."
    assert cues.instructions(typed_concept("soccer"), None)[1] == "Write about football."
