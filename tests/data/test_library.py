import pytest

from lrh_core.data import library
from lrh_core.data.checkup import check_up
from lrh_core.data.load import load_dataset
from lrh_core.data.typed import from_library, other_reading, typed_concept
from lrh_core.errors import LabError


def test_it_holds_forty_styles_and_sixty_subjects():
    kinds = [entry.kind for entry in library.entries()]
    assert kinds.count("style") >= 40
    assert kinds.count("subject") >= 60


def test_every_name_leads_to_its_own_entry():
    candidates = library.candidates()
    for entry in candidates:
        assert {library.find(name) for name in (entry.title, entry.title.upper(), *entry.synonyms)} == {entry}
    assert len({entry.slug for entry in candidates}) == len(candidates)
    assert set(library.LEFT_OUT.read_text().splitlines()) <= {entry.title for entry in candidates}


def test_every_entry_has_twenty_model_labelled_examples_of_each_end():
    for entry in library.entries():
        data = from_library(entry)
        assert data.counts == {"anything else": 20, entry.title: 20}
        assert len(set(data.texts)) == 40
        assert data.card.labelling == "model-labelled"
        assert library.entry_of(data) == entry


def test_a_style_s_example_is_never_tested_against_its_plain_twin():
    data = typed_concept("legalese")
    assert data.split_groups[:20].tolist() == data.split_groups[20:].tolist()
    assert all(finding.level != "stop" for finding in check_up(data))


@pytest.mark.parametrize(
    ("typed", "name", "title", "says_which"),
    [
        ("Shakespearean English", "word:Shakespearean English", "Shakespearean English", False),
        ("  shakespearean   english ", "word:Shakespearean English", "Shakespearean English", False),
        ("a five year old", "word:Five-year-old", "Five-year-old", False),
        ("about Dinosaurs", "word:dinosaurs", "dinosaurs", False),
        ("Shakespeare", "word:Shakespeare", "Shakespearean English", True),
        ("in the style of Shakespeare", "word:Shakespeare", "Shakespearean English", True),
        ("Shakespeare-style", "word:Shakespeare", "Shakespearean English", True),
        ("legal jargon", "word:legal jargon", "Legalese", True),
        ("soccer", "word:soccer", "football", True),
    ],
)
def test_a_title_or_synonym_gives_the_library_s_concept_and_says_which(typed, name, title, says_which):
    data = load_dataset(f"word:{typed}")
    assert (data.name, data.classes[1], data.size) == (name, title, 40)
    assert any(title in note for note in data.notes) == says_which
    assert load_dataset(data.name).fingerprint == data.fingerprint == typed_concept(title).fingerprint


@pytest.mark.parametrize("subject", ["Shakespeare", "soccer", "Gangnam style", "Hemingway"])
def test_about_asks_for_that_very_subject(subject):
    data = typed_concept(f"About {subject}")
    assert (data.words, data.unwritten) == ((subject,), True)
    assert load_dataset(data.name) == data


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("word:Shakespeare", "word:about Shakespeare"),
        ("word:about Shakespeare", "word:Shakespeare"),
        ("word:Legalese", "word:about Legalese"),
        ("word:soccer", "word:about soccer"),
        ("word:football", None),
        ("word:soup", None),
        ("word:about soup", None),
        ("word:cats vs dogs", None),
    ],
)
def test_a_word_with_two_readings_leads_to_the_other(name, other):
    assert other_reading(name) == other


@pytest.mark.parametrize("typed", ["in the style of Hemingway", "Hemingway style", "style: Hemingway"])
def test_a_style_that_is_not_there_is_refused_with_both_cures(typed):
    with pytest.raises(LabError, match=r"“Hemingway” is not a style .* Paste ten sentences .* “about Hemingway”"):
        typed_concept(typed)


def test_a_misspelt_style_is_suggested():
    with pytest.raises(LabError, match="Did you mean “Legalese”"):
        typed_concept("in the style of legalees")


def test_what_was_left_out_is_refused_as_a_style_and_learned_afresh_as_a_subject(monkeypatch):
    monkeypatch.setattr(library, "_left_out", lambda: ["Legalese", "chess"])
    with pytest.raises(LabError, match="was tried for the library"):
        typed_concept("legal jargon")
    assert typed_concept("chess").unwritten


def test_opposites_are_never_the_library_s():
    assert typed_concept("cats vs dogs").unwritten


def test_a_changed_copy_is_no_longer_the_library_s():
    data = typed_concept("dinosaurs")
    changed = type(data)(data.name, (*data.texts[:-1], "My own secret."), data.labels, data.classes, words=data.words)
    assert library.entry_of(changed) is None


def test_each_pasted_line_stays_one_example():
    lines = [f"Oh, great. Number {number} again. Just what we needed." for number in range(10)]
    assert typed_concept("\n".join(lines)).texts[10:] == tuple(lines)
