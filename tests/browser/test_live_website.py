"""The model in a visitor's browser, from a subfolder of a plain file server, with the app off."""

import json
import shutil
from urllib.parse import unquote

import numpy as np
import pytest
from playwright.sync_api import expect

from lrh_core import api
from lrh_core.cli import main
from lrh_core.data.concepts import load_concept
from lrh_core.export.site import contents, output
from lrh_core.runtime.steps import finish
from tests import website
from tests.browser import actions as do
from tests.browser.conftest import PATIENCE_MS

pytestmark = pytest.mark.browser

PROMPT = "Zebra <b>crossing</b> is"
SENTIMENT = load_concept("sentiment")
LISTS = [
    [text for text, own in zip(SENTIMENT.texts, SENTIMENT.labels, strict=True) if own == end][::8]
    for end in SENTIMENT.classes
]


@pytest.fixture(scope="module")
def build(tmp_path_factory, tiny, app_home, tiny_hub):
    def built(**options):
        folder = tmp_path_factory.mktemp("www") / "my class"
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("LRH_HOME", str(app_home))
            patch.setattr("lrh_core.export.site.contents.CONCEPTS", ("sentiment",))
            patch.setattr("lrh_core.tools.steer.showcase.CHIPS", ("sentiment",))
            finish(output.into_folder(contents.Request(lessons=False, model=tiny("wordy"), **options), folder))
        return folder

    return built


@pytest.fixture(scope="module")
def folder(build):
    return build()


@pytest.fixture
def host(folder):
    with website.hosted(folder) as host:
        yield host


@pytest.fixture
def page(browser):
    faults = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error))
        yield context.new_page()
    assert not faults


def pieces(host):
    return [path for path in host.asked if ".bin" in path]


def steered(page):
    return page.locator(".lab-live [data-testid=steered-text]")


def probe_lists(page, lists):
    page.get_by_text("Your own sentence or examples").click()
    for label, lines in zip(("First list", "Second list"), lists, strict=True):
        page.get_by_label(label, exact=True).fill("\n".join(lines))
    page.get_by_role("button", name="Probe these examples").dblclick()


def test_a_visitor_steers_their_own_prompt_which_no_request_carries_and_downloads_the_model_once(host, page):
    asked = []
    page.context.on("request", lambda request: asked.append(request.url))
    page.goto(f"{host.address}/index.html")
    do.enter(page, "Your own prompt", PROMPT)
    expect(page.locator("[data-part=offer]")).to_contain_text("MB")
    assert not pieces(host)
    page.get_by_role("button", name="Load the model").dblclick()
    website.finished(page)
    assert page.evaluate("crossOriginIsolated")
    expect(page.locator(".lab-prompt").first).to_have_text(PROMPT)
    do.slider(page).press("Home")
    lowest = steered(page).text_content()
    do.slider(page).press("End")
    expect(steered(page)).not_to_have_text(lowest)
    highest = steered(page).text_content()
    page.get_by_label("Use a random direction").check()
    expect(steered(page)).not_to_have_text(highest)
    random = steered(page).text_content()
    assert not do.serious(page)

    downloaded = pieces(host)
    assert len(downloaded) == len(set(downloaded)) > 0
    second = page.context.new_page()
    second.goto(page.url)
    website.finished(second)
    expect(steered(second)).to_have_text(random)
    assert pieces(host) == downloaded
    assert all(address.startswith((host.address, "blob:", "data:")) for address in asked)
    assert not [request for request in host.asked if "Zebra" in unquote(request)]

    do.press(second, "Remove the model from this browser")
    expect(second.get_by_role("button", name="Remove the model")).to_be_hidden()
    assert not second.evaluate("(name) => caches.match(name).then(Boolean)", downloaded[0].split()[0])
    second.get_by_role("button", name="Pictures").click()
    expect(second.locator(".lab-stage img").first).to_be_visible()


