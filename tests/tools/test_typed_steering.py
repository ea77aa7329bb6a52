import json
from dataclasses import replace

import numpy as np
import pytest
import tokenizers
import torch
from scipy.special import softmax
from transformers import TokenizersBackend

import lrh_core as lab
from lrh_core.cli import main
from lrh_core.data.concepts import CONCEPTS, load_concept
from lrh_core.data.typed import typed_concept
from lrh_core.models.hooks import Logits, LogProbs
from lrh_core.models.text.sampler import repeats
from lrh_core.models.tokenizer import Tokenizer
from lrh_core.models.values import Case, Generation, Prompt, Sampling
from lrh_core.runtime.steps import finish
from lrh_core.tools import cues, judge, likelihoods
from lrh_core.tools.steer import effect, self_distillation, shipped, tasks, words
from lrh_core.tools.steer.ascent import ascend
from lrh_core.tools.steer.request import Request
from lrh_core.tools.steer.run import run
from lrh_core.tools.steer.steer_methods import concept_steering


def test_the_gradient_raises_the_high_end_s_words_over_the_low_end_s(study):
    steering = finish(concept_steering(replace(study, dataset=typed_concept("calm vs angry")), steer_method="gradient"))
    low, high = (finish(words.lexicon(study.model, word)).aim for word in ("calm", "angry"))
    openings = list(map(finish(study.model.tokenizer()).to_tokens, cues.openings("choosing")))

    def logits(edits):
        return finish(study.model.run_with_cache([Case(tokens, edits) for tokens in openings], Logits()))[Logits]

    def rise(pushed):
        return np.mean((logits(pushed.edits(0.05)) - logits(pushed.edits(-0.05))) @ (high - low))

    assert steering.ends == ("calm", "angry")
    assert rise(steering) > max(abs(rise(steering.randomised(seed))) for seed in range(5))


def test_training_makes_each_end_s_examples_likelier_than_the_means_do(study):
    endings = [tokens[:16] for tokens in finish(study.model.tokenizer()).encode(study.dataset.texts)]
    signs = 2 * study.dataset.targets - 1

    def gain(method):
        steering = finish(concept_steering(study, steer_method=method))
        down, up = (
            finish(likelihoods.nll(study.model, endings, edits=[replace(e, start=1) for e in steering.edits(s)]))
            for s in (-0.3, 0.3)
        )
        return np.mean(signs * (down - up))

    assert gain("trained") > max(0, gain("means"))


@pytest.mark.parametrize("typed", ["soup", "soup vs salad"])
def test_self_distillation_moves_the_model_towards_its_teacher_and_needs_no_penalty(study, monkeypatch, typed):
    batches = []
    make_batches = self_distillation._taught

    def noting(*arguments):
        made = yield from make_batches(*arguments)
        batches.extend(made)
        return made

    monkeypatch.setattr(self_distillation, "_taught", noting)
    steering = finish(concept_steering(replace(study, dataset=typed_concept(typed)), steer_method="trained"))
    start = finish(study.model.tokenizer()).start

    def cross_entropy(pushed, batch):
        edits = [replace(edit, start=-len(batch.drafts[0].written)) for edit in pushed.edits(0.1 * batch.sign)]
        cases = [replace(draft.case([start]), edits=edits) for draft in batch.drafts]
        student = finish(study.model.run_with_cache(cases, LogProbs()))[LogProbs]
        return -np.sum(softmax(batch.teacher_logits.astype(float), axis=1) * student)

    trained, *random = (
        sum(cross_entropy(pushed, batch) for batch in batches)
        for pushed in (steering, *map(steering.randomised, range(3)))
    )
    assert trained < min(random)
    assert {batch.sign for batch in batches} == ({1} if typed == "soup" else {1, -1})
    assert (steering.steer_method, steering.frequency_penalty) == ("trained", 0)
    assert tasks.opening_strength(steering, measured=None) == 0.7


def test_a_direction_that_was_saved_with_the_penalty_keeps_it(study):
    quick = finish(concept_steering(replace(study, dataset=typed_concept("soup")), steer_method="gradient"))
    saved = replace(quick, directions=tuple(replace(each, method="distillation") for each in quick.directions))
    assert (saved.steer_method, saved.frequency_penalty) == ("trained", 4)


@pytest.mark.parametrize(
    ("typed", "shifts", "picked"),
    [
        (None, (0.5, 0.7), "trained"),
        (None, (0.5, 0.6), "means"),
        ("soup", (0.5, 0.6), "trained"),
        ("soup", (0.5, 0.5), "gradient"),
    ],
)
def test_auto_keeps_the_quick_direction_unless_training_measures_better(study, monkeypatch, typed, shifts, picked):
    study = replace(study, dataset=typed_concept(typed)) if typed else study
    quick = "gradient" if typed else "means"

    def calibrate(_, steering, judge, chat):
        yield from ()
        return effect.StrengthCalibration((), (0, 0), shifts[steering.steer_method == "trained"])

    monkeypatch.setattr("lrh_core.tools.steer.steer_methods.calibrate", calibrate)
    best = finish(concept_steering(study, steer_method="auto"))
    assert (best.steer_method, best.rivals) == (picked, ((quick, shifts[0]), ("trained", shifts[1])))


def test_no_prompt_that_chooses_or_trains_is_ever_scored():
    used = [
        text for purpose in ("choosing", "choosing in chat", "training", "drafting") for text in cues.openings(purpose)
    ]
    concepts = [typed_concept("soup"), *map(load_concept, CONCEPTS)]
    scored = [set(cues.verdict_prompts(data, chat)) for data in concepts for chat in (False, True)]
    assert len(set(used).difference(*scored)) == len(used)
    assert list(map(len, scored)) == [12, 12, *[16] * 2 * len(CONCEPTS)]


