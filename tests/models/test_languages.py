"""The examples' language chooses the model, unless the user has."""

import csv
import io
import json
import shutil
import zipfile

import pytest
from huggingface_hub import constants

import lrh_core as lab
from lrh_core.cli import main
from lrh_core.data.concepts import CONCEPTS, load_concept
from lrh_core.data.language import detect
from lrh_core.export.site import contents, output
from lrh_core.models import language_fit
from lrh_core.models.hub.catalog import DEFAULT_MODEL, MULTILINGUAL_MODEL, PICTURE_MODEL, label
from lrh_core.runtime.steps import finish
from lrh_core.tools.steer import showcase
from tests.languages import moods, moods_file

CODES = {"English": "en", "German": "de", "Spanish": "es", "Chinese": "zh"}
ENGLISH, GERMAN = moods("English").texts, moods("German").texts


@pytest.mark.parametrize("language", CODES)
def test_sentences_their_last_words_and_their_capitals_give_the_language(language):
    texts = moods(language).texts
    assert detect(texts) == CODES[language]
    assert detect([text.split()[-1] for text in texts]) == CODES[language]
    assert detect([text.upper() for text in texts]) == CODES[language]


@pytest.mark.parametrize(
    "texts",
    [
        ["José García", "Hans Müller", "Giuseppe Rossi", "François Dubois", "Łukasz Kowalski", "João da Silva"] * 5,
        ["ok", "lol", "meh", "nah bro", "so good", "wow", "ugh", "yay"] * 5,
        [str(37 * number) for number in range(60)],
        ["😀", "😢😢", "❤️", "\ud83d", ""] * 10,
        [*GERMAN[:6], *ENGLISH],
        [],
    ],
    ids=["names", "terse", "numbers", "symbols", "a few German", "none"],
)
def test_english_stays_english(texts):
    assert detect(texts) == "en"


def test_a_half_in_another_language_counts_wherever_it_stands():
    assert detect([*ENGLISH * 50, *GERMAN * 50]) == "de"
    assert detect([text for pair in zip(ENGLISH, GERMAN, strict=True) for text in pair]) == "de"


def test_names_in_another_script_count():
    assert detect(["Москва", "Владимир", "Новосибирск", "Екатеринбург", "Нижний Новгород", "Красноярск"]) != "en"


def test_the_public_english_files_stay_english(shared):
    def column(path, name):
        with (shared / path).open(encoding="utf-8", newline="") as file:
            return [row[name] for row in csv.DictReader(file)]

    lists = {path.name: path.read_text(encoding="utf-8").split() for path in shared.glob("word-pairs/*.txt")}
    lists = {name: words for name, words in lists.items() if "French" not in name and "German" not in name}
    for path in shared.glob("relations/*.json"):
        lists[path.name] = [sample["subject"] for sample in json.loads(path.read_bytes())["samples"]]
    for path in shared.glob("truth/*.csv"):
        lists[path.name] = column(path, "statement")
    for path in (*shared.glob("reviews/*.txt"), shared / "shapes" / "goemotions_dev.tsv"):
        lists[path.name] = [line.split("\t")[0] for line in path.read_text(encoding="utf-8").split("\n")]
    lists["cities"] = column("truth/cities.csv", "city")
    lists["places"] = column("places/world_place.sample3000.csv", "name")
    assert len(lists) > 35
    assert {name: code for name, texts in lists.items() if (code := detect(texts)) != "en"} == {}


def test_the_default_model_goes_by_kind_and_language():
    assert {lab.model_for(name) for name in (*CONCEPTS, "word:Piraten")} == {DEFAULT_MODEL}
    assert lab.model_for("shapes") == PICTURE_MODEL
    assert (
        lab.model_for(moods("German")) == lab.model_for(load_concept("tense"), moods("Chinese")) == MULTILINGUAL_MODEL
    )


def test_models_are_labelled_by_language():
    assert label(DEFAULT_MODEL) == "SmolLM2 135M · English"
    assert label(MULTILINGUAL_MODEL) == "MiniLM · 50 languages"
    assert "Swahili, which is not among" in language_fit.cannot_read(MULTILINGUAL_MODEL, "sw")
    assert "Check that some/model knows German" in language_fit.cannot_read("some/model", "de")


@pytest.fixture
def stand_ins(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    for name, architecture in {DEFAULT_MODEL: "llama", MULTILINGUAL_MODEL: "bert"}.items():
        store = tmp_path / "hub" / f"models--{name.replace('/', '--')}"
        shutil.copytree(tiny(architecture), store / "snapshots" / ("0" * 40))
        (store / "refs").mkdir()
        (store / "refs" / "main").write_text("0" * 40)


@pytest.mark.parametrize(
    ("command", "model", "said"),
    [
        (["probe"], MULTILINGUAL_MODEL, f"The examples are in German, so {MULTILINGUAL_MODEL} reads them."),
        (["probe", "--model", DEFAULT_MODEL], DEFAULT_MODEL, "SmolLM2 135M does not know German"),
        pytest.param(["steer", "--tokens", "2"], DEFAULT_MODEL, "135M cannot write German", marks=pytest.mark.thorough),
        (["transfer", "tense", "--layer", "1"], MULTILINGUAL_MODEL, "in German"),
    ],
    ids=["chosen for them", "their own", "steer", "transfer"],
)
def test_a_command_gives_its_model_and_speaks_of_the_language_first(stand_ins, tmp_path, capsys, command, model, said):
    assert main([command[0], str(moods_file("German", tmp_path)), *command[1:], "--json"]) == 0
    printed = capsys.readouterr()
    result = json.loads(printed.out)
    assert (result["model"], result["language"]) == (model, "de")
    assert said in printed.err.splitlines()[0]
    assert printed.err.count(said) == 1


def test_a_program_is_warned_only_of_its_own_choice(stand_ins, recwarn):
    lab.probe(moods("German"))
    assert not [warning for warning in recwarn if "German" in str(warning.message)]
    with pytest.warns(UserWarning, match="does not know German"):
        lab.probe(moods("German"), model=DEFAULT_MODEL)


@pytest.mark.thorough
def test_a_report_is_by_the_model_that_knows_the_language(stand_ins, tmp_path):
    report = lab.export_to(moods("German"), tmp_path / "report.html").read_text(encoding="utf-8")
    assert "German in Multilingual MiniLM" in report
    assert "SmolLM2" not in report


@pytest.mark.thorough
def test_a_website_reads_with_one_model_and_writes_with_the_other(stand_ins, monkeypatch):
    monkeypatch.setattr(contents, "CONCEPTS", ())
    monkeypatch.setattr(showcase, "CHIPS", ())
    request = contents.Request((moods("German"),), lessons=False, live=False)
    [concept] = finish(contents.run(request)).concepts
    assert concept.request.probe.study.model.name == MULTILINGUAL_MODEL
    assert {asked.setup.model.name for asked, _ in concept.sliders} == {DEFAULT_MODEL}
    with zipfile.ZipFile(io.BytesIO(finish(output.zipped(request)))) as site:
        assert any(b"German in Multilingual MiniLM" in site.read(name) for name in site.namelist())


@pytest.mark.real
@pytest.mark.thorough
@pytest.mark.parametrize("language", ["German", "Spanish", "Chinese"])
def test_a_plain_concept_is_found_in_sixty_sentences(tmp_path, capsys, language):
    assert main(["probe", str(moods_file(language, tmp_path)), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["model"], result["verdict"]) == (MULTILINGUAL_MODEL, "clearly there")
