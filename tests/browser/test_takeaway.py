from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.browser import actions as do

pytestmark = pytest.mark.browser

AWKWARD = "</script><img src=x onerror=alert(1)> $5 😃"


@pytest.mark.parametrize(
    ("path", "last"),
    [
        ("", ".lab-written mark"),
        ("data", ".lab-table"),
        ("probe?more=1", ".st-key-figure-guesses svg.marks"),
        ("project", "canvas[data-layer]"),
        ("steer?steer_method=means&colour=1&ask=1", "[data-testid=asking]"),
        ("read?more=1", ".st-key-figure-readings svg.marks"),
        ("erase?layer=1&more=1", ".st-key-figure-later-layers svg.marks"),
        ("compare?more=1", ".st-key-figure-overlap svg.marks"),
    ],
)
def test_each_page_is_accessible_fits_a_phone_and_offers_every_chart(visit, app, path, last):
    page = visit(app, path)
    expect(page.locator(last).first).to_be_visible()
    do.settle(page)
    assert not do.serious(page, do.OURS)
    charts = page.locator(".stVegaLiteChart:visible, [data-testid=projection], .lab-tokens:visible").count()
    if path and charts:
        expect(page.locator("[class*=st-key-downloads-] button:visible")).to_have_count(charts)
        last_icon = page.locator("[class*=st-key-downloads-]:visible").last
        expect(last_icon.get_by_role("button", name="Download: ")).to_be_visible()
        assert do.download(page, "PNG", last_icon).startswith(b"\x89PNG")
        assert len(ElementTree.fromstring(do.download(page, "SVG", last_icon)).findall(".//{*}path")) > 8
        assert len(do.download_table(page, "Numbers (Excel)", last_icon)) > 4

    page.set_viewport_size({"width": 375, "height": 800})
    page.emulate_media(color_scheme="dark")
    expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(18, 20, 28)")
    page.wait_for_function(
        "main => main.scrollWidth <= main.clientWidth", arg=page.get_by_test_id("stMain").element_handle()
    )
    assert not do.serious(page, do.OURS)


def test_share_is_in_view_stays_open_while_its_entry_computes_and_closes_with_escape(visit, app):
    page = visit(app, "probe?concept=weather&tokens=4", viewport={"width": 1366, "height": 768})
    expect(page.get_by_role("button", name="Share")).to_be_in_viewport(ratio=1)
    do.share(page, "Make a report")
    expect(page.get_by_role("button", name="Download the report")).to_be_in_viewport(ratio=1)
    assert not do.serious(page, "[data-testid=stPopoverBody]")
    do.close_share(page)
    expect(page.get_by_role("button", name="Share")).to_be_focused()


@pytest.mark.thorough
def test_a_copied_link_restores_the_view_in_a_new_browser(visit, app):
    query = {"concept": "tense", "layer": 1, "prompt": AWKWARD, "seed": 7, "tokens": 6}
    page = visit(app, f"steer?steer_method=means&strength=0&{urlencode(query)}", permissions=["clipboard-read"])
    do.finished(page)
    for _ in range(4):
        do.slider(page).press("ArrowRight")
    link = do.copy_link(page)

    other = visit(app, link.removeprefix(f"{app.address}/"), color_scheme="dark")
    assert do.written(other).inner_text() == do.written(page).inner_text()
    assert do.slider(other).input_value() == do.slider(page).input_value() != "0"
    expect(other.locator(".lab-stage")).to_contain_text(AWKWARD)
    expect(other.get_by_text("Tense in tiny-llama")).to_be_visible()
    expect(do.box(other, "Layer")).to_have_value("1")
    expect(other.get_by_role("spinbutton", name="Seed", include_hidden=True)).to_have_value("7")


def test_the_report_works_offline_slider_and_all(visit, app, browser, tmp_path):
    page = visit(app, f"read?{urlencode({'prompt': AWKWARD, 'text': AWKWARD, 'tokens': 8})}&more=1")
    expect(do.figure(page, "readings")).to_be_visible()
    do.go_to(page, "Steer")
    do.written(page)
    do.slider(page).press("End")
    strongest = do.written(page).inner_text()
    do.slider(page).press("Home")
    do.share(page, "Make a report")
    (tmp_path / "report.html").write_bytes(do.download(page, "Download the report"))
    assert b"tiny-llama" in (content := (tmp_path / "report.html").read_bytes()) and b"pytest-" not in content

    with browser.new_context(offline=True) as offline:
        report = offline.new_page()
        faults = []
        for event in ("pageerror", "dialog", "requestfailed", "console"):
            report.on(event, lambda fault: faults.append(fault))
        report.goto((tmp_path / "report.html").as_uri())
        expect(report.get_by_test_id("verdict")).to_have_count(4)
        expect(report.get_by_role("heading", name="Read: a text")).to_be_visible()
        expect(report.locator("dl")).to_contain_text("torch 2.")
        expect(report.locator(".lab-stage")).to_contain_text(AWKWARD)
        charts = report.locator("figure img").evaluate_all("all => all.map((image) => image.naturalWidth)")
        assert len(charts) >= 5 and all(charts)
        expect(report.get_by_test_id("steered-point")).to_be_visible()
        do.slider(report).scroll_into_view_if_needed()
        do.hold_slider_at(report, 0.5)
        report.mouse.down()
        do.hold_slider_at(report, 1)
        assert report.get_by_test_id("steered-text").inner_text() == strongest
        report.mouse.up()
        report.get_by_label("Use a random direction").check()
        assert report.get_by_test_id("steered-text").inner_text() != strongest
        assert not faults
        assert not do.serious(report)
