"""The library and pasted lines, on the real default model."""

import re

import pytest

import lrh_core as lab
from lrh_core.tools.steer import self_distillation

pytestmark = pytest.mark.real
PROMPTS = ["It all started when", "My sister called to say", "The old man began to", "Sometimes I wonder"]
TELEGRAMS = """ARRIVED SAFELY STOP WEATHER FINE STOP SEND MONEY STOP
TRAIN DELAYED STOP MEET ME TUESDAY STOP
MOTHER MUCH BETTER STOP DO NOT COME STOP
CONTRACT SIGNED STOP DETAILS FOLLOW BY LETTER STOP
SHIP SAILS FRIDAY STOP BRING WARM COAT STOP
LOST LUGGAGE STOP STAYING AT GRAND HOTEL STOP
BABY BORN THIS MORNING STOP BOTH WELL STOP
CANNOT ATTEND WEDDING STOP LOVE TO ALL STOP
HOUSE SOLD STOP RETURNING HOME SOON STOP
NEED ANSWER URGENTLY STOP REPLY TODAY STOP"""


def at_the_top(concept, **options):
    _, top = lab.steer(concept, strengths=[0], **options).safe_range
    return [run.text for run in lab.steer(concept, PROMPTS, strengths=[top], tokens=32, **options).runs]


def test_shakespearean_english_needs_no_training_and_is_in_the_style_and_not_about_the_man(monkeypatch):
    monkeypatch.delattr(self_distillation, "_distil")
    texts = [text.lower() for text in at_the_top("word:Shakespearean English")]
    assert sum(bool(re.search(r"\b(thou|thee|thy|hath|doth|dost|hast|tis|twas)\b", text)) for text in texts) >= 3
    assert not any("shakespeare" in text or "hamlet" in text for text in texts)


@pytest.mark.thorough
def test_ten_pasted_lines_give_their_voice():
    assert sum("STOP" in text for text in at_the_top(f"word:{TELEGRAMS}", steer_method="trained")) >= 3