def test_two_lists_get_the_main_job_a_link_and_a_direction_that_python_opens(host, page, tmp_path, tiny, capsys):
    page.goto(f"{host.address}/index.html")
    probe_lists(page, LISTS)
    website.load_if_offered(page)
    website.finished(page)
    expect(page.locator("[data-part=scores]")).to_contain_text("Shuffled labels")
    expect(page.get_by_test_id("remarks")).to_contain_text("not tested here")
    scores = json.loads(page.locator("[data-part=scores]").get_attribute("data-scores"))
    with page.expect_download() as started:
        do.press(page, "Download the direction")
    started.value.save_as(tmp_path / "direction.safetensors")
    command = ["steer", "sentiment", "--direction", str(tmp_path / "direction.safetensors"), "--prompt", "So"]
    assert main([*command, "--model", tiny("wordy"), "--json"]) == 0
    assert len({run["text"] for run in json.loads(capsys.readouterr().out)["runs"]}) > 1

    page.get_by_role("button", name="Copy link").click()
    other = page.context.new_page()
    other.goto(page.evaluate("navigator.clipboard.readText()"))
    website.finished(other)
    assert json.loads(other.locator("[data-part=scores]").get_attribute("data-scores")) == scores
    other.get_by_text("Your own sentence or examples").click()
    do.enter(other, "Your own sentence", "A <i>fine</i> day 🙂")
    expect(other.get_by_test_id("tokens")).to_have_text("A <i>fine</i> day 🙂")


def test_the_layer_curve_is_pythons_on_the_same_folds(host, page, tiny):
    probed = api.probe(SENTIMENT, method="means", model=tiny("wordy"))
    page.goto(f"{host.address}/index.html")
    website.load_modules(page)
    curve = website.layer_curve(page, SENTIMENT, probed.folds)
    np.testing.assert_allclose(curve, [layer.score for layer in probed.layers], atol=0.02)


def test_a_damaged_piece_is_refused_and_the_download_goes_on_from_there(folder, page):
    def third_piece_once(path):
        return b"damaged" if ".bin" in path and len(pieces(host)) == 3 else None

    with website.hosted(folder, tamper=third_piece_once) as host:
        page.goto(f"{host.address}/index.html")
        website.ask(page, "Your own prompt", PROMPT)
        expect(page.get_by_test_id("problem")).to_contain_text("damaged")
        expect(page.get_by_test_id("steered-text")).not_to_be_empty()
        do.press(page, "Go")
        expect(page.locator("[data-part=offer]")).to_contain_text("MB more")
        do.press(page, "Load the model")
        website.finished(page)
        assert len(pieces(host)) == len(set(pieces(host))) + 1


def test_too_few_examples_are_refused_before_any_download(host, page):
    page.goto(f"{host.address}/index.html")
    probe_lists(page, [LISTS[0], ["The same.", "the same"] * 10])
    expect(page.get_by_test_id("problem")).to_contain_text("“second list” has 1 clearly different example.")
    assert not pieces(host)


@pytest.mark.parametrize("reason", ["opened from a disk", "too little memory"])
def test_where_the_model_cannot_run_the_page_says_why_and_the_recordings_work(folder, host, page, reason):
    page.add_init_script("Object.defineProperty(navigator, 'deviceMemory', { value: 2 })")
    page.goto(f"{folder.as_uri() if 'disk' in reason else host.address}/index.html")
    do.enter(page, "Your own prompt", PROMPT)
    expect(page.get_by_test_id("problem")).to_contain_text(reason)
    do.slider(page).press("Home")
    lowest = page.get_by_test_id("steered-text").text_content()
    do.slider(page).press("End")
    expect(page.get_by_test_id("steered-text")).not_to_have_text(lowest)
    page.get_by_role("button", name="Pictures").click()
    expect(page.locator(".lab-stage img").first).to_be_visible()


@pytest.mark.thorough
def test_the_model_can_be_on_another_host_and_runs_on_one_thread_with_no_service_worker(build, browser, tmp_path):
    (tmp_path / "model").mkdir()
    with website.hosted(tmp_path / "model", headers=[("Access-Control-Allow-Origin", "*")]) as other:
        folder = build(model_url=other.address)
        for piece in folder.glob("*.bin"):
            shutil.move(piece, tmp_path / "model")
        with website.hosted(folder) as host, browser.new_context(service_workers="block") as context:
            page = context.new_page()
            page.goto(f"{host.address}/index.html")
            website.ask(page, "Your own prompt", PROMPT)
            website.finished(page)
            assert not page.evaluate("crossOriginIsolated")
            assert pieces(other) and not pieces(host)
