import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from lrh_core.data.concepts import load_concept
from lrh_core.runtime.steps import finish
from lrh_core.tools.steer.steer_methods import concept_steering
from tests.browser import actions as do

pytestmark = pytest.mark.browser


def test_a_typed_word_steers_at_once_and_gets_examples_that_can_be_edited(visit, app):
    page = visit(app)
    box = page.get_by_placeholder("Or type your own")
    box.fill("<b>calm</b> vs *angry*")
    box.press("Enter")
    page.wait_for_url(re.compile(r"/steer\?.*concept=word%3A.*quick=1"))
    expect(page.locator(".lab-ends strong")).to_have_text(["← <b>calm</b>", "*angry* →"])
    first = do.written(page).inner_text()
    assert float(do.slider(page).input_value()) > 0
    expect(page.get_by_test_id("verdict")).to_contain_text(re.compile("Random directions .* just asking"))
    expect(page.get_by_text(re.compile("It is ready|did no better"))).to_be_visible()
    assert do.written(page).inner_text() == first

    do.go_to(page, "Probe")
    expect(page.get_by_text("found automatically")).to_be_visible()
    page.get_by_role("link", name="See and edit them").click()
    do.press(page, "Edit these examples")
    expect(page.get_by_role("heading", name="Chosen now: My table")).to_be_visible()


@pytest.mark.thorough
def test_a_better_direction_waits_to_be_asked_for(visit, app, app_home, study, monkeypatch):
    monkeypatch.setenv("LRH_HOME", str(app_home))
    study = replace(study, dataset=load_concept("pets"))
    trained = finish(concept_steering(study, steer_method="trained"))
    concept_steering(study, steer_method="auto").store(replace(trained, rivals=(("means", 0.1), ("trained", 0.5))))
    page = visit(app, "steer?concept=pets&quick=1&more=1&v=2")
    offer = page.get_by_role("button", name="Use the trained direction")
    expect(offer).to_be_visible()
    do.slider(page).press("Home")
    first = do.written(page).inner_text()
    page.reload()
    expect(offer).to_be_visible()
    assert do.written(page).inner_text() == first
    offer.dblclick()
    expect(page.get_by_text("The direction is a briefly trained one")).to_be_visible()
    expect(offer).to_have_count(0)
    expect(page.locator(".lab-ends")).to_contain_text("strength +")


def test_the_concept_box_suggests_from_the_library_and_says_which_reading_it_took(visit, app):
    page = visit(app, "data")
    do.box(page, "Concept").fill("legal")
    expect(page.get_by_role("option", name="Legalese (style)")).to_be_visible()
    do.box(page, "Concept").fill("legal jargon")
    do.box(page, "Concept").press("Enter")
    sidebar = page.get_by_test_id("stSidebar")
    expect(sidebar).to_contain_text("“legal jargon” is taken as the library's style “Legalese”.")
    page.wait_for_url(re.compile("concept=word"))
    page.reload()
    expect(page.get_by_role("heading", name="Chosen now: Legalese")).to_be_visible()
    sidebar.get_by_role("button", name="Use it as a subject").dblclick()
    expect(sidebar).to_contain_text("Taken as a subject.")
    expect(sidebar.get_by_role("button", name="Use the library's style")).to_be_visible()


def test_compare_offers_a_next_step_when_no_probe_carries_over(visit, app):
    page = visit(app, "compare?concept=truth&others=sense&v=2")
    expect(page.get_by_test_id("verdict")).to_contain_text(re.compile("No probe (clearly )?carries over"))
    do.press(page, "Add a file")
    page.wait_for_url(re.compile("/data"))


def test_the_sidebar_takes_a_word_and_a_weak_verdict_offers_a_next_step(visit, app):
    page = visit(app, "probe?concept=truth&v=2")
    do.press(page, "Read the last token")
    page.wait_for_url(re.compile("pooling=last"))
    do.finished(page)
    do.choose(page, "Concept", "pirates at sea")
    expect(page.get_by_text("pirates at sea (typed) in tiny-llama")).to_be_visible()
    do.finished(page)
    do.box(page, "Concept").fill("formality")
    do.box(page, "Concept").press("Enter")
    page.wait_for_url(re.compile("concept=formality"))
