"""The stage on Home, with no model on disk and no network."""

import pytest
from playwright.sync_api import expect

from tests.browser import actions as do
from tests.server import running

pytestmark = pytest.mark.browser

LAPTOP = {"width": 1366, "height": 768}
# A listener on the document hears an input after the stage's own, and before the browser can draw or do anything else.
WATCH = """() => {
    const seen = () => {
        const { x, y } = document.querySelector("[data-testid=steered-point]").getBoundingClientRect();
        return [x, y, document.querySelector("[data-testid=steered-text]").textContent];
    };
    window.moves = [];
    document.addEventListener("input", (event) => moves.push([event.target.valueAsNumber, ...seen()]));
}"""


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    home = tmp_path_factory.mktemp("bare")
    with running(home, environment={"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(home), "HF_HOME": str(home)}) as server:
        yield server


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_home_shows_one_picture_in_which_point_slider_and_text_move_together(visit, bare):
    page = visit(bare, "?tour=1", viewport=LAPTOP)
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    page.reload()
    text = do.written(page)
    point = page.get_by_test_id("steered-point")
    for name in ("guide", "cloud", "arrow", "layers", "steered-point", "steered-text", "unsteered-text"):
        expect(page.get_by_test_id(name)).to_be_in_viewport(ratio=0.99)
    expect(do.slider(page)).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_test_id("stage-caption")).to_contain_text("along the very arrow")
    assert page.get_by_test_id("cloud").locator("i").count() >= 100
    page.wait_for_url("**model=*")
    do.settle(page)

    page.evaluate(WATCH)
    do.hold_slider_at(page, 0)
    before = len(sent)
    page.mouse.down()
    for tenth in range(1, 11):
        do.hold_slider_at(page, tenth / 10)
    strengths, places, heights, texts = zip(*page.evaluate("moves"), strict=True)
    assert before and len(sent) == before
    assert len(set(places)) == len(strengths) == 21 and list(places) == sorted(places)
    assert texts[10] == page.get_by_test_id("unsteered-text").text_content() and len(set(texts)) > 10
    assert (places[-1], texts[-1]) == (pytest.approx(point.bounding_box()["x"]), text.text_content())
    page.mouse.up()
    page.wait_for_url("**strength=*")
    do.settle(page)

    x, y = middle(point)
    page.mouse.move(x, y)
    before = len(sent)
    page.mouse.down()
    page.mouse.move(x + places[4] - places[-1], y + heights[4] - heights[-1], steps=5)
    assert (float(do.slider(page).input_value()), text.text_content()) == (strengths[4], texts[4])
    assert len(sent) == before
    page.mouse.up()
    point.press("ArrowRight")
    assert float(do.slider(page).input_value()) == strengths[5]

    page.emulate_media(reduced_motion="reduce")  # Or the point would be measured while it glides.
    page.get_by_role("switch").check()
    do.slider(page).press("Home")
    low = middle(point)
    do.slider(page).press("End")
    high = middle(point)
    assert abs(high[1] - low[1]) > 4 * abs(high[0] - low[0])
    assert not do.serious(page, ".lab-stage")

    page.get_by_role("button", name="Close the guide").click()
    page.get_by_text("Pirate talk").first.click()
    expect(page.locator(".lab-ends")).to_contain_text("Pirate talk →")
    page.reload()
    expect(page.get_by_role("button", name="Show the guide")).to_be_visible()
    box = page.get_by_placeholder("Or type your own")
    box.fill("?!")
    box.press("Enter")
    expect(page.get_by_test_id("problem")).to_contain_text("needs words")


def test_a_finger_works_the_stage_on_a_dark_phone(visit, bare):
    options = {"has_touch": True, "color_scheme": "dark", "reduced_motion": "reduce"}
    page = visit(bare, viewport={"width": 360, "height": 740}, **options)
    pushed = do.written(page).inner_text()
    page.get_by_test_id("stage-plot").evaluate("plot => plot.scrollIntoView({block: 'center'})")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    page.touchscreen.tap(*middle(page.locator(".lab-ringed")))
    expect(page.get_by_test_id("stage-note")).not_to_be_empty()
    expect(page.get_by_test_id("guide")).to_contain_text("That is a real sentence")

    x, y = middle(page.get_by_test_id("steered-point"))
    touch = page.context.new_cdp_session(page)
    for kind, fingers in [("touchStart", [x]), ("touchMove", [x - 40]), ("touchMove", [30]), ("touchEnd", [])]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": at, "y": y} for at in fingers]})
    page.wait_for_url("**strength=-*")
    assert do.written(page).inner_text() != pushed

    cloud = page.get_by_test_id("cloud").inner_html()
    page.get_by_role("slider", name="Layer in the picture").tap(position={"x": 2, "y": 10})
    expect(page.get_by_test_id("stage-caption")).to_contain_text("the point does not move")
    assert page.get_by_test_id("cloud").inner_html() != cloud
    assert not do.serious(page, ".lab-stage")
