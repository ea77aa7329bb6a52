"""Chat, with the real default model."""

import pytest
from playwright.sync_api import expect

import lrh_core as lab
from lrh_core.data.concepts import CONCEPTS, SPEAKER_CONCEPTS, load_concept
from lrh_core.tools.chat import shipped
from lrh_core.tools.shipped import stand_in
from tests.browser import actions as do
from tests.server import chromium, running

pytestmark = pytest.mark.real


@pytest.mark.parametrize("name", [*CONCEPTS, *SPEAKER_CONCEPTS])
def test_each_built_in_concepts_gauge_direction_and_fluent_range_come_with_the_app(name):
    assert all(call.stored() is not None for call in shipped.calls(stand_in(), load_concept(name)).values())


def test_the_shipped_gauge_equals_read_and_an_upset_message_fires_the_rule():
    messages = ["What is a good name for a cat?", "That is useless, and I am sick of your rubbish!"]
    chat = lab.chat("asker-mood", messages, push=("formality", 0.3), when="asker-mood")
    assert [turn.fired for turn in chat.turns[1::2]] == [False, True]
    read = lab.read("asker-mood", chat.transcript, conversation=True)
    assert [turn.readings[0] for turn in chat.turns[::2]] == pytest.approx(read.turns[::2], abs=0.01)


@pytest.mark.thorough
def test_in_a_browser_a_gauge_moves_during_an_answer_and_stop_keeps_what_was_written(tmp_path):
    with running(tmp_path) as server, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(120_000)
        page.goto(f"{server.address}/chat")
        do.enter(page, "Your message", "Tell me a long story about a lighthouse.")
        page.wait_for_function("document.querySelector('[data-testid=answer]')?.textContent.length > 20")
        sentiment = page.get_by_test_id("gauge").last
        expect(sentiment).not_to_have_attribute("data-reading", sentiment.get_attribute("data-reading"))
        seen = page.get_by_test_id("answer").text_content()
        page.get_by_role("button", name="Stop").click()
        expect(page.get_by_text("You stopped it.")).to_be_visible()
        assert page.get_by_test_id("answer").text_content().startswith(seen.strip())
