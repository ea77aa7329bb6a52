import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ttest_ind

import lrh_core as lab
from lrh_core.cli import main
from lrh_core.data.concepts import load_concept
from lrh_core.errors import LabError
from lrh_core.methods.probing import probes
from lrh_core.methods.probing.scores import Estimate
from lrh_core.runtime.steps import finish
from lrh_core.tools import gauges
from lrh_core.tools.chat import handles, people, turns
from lrh_core.tools.gauges import HIGH, Concept, GaugeTest

FRENCH, ENGLISH = "Le chat dort dans la maison et il est très content.", "The cat sleeps in the house, and is happy."


@pytest.fixture
def model(tiny):
    return tiny("llama")


@pytest.mark.parametrize("push", [None, ("tense", 0.8), ("asker-mood", 0.8)])
def test_the_gauges_equal_read_on_the_finished_conversation(model, push):
    names = ["language", ("topic", "music"), "size", "asker-age"]
    chat = lab.chat(
        names[0], ["Hello 😃", FRENCH], history=["Hi", "Step 1: go"], gauges=names[1:], push=push, model=model
    )
    assert len(chat.turns) == 6
    for place, name in enumerate(names):
        data, towards = (name, None) if isinstance(name, str) else name
        read = lab.read(data, chat.transcript, conversation=True, towards=towards, model=model)
        step = 2 if data == "asker-age" else 1
        assert (read.layer, read.ends) == (chat.gauges[place].layer, chat.gauges[place].ends)
        np.testing.assert_allclose([turn.readings[place] for turn in chat.turns[::step]], read.turns[::step], atol=1e-3)
    assert chat.turns[1].readings[3] is None


@pytest.mark.parametrize(("end", "fires"), [("French", [True, False]), ("English", [False, True])])
def test_a_rule_leaves_the_other_messages_exactly_unsteered(model, end, fires):
    for message, should_fire in zip((FRENCH, ENGLISH), fires, strict=True):
        plain, pushed, ruled = (
            lab.chat("language", message, model=model, **steering).turns[1]
            for steering in ({}, {"push": ("tense", 2)}, {"push": ("tense", 2), "when": ("language", end)})
        )
        assert plain.text != pushed.text
        assert (ruled.fired, ruled.text) == (should_fire, pushed.text if should_fire else plain.text)


@pytest.mark.parametrize("chat", [False, True])
def test_steer_takes_the_same_rule(model, chat, capsys):
    given = {"chat": chat, "tokens": 8, "steer_method": "means", "model": model}
    plain = lab.steer("tense", [FRENCH, ENGLISH], strengths=[0, 2], **given).runs
    flags = ["--strength", "2", "--tokens", "8", "--steer-method", "means", *["--chat"] * chat, "--model", model]
    assert main(["steer", "tense", "--prompt", FRENCH, ENGLISH, "--when", "language", "French", *flags, "--json"]) == 0
    ruled = json.loads(capsys.readouterr().out)["runs"]
    assert [(run["fired"], run["text"]) for run in ruled] == [(True, plain[1].text), (False, plain[2].text)]
    assert plain[2].text != plain[3].text


def test_a_rule_on_a_gauge_that_is_not_shown_reads_the_same(model):
    chat = lab.chat("tense", FRENCH, push=("tense", 1), when="language", model=model)
    assert chat.turns[1].fired
    assert lab.chat("language", FRENCH, model=model).turns[0].readings[0] >= HIGH


def test_an_answer_never_waits_for_a_fluent_range_and_then_keeps_within_it(study, monkeypatch):
    concept = Concept(load_concept("tense"))
    with monkeypatch.context() as patch:
        patch.delattr(handles, "calibrate")
        assert finish(handles.handle(study.model, concept)).pushed(1, of_reach=True).strength > 0
    handles.fluent_range(handles.setup(study.model, concept)).store((-0.3, 0.6))
    handle = finish(handles.handle(study.model, concept))
    assert [handle.pushed(share, of_reach=True).strength for share in (-1, 1)] == [-0.3, 0.6]


