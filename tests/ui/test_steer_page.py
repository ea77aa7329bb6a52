"""The Steer page itself, with no browser."""

import io
import json
import re
import zipfile

import pytest

from lrh_core.export import direction_files
from lrh_core.export.saved_directions import load_direction
from lrh_core.models.values import Sampling
from lrh_core.ui.blocks import text
from tests.app_pages import opener

QUICK = "steer?concept=tense&steer_method=means&layers=[2,3]&tokens=4"


@pytest.fixture
def open_page(monkeypatch, tiny):
    return opener(monkeypatch, tiny("llama"))


@pytest.fixture
def files(monkeypatch):
    """By its name, what makes each file that the page offers."""
    offered = {}
    monkeypatch.setattr(text, "file_button", lambda label, name, make, **options: offered.update({name: make}))
    return offered


def slider(page):
    [data] = (each.proto.json for each in page.app.get("bidi_component") if each.proto.component_name == "lab_stage")
    return json.loads(data)


@pytest.mark.slow
def test_the_expert_things_wait_behind_more_and_texts_end_with_a_sentence_unless_a_length_is_set(open_page):
    page = open_page("steer?concept=tense")
    shown = slider(page)
    assert len(shown["geometry"]["frames"][-1]["landings"]) == 21 and not shown["measuring"]
    assert page.request.sweeps[0].sampling.least_tokens
    assert not (page.app.expander or page.app.toggle or page.app.get("vega_lite_chart"))

    page.more().choose("Write to the end of a sentence", False)
    assert len(page.app.get("vega_lite_chart")) == 2
    assert page.request.sweeps[0].sampling == Sampling(tokens=32)
    assert "tokens" not in page.choose("Write to the end of a sentence", True).link


@pytest.mark.slow
def test_comparing_the_methods_and_the_methods_text_each_hold_a_job_of_their_own(open_page):
    page = open_page(f"{QUICK}&each_method=1").press("Methods text")
    jobs = dict(page.session.slots.taken)
    assert "At the top of its fluent range" in page.text
    assert "linear probe" in page.app.code[0].value
    assert len(set(jobs.values())) == len(jobs)
    assert page.run().session.slots.taken == jobs


@pytest.mark.slow
def test_a_saved_direction_has_its_own_title_colours_instructions_strength_and_export(open_page, files):
    page = open_page(QUICK)
    texts = slider(page)["texts"]
    page.app.text_input[-1].set_value("Then and now")
    page.press("Save")

    page = open_page("steer?concept=weather&strength=-0.35&tokens=4&colour=1&ask=1&steer_method=means")
    page.app.selectbox(key="concept").set_value("direction:Then and now")
    page.app.text_input(key="setting-prompt").set_value(slider(open_page(QUICK))["prompt"])
    shown = slider(page.run())
    saved = load_direction("Then and now")
    assert page.session.subject == "Then and now (direction) in tiny-llama"
    assert (shown["texts"], shown["ends"]) == (texts, ["past", "present"])
    assert shown["strength"] > 0 and len(shown["tints"]) == 21
    assert "<span>past (" in page.text
    assert (shown["geometry"], shown["measuring"]) == (None, False) and "no picture and no judge" in page.text
    assert "present" in page.app.text_input(key="setting-ask_high").value

    exported = files["then-and-now-present-tiny-llama.safetensors"]()
    again = direction_files.import_direction(exported, "a.safetensors", page.request.model.files)
    assert (again.concept, again.safe_range, again.steering.layers) == ("tense", saved.safe_range, (2, 3))
    page.press("Make a report")
    assert b"Then and now in tiny-llama" in files["linear-lab-report.html"]()

    page.app.selectbox(key="concept").set_value("weather")
    assert page.run().request.dataset.name == "weather"


@pytest.mark.slow
def test_an_open_report_follows_the_prompt_and_the_handle(open_page, files):
    page = open_page(f"{QUICK}&prompt=Before").press("Make a report")
    page.app.text_input(key="setting-prompt").set_value("Afterwards")
    page.run().session.choices.set("strength", -0.125)
    page.session.choices.set("stage_layer", 0)
    report = files["linear-lab-report.html"]().decode()
    assert '"prompt":"Afterwards"' in report and '"Before"' not in report
    assert '"strength":-0.125' in report and '"layer":0,"chance"' in report


@pytest.mark.slow
def test_the_website_publishes_exactly_the_slider_on_screen(open_page, files, monkeypatch):
    monkeypatch.setattr("lrh_core.export.site.contents.CONCEPTS", ())
    monkeypatch.setattr("lrh_core.tools.steer.showcase.CHIPS", ())
    monkeypatch.setattr("lrh_core.export.site.runtime._PACKAGES", ())
    page = open_page(f"{QUICK}&prompt=So&seed=7&temperature=1.2&mode=norm").press("Make a website")

    def pages():
        with zipfile.ZipFile(io.BytesIO(files["linear-lab-website.zip"]())) as archive:
            return [archive.read(name).decode() for name in ("index.html", "concept-tense.html")]

    def published():
        page.press("Build the website")
        widgets = [map(json.loads, re.findall(r'application/json">(.*?)</script>', each)) for each in pages()]
        return [next((data["texts"], data["strength"]) for data in each if "choices" in data) for each in widgets]

    assert published() == [(slider(page)["texts"], slider(page)["strength"])] * 2
    page.app.number_input(key="setting-seed").set_value(8)
    page.run().session.choices.set("strength", -0.125)
    page.session.choices.set("stage_layer", 0)
    assert published() == [(slider(page)["texts"], -0.125)] * 2
    assert all('"layer":0,"chance"' in each for each in pages())