def bound_of(nats):
    def bound(*_):
        yield from ()
        return nats

    return bound


def test_a_text_that_makes_no_sense_after_its_prompt_never_counts(study, monkeypatch):
    prompts = [Prompt(text) for text in cues.openings("testing")]
    rows = finish(study.model.generate(prompts, [()] * len(prompts), Sampling(6)))
    nll = finish(likelihoods.nll(study.model, [row.tokens for row in rows], prompts))
    monkeypatch.setattr(effect, "_most_sensible_nll", bound_of(np.median(nll)))
    easily_pleased = judge.Judge(("a", "b"), midpoint=-1e3, one_ended=True)
    [judged] = finish(effect.write_and_judge(study.model, easily_pleased, prompts, [effect.Condition(1)], Sampling(6)))
    assert judged.score.tolist() == judged.sensible.tolist() == (nll < np.median(nll)).tolist()


def test_a_loop_or_silence_never_counts_for_the_end_aimed_at(study, monkeypatch):
    texts = ["a pirate sailed away", "pirates pirate piratical pirates", ""]

    def write(*_):
        yield from ()
        return [Generation(text, tuple(range(len(text))), ()) for text in texts]

    monkeypatch.setattr(effect, "write", write)
    monkeypatch.setattr(effect, "_most_sensible_nll", bound_of(np.inf))
    easily_pleased = judge.Judge(("a", "b"), midpoint=-1e3, one_ended=True)
    [judged] = finish(
        effect.write_and_judge(study.model, easily_pleased, [Prompt("So")] * 3, [effect.Condition(1)], Sampling())
    )
    assert judged.lean.tolist() == judged.score.tolist() == [1, 0, 0]


@pytest.mark.parametrize(("typed", "positions"), [("soup", 11), ("soup vs salad", 21)])
def test_one_word_has_a_slider_with_one_side(study, typed, positions):
    request = Request.of(replace(study, dataset=typed_concept(typed)), steer_method="gradient", tokens=4)
    result = finish(run(request))
    strengths = result.steering.strengths
    assert len(strengths) == len(result.texts) == positions
    assert (strengths[0] == 0) == (result.effect.curve[0].strength == 0) == (positions == 11)
    assert strengths[0] <= result.effect.safe_range[0] <= 0
    [away] = finish(tasks.texts(request.with_options(strengths=[-strengths[-1]]).sweeps[0]))
    assert away.tokens != result.texts[strengths.index(0)].tokens


def test_the_penalty_discourages_repeats_and_each_row_is_as_alone(study):
    prompts = [Prompt("The soup was"), Prompt("So")]
    sampling = Sampling(20, temperature=0, frequency_penalty=400)
    rows = finish(study.model.generate(prompts, [(), ()], sampling))
    assert all(len(set(row.tokens)) == len(row.tokens) for row in rows)
    free = finish(study.model.generate(prompts, [(), ()], Sampling(20, temperature=0)))
    assert any(len(set(row.tokens)) < len(row.tokens) for row in free)
    assert finish(study.model.generate(prompts[1:], [()], sampling))[0].tokens == rows[1].tokens


def test_a_words_forms_are_penalised_together_and_grammar_less():
    pieces = ["<s>", "Ġvolcano", "ĠVolcanoes", "Ġthe", "The", "▁cat", "▁cats", "Ġcattle", "."]
    vocabulary = tokenizers.models.WordLevel({piece: at for at, piece in enumerate(pieces)}, "<s>")
    tokens = Tokenizer(
        TokenizersBackend(tokenizer_object=tokenizers.Tokenizer(vocabulary), bos_token="<s>"), None, False
    )
    written = torch.tensor([[1, 3, 2, 8], [6, 9, 9, 0]])
    assert repeats(written, tokens.families, 10).tolist() == [
        [0, 2, 2, 0.25, 0, 0, 0, 0, 0.25, 0],
        [0.25, 0, 0, 0, 0, 1, 1, 0, 0, 0.5],
    ]


def test_ascent_finds_a_peak():
    peak = np.array([[1.0, -2.0, 0.5]])

    def gradient_at(_, vectors):
        yield from ()
        return peak - vectors

    assert finish(ascend(np.zeros((1, 3)), gradient_at, [0.05] * 200)) == pytest.approx(peak, abs=0.05)


def test_every_command_takes_a_typed_concept_and_its_export_steers_alike(tiny, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("lrh_core.tools.made_up.WORDS", ("snorvel", "quazzit"))  # Eight would take seconds more.

    def command(*arguments):
        assert main([*arguments, "--model", tiny("llama"), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    steered = command("steer", "word:puffins", "--tokens", "12")
    assert steered["steer_method"] in ("gradient", "trained")
    assert steered["shift_low"] < steered["shift"] < steered["shift_high"]
    assert steered["ends"] == ["anything else", "puffins"]
    command("export", "word:puffins", "--out", str(file := tmp_path / "puffins.safetensors"))
    assert command("steer", "word:puffins", "--tokens", "12", "--direction", str(file))["runs"] == steered["runs"]
    rows = command("data", "word:puffins")["rows"]
    assert len(command("probe", "word:puffins")["folds"]) == len(command("project", "word:puffins")["points"]) == rows
    assert len(command("transfer", "word:calm vs angry", "word:puffins")["scores"]) == 2
    with pytest.raises(lab.LabError, match="needs a typed concept"):
        lab.steer("tense", "So", steer_method="gradient", model=tiny("llama"))


@pytest.mark.parametrize("concept", CONCEPTS)
def test_the_shipped_results_are_those_that_the_pages_ask_for(concept):
    """After a change to a key or a result, run: python run.py benchmark shipping"""
    assert all(call.stored() for call in shipped.calls(shipped.request(concept)).values())
