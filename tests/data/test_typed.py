import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lrh_core.data.concepts import load_concept
from lrh_core.data.load import load_dataset
from lrh_core.data.saved.datasets import save_dataset
from lrh_core.data.typed import typed_concept
from lrh_core.errors import LabError

LIST = [f"The parrot number {n} sat on the mast." for n in ["one", "two", "three", "four", "five", "six"]]


@pytest.mark.parametrize(
    ("typed", "words", "classes"),
    [
        ("word:puffins", ("puffins",), ("anything else", "puffins")),
        ("Word:  “ruined   castles” ", ("ruined castles",), ("anything else", "ruined castles")),
        ("word:calm vs angry", ("calm", "angry"), ("calm", "angry")),
        ("word:calm VS. angry", ("calm", "angry"), ("calm", "angry")),
        ("word:cats versus dogs", ("cats", "dogs"), ("cats", "dogs")),
        ("word:apple,\r\npear\nplum", ("apple, pear, plum",), ("anything else", "apple, pear, plum")),
        ("word:AC/DC and Node.js", ("AC/DC and Node.js",), ("anything else", "AC/DC and Node.js")),
        ("word:Mr. Bean", ("Mr. Bean",), ("anything else", "Mr. Bean")),
        ("word:海賊", ("海賊",), ("anything else", "海賊")),
    ],
)
def test_words_are_read_as_typed(typed, words, classes):
    concept = load_dataset(typed)
    assert (concept.words, concept.classes, concept.unwritten) == (words, classes, True)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("", "needs words"),
        (" ?! ", "needs words"),
        ("calm vs", "needs words"),
        ("a vs b vs c", "once"),
        ("Calm vs calm", "Both ends"),
        ("x" * 121, "may have 120"),
        ("x" * 20_001, "as a file"),
        ("\n".join(LIST[:3]), "at least 5"),
    ],
    ids=range(8),
)
def test_what_is_no_concept_gets_advice(typed, advice):
    with pytest.raises(LabError, match=advice):
        load_dataset(f"word:{typed}")


@pytest.mark.parametrize("between", ["\n", "\r\n", " "])
def test_one_list_is_set_against_everyday_sentences_of_its_length(between):
    data = typed_concept(between.join(LIST))
    assert data.texts[6:] == tuple(LIST)
    assert data.counts == {"anything else": 6, "my list": 6}
    assert [len(text) for text in data.texts[:6]] == pytest.approx([len(text) for text in LIST], abs=1)
    assert "chosen automatically" in data.notes[0]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(["a", "sea.", " vs ", " ", "\n", ",", '"', "word:", LIST[0], "é"]), max_size=12))
def test_a_concept_s_name_gives_the_same_concept(pieces):
    try:
        concept = typed_concept("".join(pieces))
    except LabError:
        return
    assert load_dataset(concept.name).fingerprint == concept.fingerprint


def test_a_saved_dataset_or_file_keeps_the_name_of_a_newer_concept(lrh_home, tmp_path, monkeypatch):
    assert load_dataset("Pirate") == load_concept("pirate")
    with monkeypatch.context() as before_the_concept_came:
        before_the_concept_came.setattr("lrh_core.data.saved.datasets.BUILT_IN", ())
        save_dataset(load_concept("size"), "pirate")
    saved = save_dataset(load_concept("tense"), "pirate", overwrite=True)
    assert load_dataset("pirate") == load_dataset("PIRATE") == saved
    assert "words" not in json.loads(next(lrh_home.glob("datasets/*.json")).read_text())
    monkeypatch.chdir(tmp_path)
    for name in ("weather", "sentiment"):
        (tmp_path / name).write_text("text,label\n" + "".join(f"{text},{at % 2}\n" for at, text in enumerate(LIST)))
        assert load_dataset(name).texts == tuple(LIST)
