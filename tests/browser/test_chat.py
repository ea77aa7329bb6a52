import re

import pytest
from playwright.sync_api import expect

from tests.browser import actions as do

pytestmark = pytest.mark.browser
AWKWARD = "<img src=x onerror=alert(1)> **so** $x$ :red[a]"
FRENCH, ENGLISH = "Le chat dort dans la maison et il est très content.", "The cat sleeps in the house, and is happy."


def gauges_ready(page, count):
    expect(page.get_by_test_id("gauge").locator("details")).to_have_count(count)


def test_three_turns_a_rule_a_push_a_reload_and_a_report(visit, app, tmp_path):
    page = visit(app, 'chat?gauges=["language","tense"]')
    gauges_ready(page, 2)
    do.say(page, AWKWARD)
    do.press(page, "Set a rule")
    expect(page.get_by_label("When a message reads as").locator(":checked")).to_have_text("French")
    do.say(page, FRENCH)
    do.say(page, ENGLISH)
    notes = page.locator(".lab-reply .lab-under > span")
    expect(notes).to_have_text(["Not steered.", re.compile("The rule fired. Pushed"), re.compile("did not fire. Not")])

    original = page.get_by_test_id("answer").last.text_content()
    page.get_by_role("slider").first.press("End")
    expect(page.get_by_test_id("other-answer")).to_have_text(original)
    expect(notes.last).to_contain_text("Pushed towards “French”")
    do.answered(page)
    assert page.get_by_test_id("answer").last.text_content() != original

    said = page.get_by_test_id("thread").text_content()
    readings = page.get_by_test_id("gauge").first.get_by_role("img").get_attribute("aria-label")
    do.work_is_kept(page)
    page.reload()
    expect(page.get_by_test_id("thread")).to_have_text(said)
    expect(page.get_by_test_id("gauge").first.get_by_role("img")).to_have_attribute("aria-label", readings)
    expect(page.get_by_role("slider").first).to_have_value("3")
    assert not do.serious(page, do.OURS)

    do.share(page, "Make a report")
    (tmp_path / "chat.html").write_bytes(do.download(page, "Download the report"))
    report = page.context.new_page()
    report.goto((tmp_path / "chat.html").as_uri())
    expect(report.get_by_test_id("message")).to_have_text([AWKWARD, FRENCH, ENGLISH])
    report.locator(".lab-gauge-title").first.click()
    expect(report.get_by_test_id("message").first.locator(".lab-token").first).to_be_visible()
    report.close()


def test_a_double_click_sends_once_and_edit_retry_and_a_new_chat_can_be_undone(visit, app):
    page = visit(app, "chat?gauges=[]", viewport={"width": 360, "height": 740})
    page.get_by_role("textbox", name="Your message").fill("Hello")
    page.get_by_role("button", name="Send").dblclick()
    expect(page.get_by_text("Not steered.", exact=True)).to_have_count(1)
    do.answered(page)
    do.press(page, "Retry")
    expect(page.get_by_test_id("other-answer")).to_be_visible()
    do.answered(page)
    do.press(page, "Edit")
    do.enter(page, "Edit your message", "Goodbye")
    expect(page.get_by_test_id("message")).to_have_text(["Goodbye"])
    do.answered(page)
    page.get_by_role("button", name="New chat").dblclick()
    expect(page.get_by_test_id("message")).to_have_count(0)
    do.press(page, "Bring back")
    expect(page.get_by_test_id("message")).to_have_text(["Goodbye"])
    assert page.evaluate("document.querySelector('[data-testid=stMain]').scrollWidth") <= 360


@pytest.mark.parametrize(
    ("link", "messages"),
    [
        ('steer?chat=1&history=["Hi","Oui"]&prompt=So&strength=0.5&concept=tense', ["Hi", "So"]),
        ("read?reading=dialogue&dialogue=Ann:+Hi%0ABen:+Oui&concept=tense", ["Hi"]),
    ],
)
def test_links_to_steers_chat_and_reads_conversation_lead_here(visit, app, link, messages):
    page = visit(app, link)
    expect(page.get_by_test_id("message")).to_have_text(messages)
    expect(page.get_by_test_id("answer").first).to_have_text("Oui")
    page.wait_for_url("**/chat?*")
    expect(page.get_by_test_id("gauge").last).to_contain_text("ense")
