from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lrh_core.data.concepts import CONCEPTS, load_concept
from lrh_core.data.contrasts import contrast
from lrh_core.errors import LabError
from lrh_core.methods.directions import difference_of_means
from lrh_core.models.hub.files import locate
from lrh_core.models.language import LanguageModel
from lrh_core.runtime.steps import finish
from lrh_core.tools import cues
from lrh_core.tools.read import attribution, predictions
from lrh_core.tools.read import run as reading
from tests import calls, plain


@pytest.fixture
def language(study):
    return replace(study, dataset=load_concept("language"))


def test_a_texts_tokens_average_to_its_own_reading_and_the_ends_lie_two_apart(language):
    probe = finish(reading.scaled_probes(language, None))[0]
    data = language.dataset
    whole = np.einsum("lew,lw->le", finish(language.activations()).values, probe.axes) - probe.offsets[:, None]
    np.testing.assert_allclose(
        whole[:, data.targets == 1].mean(axis=1) - whole[:, data.targets == 0].mean(axis=1), 2, 1e-4
    )
    [turn] = finish(reading.read(language, data.texts[1])).turns
    assert "".join(turn.pieces) == data.texts[1]
    np.testing.assert_allclose(turn.mean, whole[:, 1], atol=1e-3)


@pytest.mark.parametrize("speakers", [("User", "Assistant"), ("Ann", "Dr Ben")])
def test_a_turn_is_read_after_the_earlier_ones_and_before_the_later(language, speakers):
    def turns(*said):
        text = "\n".join(f"{speakers[at % 2]}: {own}" for at, own in enumerate(said))
        return finish(reading.read(language, text, conversation=True)).turns

    one = turns("Hello", "Ça va\n😃", "Bye")
    other = turns("Hello", "No", "Bye")
    assert ["".join(turn.pieces) for turn in one] == ["Hello", "Ça va\n😃", "Bye"]
    np.testing.assert_allclose(one[0].readings, other[0].readings, atol=1e-3)
    assert abs(one[2].mean - other[2].mean).max() > 0.01


@pytest.mark.parametrize(
    ("text", "conversation", "advice"),
    [(" ", False, "empty"), ("word " * 900, False, "longer than 320 tokens"), ("Just prose.", True, "a name, a colon")],
)
def test_bad_texts_get_advice(language, text, conversation, advice):
    with pytest.raises(LabError, match=advice):
        finish(reading.read(language, text, conversation=conversation))


def test_scoring_keeps_every_row_in_its_place(language):
    data = language.dataset
    scored = finish(predictions.score_examples(language, 1, ("", *data.texts * 3)))
    assert (scored.guesses[0], scored.confidences[0]) == (None, None)
    x = finish(language.activations()).values[1]
    reference = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, class_weight="balanced")).fit(x, data.labels)
    assert np.mean(reference.predict(x) == scored.guesses[1:241]) > 0.99
    assert scored.confidences[1:241] == pytest.approx(reference.predict_proba(x).max(axis=1), abs=0.01)
    assert scored.guesses[1:241] == scored.guesses[481:]


@pytest.mark.parametrize("architecture", ["gpt2", "gpt_neox", "llama", "opt", "phi", "phi3", "qwen3", "gptj"])
def test_the_parts_add_up_to_the_whole_gap(study, tiny, architecture):
    found = finish(attribution.parts(replace(study, model=LanguageModel(locate(tiny(architecture)))), None, 2))
    assert sum(found.totals) == pytest.approx(1, abs=1e-3)
    assert {part.layer for part in found.heads} == {1, 2}


@pytest.mark.parametrize("architecture", ["gemma2", "bert"])
def test_a_model_whose_parts_do_not_add_up_says_so(study, tiny, architecture):
    with pytest.raises(LabError, match="cannot be followed"):
        finish(attribution.parts(replace(study, model=LanguageModel(locate(tiny(architecture)))), None, 2))


def test_the_top_neurons_share_is_what_silencing_it_takes_away(study):
    data = replace(study.dataset, texts=study.dataset.texts[:40], labels=study.dataset.labels[:40], groups=())
    study = replace(study, dataset=data)
    stock = plain.stock(study.model.files.folder)
    top = finish(attribution.parts(study, None, 1)).neurons[0]
    model = study.model
    direction = difference_of_means(finish(study.activations()), 1, contrast(data)).vector

    def gap():
        read = np.array(
            [plain.states(stock, [0, *own])[1, 1:].mean(axis=0) for own in calls.tokenizer(model).encode(data.texts)]
        )
        return (read[1::2] - read[::2]).mean(axis=0) @ direction

    whole = gap()
    stock.model.layers[0].mlp.down_proj.weight.data[:, top.number] = 0
    assert 1 - gap() / whole == pytest.approx(top.share, abs=1e-3)


def test_pushing_along_the_direction_raises_the_promoted_words_over_the_suppressed(study):
    found = finish(attribution.words(study, None, 2))
    model = study.model
    direction = difference_of_means(finish(study.activations()), 2, contrast(study.dataset))
    change = np.mean(
        [
            calls.next_logits(model, text, [direction.edit(0.2)]) - calls.next_logits(model, text)
            for text in study.dataset.card.prompts
        ],
        axis=0,
    )
    promoted, suppressed = (
        change[np.ravel(calls.tokenizer(model).encode([f" {word}" for word in own]))]
        for own in (found.promoted, found.suppressed)
    )
    assert promoted.min() > suppressed.max()
    assert found.random != found.promoted


@pytest.mark.parametrize("name", CONCEPTS)
def test_every_concept_has_cues_and_so_has_an_upload(name):
    built_in = load_concept(name)
    for data in (built_in, replace(built_in, name="mine")):
        assert len(set(cues.pair(data))) == len(set(cues.instructions(data, None))) == 2
        assert cues.passage(data) and len(reading.parse_turns(cues.dialogue(data))) == 4
