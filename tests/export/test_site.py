import json

import pytest

from lrh_core.cli import main


@pytest.fixture
def build(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("lrh_core.export.site.contents.CONCEPTS", ())
    monkeypatch.setattr("lrh_core.tools.steer.showcase.CHIPS", ())

    def run(*arguments):
        code = main(
            [
                "site",
                "--no-lessons",
                "--no-live",
                "--json",
                "--model",
                tiny("llama"),
                "--out",
                str(tmp_path / "out"),
                *arguments,
            ]
        )
        printed = capsys.readouterr()
        return json.loads(printed.out) if code == 0 else printed.err

    return run


@pytest.mark.thorough
def test_building_again_removes_the_last_builds_pages_and_nothing_else(build, tmp_path):
    out = tmp_path / "out"
    assert "concept-soup.html" in build("word:soup", "word:Soup!")["files"]
    assert len(list(out.glob("concept-soup*"))) == 2
    assert "course.html" not in (out / "index.html").read_text("utf-8")
    for mine in (out / "CNAME", tmp_path / "outside"):
        mine.write_text("mine")
    with (out / ".linear-lab-files").open("a") as listed:
        listed.write("\n../outside")
    built = build("word:Soup!")
    assert {path.name for path in out.iterdir()} == {*built["files"], "CNAME", ".linear-lab-files"}
    assert len(list(out.glob("concept-soup*"))) == 1
    assert (tmp_path / "outside").exists()


@pytest.mark.thorough
def test_the_library_s_chips_are_on_home_and_have_pages(build, tmp_path, monkeypatch):
    monkeypatch.setattr("lrh_core.tools.steer.showcase.CHIPS", ("word:Legalese", "word:Paris"))
    assert {"concept-legalese.html", "concept-paris.html"} <= set(build()["files"])
    home = (tmp_path / "out" / "index.html").read_text("utf-8")
    assert "Legalese" in home and "Paris" in home


@pytest.mark.parametrize("name", ["index.html", "site.css", "concept-soup.html"])
def test_somebody_elses_page_is_never_replaced_and_that_is_said_before_any_work(build, tmp_path, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    assert "Choose an empty folder" in build("word:soup", "--model", "./there-is-no-such-model")
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--prompt", *"abcdefg"], "at most 10 concepts and 6 prompts"),
        (["--prompt", " "], "is empty"),
        (["--source-url", "javascript:alert(1)"], "must start with https://"),
        (["--out", __file__], "could not be written"),
    ],
)
def test_bad_input_gets_advice(build, arguments, advice):
    assert advice in build(*arguments)


def test_a_model_that_cannot_write_is_refused(build, tiny):
    assert "choose a model such as" in build("--model", tiny("bert"))
