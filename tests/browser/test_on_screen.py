"""What is on screen is what goes on, and work survives a reload."""

import re
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from lrh_core.data.concepts import load_concept
from lrh_core.export.tables import to_csv
from tests.browser import actions as do

pytestmark = pytest.mark.browser

SENTIMENT = load_concept("sentiment")
ROWS = list(zip(SENTIMENT.texts, SENTIMENT.labels, strict=True))


def upload(page, name, rows, shown=None):
    do.upload(page, f"{name}.csv", to_csv(("text", "label"), rows))
    expect(page.get_by_role("heading", name=f"Chosen now: {shown or name}", exact=True)).to_be_visible()


def test_a_link_and_a_report_take_what_was_just_done(visit, app):
    page = visit(app, "steer?steer_method=means&strength=0&prompt=Hello&tokens=6", permissions=["clipboard-read"])
    do.finished(page)
    do.share(page, "Make a report")
    expect(page.get_by_role("button", name="Download the report")).to_be_visible()
    do.slider(page).press("Home")
    strength = do.slider(page).input_value()
    report = do.download(page, "Download the report").decode()
    assert float(re.search(r'"strength":([-\d.]+)', report)[1]) == float(strength) < 0

    page.get_by_role("textbox", name="The start of a text").fill("Brand new")
    assert parse_qs(urlsplit(do.copy_link(page)).query)["prompt"] == ["Brand new"]


def test_the_layer_in_the_picture_goes_into_the_link_and_is_left_behind_with_its_concept(visit, app):
    page = visit(app, "steer?steer_method=means&strength=0&tokens=6", permissions=["clipboard-read"])
    do.finished(page)
    layer = page.get_by_role("slider", name="Layer in the picture")
    expect(layer).not_to_have_value("0")
    layer.press("Home")
    assert parse_qs(urlsplit(do.copy_link(page)).query)["stage_layer"] == ["0"]
    page.reload()
    expect(layer).to_have_value("0")
    do.choose(page, "Concept", "Tense")
    expect(layer).not_to_have_value("0")
    assert "stage_layer" not in page.url


@pytest.mark.thorough
def test_a_click_straight_after_moving_the_slider_counts(visit, app):
    page = visit(app, "steer?steer_method=means&strength=0&tokens=6")
    do.finished(page)
    for key, panels in (("End", 1), ("Home", 0)) * 2:
        do.slider(page).press(key)
        do.share(page, "Show the code")
        expect(page.get_by_test_id("stCode")).to_have_count(panels)
        do.settle(page)
    do.close_share(page)
    do.slider(page).press("End")
    page.get_by_text("Use a random direction instead").click()
    page.wait_for_url(re.compile("random=1"))


def test_uploads_survive_a_reload_in_their_own_tab_only_and_keep_apart(visit, app):
    page = visit(app, "data")
    upload(page, "mine", ROWS[:40])
    upload(page, "mine", ROWS[:20], "mine (2)")
    page.wait_for_url(re.compile("mine.%282%29"))
    page.reload()
    expect(page.get_by_text("20 examples: negative (10)")).to_be_visible()
    expect(do.box(page, "The files of")).to_have_value("mine (2)")
    do.choose(page, "Concept", "mine (yours)")
    expect(page.get_by_text("40 examples: negative (20)")).to_be_visible()
    expect(do.box(page, "The files of")).to_have_value("mine")

    other = visit(app, "data?concept=own:mine")
    expect(other.get_by_text("Add “mine” again")).to_be_visible()
    do.go_to(other, "Course")
    expect(other.get_by_text("Add “mine” again")).to_have_count(0)


def type_into_cell(page, words):
    """The first text of the table, which is left open."""
    do.settle(page)
    page.locator(".st-key-editor .dvn-scroller").dblclick(position={"x": 150, "y": 52})
    page.locator(".gdg-input").fill(words)


def test_lists_and_cells_go_on_without_enter_and_an_edit_keeps_the_corrections(visit, app):
    page = visit(app, "data")
    do.pick(page, "Paste two lists")
    for order, texts in (("first", SENTIMENT.texts[:24:2]), ("second", SENTIMENT.texts[1:24:2])):
        page.get_by_role("textbox", name=f"The {order} list, one").fill("\n".join(texts))
    page.get_by_role("button", name="Use these lists").dblclick()
    expect(page.get_by_text("24 examples: first (12), second (12).")).to_be_visible()
    do.work_is_kept(page)
    page.reload()
    expect(page.get_by_role("textbox", name="The second list, one")).to_have_value(re.compile(SENTIMENT.texts[1]))

    do.pick(page, "Type a table")
    expect(page.locator(".st-key-editor")).to_contain_text(SENTIMENT.texts[0])
    type_into_cell(page, "Left for the button")
    do.press(page, "Probe this concept")
    expect(page.get_by_text("My table (yours) in")).to_be_visible()
    do.expert_view(page, "Labels to check")
    page.get_by_role("button", name="Use guess").first.dblclick()
    expect(page.get_by_text("1 corrected, 0 accepted")).to_be_visible()

    do.go_to(page, "Data")
    expect(page.locator(".st-key-editor")).to_contain_text("Left for the button")
    type_into_cell(page, "Left for the menu")
    do.go_to(page, "Probe")
    expect(page.get_by_text("1 corrected, 0 accepted")).to_be_visible()
    do.go_to(page, "Data")
    expect(page.get_by_role("region", name="Some examples")).to_contain_text("Left for the menu")


@pytest.mark.thorough
def test_no_estimate_is_many_times_the_whole_wait(visit, app):
    page = visit(app, "data")
    upload(page, "long", [(f"{at} {ROWS[at % 40][0] * 8}", ROWS[at % 40][1]) for at in range(4000)])
    page.get_by_text("All 4,000", exact=True).click()
    expect(page.get_by_text("4,000 examples: negative")).to_be_visible()
    began = time.monotonic()
    do.press(page, "Probe this concept")
    estimates = []
    while not page.get_by_test_id("verdict").count():
        expect(page.get_by_test_id("problem")).to_have_count(0)
        said = " ".join(page.get_by_test_id("progress").all_inner_texts())
        estimates += [int(n) * (60 if unit == "min" else 1) for n, unit in re.findall(r"about (\d+) (s|min)", said)]
        page.wait_for_timeout(200)
    assert 0 < max(estimates) < 4 * (time.monotonic() - began)


@pytest.mark.thorough
def test_an_export_is_named_and_its_import_survives_a_reload_and_can_be_saved(visit, app):
    page = visit(app, "steer?steer_method=means&strength=0&concept=tense&layers=[2,3]&tokens=6")
    page.get_by_text("Save or export this direction").click()
    with page.expect_download() as started:
        do.press(page, "GGUF")
    assert started.value.suggested_filename == "tense-present-tiny-llama.gguf"
    page.get_by_text("Import a direction").click()
    do.upload(page, "theirs.gguf", started.value.path().read_bytes())
    page.wait_for_url(re.compile("direction=theirs"))
    do.work_is_kept(page)
    page.reload()
    expect(do.box(page, "Concept")).to_have_value("theirs.gguf (imported)")
    do.finished(page)
    page.get_by_text("Save or export this direction").click()
    do.enter(page, "Name", "Kept")
    expect(do.box(page, "Concept")).to_have_value("Kept (direction)")
    do.press(page, "Delete it")
    do.press(page, "Yes, delete")
    expect(page.get_by_text("was made from")).to_have_count(0)
