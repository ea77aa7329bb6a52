"""What a visitor does."""

import io
from contextlib import suppress

from axe_playwright_python.sync_playwright import Axe
from openpyxl import load_workbook
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

OURS = "[class*=lab-], .stVegaLiteChart"
EXAMINING = ("Chat", "Read", "Erase", "Compare")


def go_to(page, title):
    if title in EXAMINING:
        page.get_by_role("button", name="Examine").click()
    page.get_by_role("menuitem" if title in EXAMINING else "link", name=title, exact=True).click()
    page.wait_for_url(f"**/{title.lower()}?*")
    settle(page)


def settle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def more(page):
    """Open the page's More, unless it is open."""
    page.wait_for_url("**model=*")  # A new page has drawn its own More by the time that it writes its address.
    button = page.locator(".st-key-more button")
    if button.get_attribute("aria-pressed") != "true":
        button.click()
    page.wait_for_url("**more=1*")


def box(page, label):
    return page.get_by_role("combobox", name=label, exact=True)


def choose(page, label, option):
    """Scrolling closes an open list, and a page can still be scrolling or growing. Then it is opened again."""
    wanted = page.get_by_role("option", name=option).first
    for _ in range(3):
        box(page, label).hover()
        page.wait_for_timeout(100)
        box(page, label).click()
        box(page, label).fill(option)
        with suppress(PlaywrightTimeoutError):
            wanted.wait_for(timeout=3000)
            break
        box(page, label).blur()
    wanted.click()


def enter(page, label, text):
    field = page.get_by_role("textbox", name=label)
    field.fill(text)
    field.press("Enter")


def say(page, message):
    """Send a message on the Chat page, and wait for its answer."""
    enter(page, "Your message", message)
    expect(page.get_by_test_id("message").last).to_have_text(message)
    answered(page)


def answered(page):
    expect(page.locator(".lab-chat:not(.lab-busy)")).to_be_visible()


def upload(page, name, content):
    content = content.encode() if isinstance(content, str) else content
    drop(page, {name: content})


def file_box(page):
    """While the page runs, Streamlit keeps the box of the last upload too, unseen."""
    return page.locator("[data-testid=stElementContainer]:not([data-retained]) input[type=file]")


def drop(page, files):
    given = [{"name": name, "mimeType": "application/octet-stream", "buffer": each} for name, each in files.items()]
    file_box(page).set_input_files(given)


def work_is_kept(page):
    """Until the tab has its secret, which comes with the end of the page, a reload would begin a new visit."""
    page.wait_for_function("JSON.parse(sessionStorage.getItem('lab-secret'))")


def picture(page, title, view):
    expert_view(page, title)
    canvas = page.get_by_test_id("projection")
    expect(canvas).to_have_attribute("data-view", view)
    return canvas


def brush_everything(page):
    area = page.get_by_test_id("projection").bounding_box()
    page.mouse.move(area["x"] + 5, area["y"] + 5)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] - 3, area["y"] + area["height"] - 3, steps=3)
    page.mouse.up()
    return page.locator(".st-key-found")


def slider(page):
    return page.get_by_role("slider", name="Steering strength")


def hold_slider_at(page, share):
    """Move the held mouse to this share of the track."""
    track = slider(page).bounding_box()
    page.mouse.move(track["x"] + 14 + share * (track["width"] - 28), track["y"] + track["height"] / 2, steps=4)


def written(page):
    """Wait until the slider's texts are complete."""
    expect(page.locator(".lab-stage:not(.lab-writing) [data-testid=next-tokens] li")).to_have_count(8)
    return page.get_by_test_id("steered-text")


def pick(page, title):
    page.get_by_role("radio", name=title, exact=True).click()


def expert_view(page, title):
    more(page)
    pick(page, title)


def finished(page):
    """Wait until nothing is being computed, and check that nothing went wrong."""
    expect(page.locator(".st-key-share")).to_be_visible()
    settle(page)
    # A progress bar is itself a skeleton at first.
    expect(page.get_by_test_id("progress").or_(page.get_by_test_id("stSkeleton"))).to_have_count(0)
    settle(page)
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)  # It stands in while an element's code loads.
    expect(page.get_by_test_id("problem")).to_have_count(0)


def figure(page, name):
    return page.locator(f".st-key-figure-{name}")


def share(page, entry=None):
    """Open the Share menu, and press this entry. It stays open until Esc, or a click elsewhere."""
    button = page.locator(".st-key-share").get_by_test_id("stPopoverButton")
    if button.get_attribute("aria-expanded") != "true":
        button.click()
    if entry:
        press(page.get_by_role("dialog", name="Share"), entry)


def close_share(page):
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog", name="Share")).to_be_hidden()


def shared_file(page, name):
    """One of the stage's files, which are in the Share menu."""
    share(page)
    content = download(page, name)
    close_share(page)
    return content


def download(page, name, within=None):
    """`within` is a chart, or the icon in its corner, whose menu holds the file."""
    if within:
        within.get_by_test_id("stPopoverButton").first.click()
    with page.expect_download() as started:
        page.get_by_role("button", name=name).first.click()
    if within:
        page.keyboard.press("Escape")
        expect(page.get_by_test_id("stPopoverBody")).to_be_hidden()
    return started.value.path().read_bytes()


def open_examples(page):
    page.locator(".st-key-all-examples summary").click()


def download_examples(page):
    """The rows of the Data page's Excel file."""
    open_examples(page)
    return download_table(page, "These examples")


def download_table(page, name, within=None):
    """The rows of the Excel file."""
    return list(load_workbook(io.BytesIO(download(page, name, within))).active.values)


def copy_link(page):
    """All tabs share one clipboard, which can hold an earlier test's link for a moment longer."""
    share(page, "Copy link")
    page.wait_for_timeout(300)
    close_share(page)
    link = page.evaluate("navigator.clipboard.readText()")
    assert link.partition("?")[0] == page.url.partition("?")[0]
    return link


def serious(page, context=None):
    """axe-core's serious findings."""
    violations = Axe().run(page, context).response["violations"]
    found = (one for one in violations if one["impact"] in ("serious", "critical"))
    return [(one["id"], node["html"][:200]) for one in found for node in one["nodes"]]