def test_a_gauge_moves_while_an_answer_is_written(study):
    reports = []
    question = turns.Question(study.model, ("Hello",), (Concept(load_concept("language")),))
    finish(turns.answer(question), reports.append)
    replies = [report.partial for report in reports if isinstance(report.partial, turns.Reply)]
    assert len({float(reply.turns[1].means[0]) for reply in replies[3:]}) > 5


def scoring(score, words=0.5):
    return GaugeTest(Estimate(score=score, low=score - 0.15, high=1), word_counts=words)


@pytest.mark.parametrize(
    ("on_turns", "on_decoys", "follows"),
    [
        (scoring(0.9), scoring(0.8), ""),
        (scoring(0.9, words=0.95), None, ""),
        (scoring(0.69), None, "noise"),
        (scoring(0.9), scoring(0.4), "spoken about"),
        (scoring(0.9), scoring(0.8, words=0.8), "particular words"),
    ],
)
def test_a_gauge_holds_up_only_on_turns_and_decoys(study, on_turns, on_decoys, follows):
    data = study.dataset
    gauge = replace(finish(gauges.gauge(study.model, data)), turns=on_turns, decoys=on_decoys)
    report = replace(finish(study.probe()), verdict=probes.CLEAR, headline=np.zeros(data.size))
    found = gauges._follows(gauge, data, data, report)
    assert follows in found and bool(found) == bool(follows)


def test_a_gauge_of_shuffled_labels_is_greyed_and_typed_words_never_read_the_speaker(model):
    data = load_concept("tense")
    shuffled = replace(data, name="mine", labels=np.random.default_rng(0).permutation(data.labels).tolist(), groups=())
    chat = lab.chat(shuffled, gauges=["language", "word:the user is a child vs the user is an expert"], model=model)
    assert [gauge.holds_up for gauge in chat.gauges] == [False, True, False]
    assert "subject" in chat.gauges[2].follows


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"messages": " "}, "empty"),
        ({"messages": "word " * 900}, "start a new chat"),
        ({"messages": "Hi", "history": ["Hello"]}, "no answer"),
        ({"when": "tense"}, "no push"),
        ({"when": ("tense", "future"), "push": ("tense", 1)}, "no class called"),
        ({"push": "tense"}, "strength"),
        ({"gauges": ["shapes"]}, "works on texts"),
        ({"gauges": ["tense"] * 6}, "at most 5"),
    ],
)
def test_bad_input_gets_advice(model, arguments, advice):
    with pytest.raises(LabError, match=advice):
        lab.chat("language", model=model, **arguments)


def test_a_model_that_cannot_chat_still_reads_a_transcript(tiny):
    assert len(lab.chat("language", history=["Hi", "Oui"], model=tiny("gpt2")).turns) == 2
    with pytest.raises(LabError, match="not trained to chat"):
        lab.chat("language", "Hi", model=tiny("gpt2"))


def test_two_people_get_several_answers_each_beside_the_control(model):
    result = lab.two_people("language", "Why?", "I am six.", "I am old.", tries=3, gauges="asker-age", model=model)
    assert [len(set(answers)) for answers in result.answers] == [3] * 4
    length = result.differences[0]
    words = [np.mean([len(text.split()) for text in answers]) for answers in result.answers]
    assert (length.difference.score, length.control.score) == pytest.approx((words[1] - words[0], words[3] - words[2]))
    assert (len(result.differences), result.left_out) == (3, ("Asker: child or adult",))


def test_the_range_is_welchs_and_equal_people_seldom_differ():
    rng = np.random.default_rng(0)
    first, second = rng.normal(0, 1, 8), rng.normal(1, 3, 6)
    ours = people.welch_interval(first, second, 0.05)
    assert (ours.low, ours.high) == pytest.approx(
        tuple(ttest_ind(second, first, equal_var=False).confidence_interval())
    )
    trials = [[people._compare("", rng.normal(size=(4, 8)), 4).differs for _ in range(4)] for _ in range(200)]
    assert np.any(trials, axis=1).mean() < 0.08


def test_reading_level_is_flesch_kincaids():
    assert people.reading_level("The cat sat on the mat.") == pytest.approx(0.39 * 6 + 11.8 - 15.59)
    assert people.reading_level("Make a table. Go!") == pytest.approx(0.39 * 2 + 11.8 * 5 / 4 - 15.59)
