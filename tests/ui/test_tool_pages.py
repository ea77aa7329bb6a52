"""What the pages of Probe, Project, Read, Erase and Compare make of a link, and what they hand out."""

import html
from dataclasses import replace

import pytest

from lrh_core.data.concepts import load_concept
from lrh_core.export.settings import in_words
from lrh_core.runtime.steps import finish
from lrh_core.tools import catalog
from lrh_core.tools.erase import run as erase
from lrh_core.tools.read import predictions
from lrh_core.ui import home
from lrh_core.ui.blocks import text
from lrh_core.ui.session.choices import Choices
from lrh_core.ui.shell import concepts
from lrh_core.ui.shell.normalise import normalise
from lrh_core.ui.tools import compare_controls, page_requests
from lrh_core.views.blocks import Verdict
from tests.app_pages import opener


@pytest.mark.parametrize(
    ("page", "chosen", "mended", "notice"),
    [
        ("probe", {"probing": "columns"}, {"probing": "layers"}, "no further columns"),
        ("probe", {"probing": "explain", "by": "age", "leave_out": "length"}, {"by": None}, "column “age”"),
        ("erase", {"colours": "column:age"}, {"colours": "label"}, "no column “age”"),
        ("read", {"concept": "shapes", "example": "none.png"}, {"example": None}, "no picture called “none.png”"),
        ("compare", {"others": ["size", "own:gone"]}, {"others": ["size"]}, "no concept called “gone”"),
        ("compare", {"comparing": "models", "models": ["a/b"]}, {"models": []}, "“a/b” is not on offer"),
    ],
)
def test_a_choice_that_cannot_be_honoured_goes_with_a_notice(session, page, chosen, mended, notice):
    session.page = page
    choices = session.choices.changed(**chosen)
    fitted, [said] = normalise(choices)
    assert fitted.changed(more=None) == choices.changed(**mended)
    assert notice in said


def test_a_class_uses_only_the_autoencoder_that_comes_with_the_app(session, monkeypatch):
    monkeypatch.setenv("LRH_HOSTING", '{"classroom": true}')
    session.page = "read"
    fitted, [notice] = normalise(session.choices.changed(autoencoder="a/b"))
    assert fitted.get("autoencoder") == "" and "In a class" in notice


def test_concepts_to_compare_wait_while_one_of_another_kind_is_chosen(session, monkeypatch):
    monkeypatch.setattr(compare_controls, "_usual_others", tuple)
    session.page = "compare"
    session.choices, notices = normalise(session.choices.changed(concept="vowels", others=["size"]))
    assert (compare_controls.others(), notices) == (("glide",), [])
    session.choices.set("concept", "tense")
    assert compare_controls.others() == ("size",)


def test_the_words_that_ask_for_one_concept_do_not_test_the_next(session):
    session.choices.set("cue", "Overall I felt very")
    concepts.choose("tense")
    assert session.choices.get("cue") is None


def test_home_leads_on_to_its_own_concept_and_not_to_a_saved_direction(session):
    session.choices = session.choices.changed(direction="mine", strength=0.9)
    home._choose_shown()
    assert list(map(session.choices.get, ("concept", "direction", "strength"))) == ["sentiment", None, None]


def test_a_tab_asks_only_for_what_it_shows(study):
    choices = Choices().changed(by="length", text="One", towards="music", first=" It was ")
    assert page_requests.for_probe(choices, study).options.by is None
    assert page_requests.for_probe(choices.changed(probing="explain"), study).options.by == "length"
    assert page_requests.for_read(choices, study).text == "One"
    assert page_requests.for_read(choices, study).options.towards is None
    assert page_requests.for_read(choices, replace(study, dataset=load_concept("topic"))).options.towards == "music"
    assert page_requests.for_erase(choices, study).openings[0] == "It was"


def test_the_settings_of_a_report_give_no_example_away(study):
    example = study.dataset.texts[0]
    request = erase.Request.of(study, first=example, second="So")
    assert example[:20] in in_words(request)
    assert "first: (left out); second: “So”" in in_words(request, withheld=True)
    assert "texts: 2 rows" in in_words(predictions.Request.of(study, texts=(example, "So")))


@pytest.mark.slow
def test_a_report_holds_the_verdict_and_the_settings_of_each_tab_that_was_seen(monkeypatch, tiny):
    downloads = {}
    monkeypatch.setattr(text, "file_button", lambda label, name, make, **_: downloads.update({name: make}))
    page = opener(monkeypatch, tiny("llama"))("erase?concept=language&eraser=mean&layer=1&tokens=2&steer_method=means")
    seen = [page.request, page.go("compare").request]
    page.press("Make a report")
    report = html.unescape(downloads["linear-lab-report.html"]().decode())
    assert "method: mean" in in_words(seen[0])
    for request in seen:
        tool = catalog.tool_of(request)
        verdict = next(block for block in tool.view(request, finish(tool.run(request))) if isinstance(block, Verdict))
        assert verdict.headline in report and in_words(request) in report


def test_more_opens_for_a_choice_inside_it_and_shutting_it_keeps_only_the_settings(monkeypatch, tiny):
    visit = opener(monkeypatch, tiny("llama"))
    page = visit("probe?concept=language")
    assert "worst mistakes" not in page.text and "Kind of probe" not in [box.label for box in page.app.selectbox]
    assert "worst mistakes" in page.more().reload().text
    assert "more=" not in page.go("data").go("probe").link

    page = visit("probe?concept=language&probing=explain&method=means")
    assert page.widget("Kind of probe").value == "means" and page.request.options.explaining
    page.more(opened=False).reload()
    assert (page.request.options.method, page.request.options.explaining) == ("means", False)
    assert "worst mistakes" not in page.text
