"""Film the README's animation in Chromium: typing a word, and dragging the slider. The wait between is left out."""

import io
import tempfile

from PIL import Image
from playwright.sync_api import expect

from tests.browser import actions as do
from tests.server import ROOT, chromium, running

_WORD = "pirates"
_SCREEN = {"x": 300, "y": 60, "width": 900, "height": 560}


def run(name: str) -> None:
    expect.set_options(timeout=300_000)
    frames = []
    durations = []
    with chromium() as browser, tempfile.TemporaryDirectory() as home, running(home, "--model", name) as server:
        page = browser.new_page(viewport={"width": 1200, "height": 768})

        def film(milliseconds: int) -> None:
            frames.append(Image.open(io.BytesIO(page.screenshot(clip=_SCREEN))).convert("RGB"))
            durations.append(milliseconds)

        page.goto(server.address)
        do.written(page)
        box = page.get_by_placeholder("Or type your own")
        box.click()
        film(900)
        for letter in _WORD:
            box.press(letter)
            film(130)
        film(500)
        box.press("Enter")
        expect(page.locator(".lab-ends")).to_contain_text(_WORD)
        expect(page.get_by_test_id("verdict")).to_be_visible()
        do.hold_slider_at(page, 0.5)
        page.mouse.down()
        for step in range(5):
            do.hold_slider_at(page, 0.5 + step / 20)
            film(3500 if step == 4 else 1100)
        page.mouse.up()
    frames[0].save(ROOT / "docs" / "steer.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0)
