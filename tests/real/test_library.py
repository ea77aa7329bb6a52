"""The library and pasted lines, on the real default model."""

import re

import pytest

import lrh_core as lab
from lrh_core.tools.steer import self_distillation

pytestmark = pytest.mark.real
PROMPTS = ["It all started when", "My sister called to say", "The old man began to", "Sometimes I wonder"]
GRANDMOTHER = """Oh, my sweet pea, come here and let Nana look at you, dearie.
Now, dearie, you must eat something, you're all skin and bones, my poppet.
Bless your little heart, pet, Nana has saved you a biscuit.
Put your cardigan on, my lamb, or you'll catch your death, dearie.
There, there, poppet, don't you fret, Nana will put the kettle on.
Oh, goodness me, dearie, haven't you grown, my little duck!
Mind how you go, my pet, and ring your old Nana when you get in.
Well, bless my soul, sweet pea, isn't that just lovely, dearie?
Have another slice, my lamb, it'll only go to waste, pet.
Hush now, poppet, Nana's here, and it will all look better in the morning."""


def at_the_top(concept):
    _, top = lab.steer(concept, strengths=[0]).safe_range
    return [run.text for run in lab.steer(concept, PROMPTS, strengths=[top], tokens=32).runs]


def test_shakespearean_english_needs_no_training_and_is_in_the_style_and_not_about_the_man(monkeypatch):
    monkeypatch.delattr(self_distillation, "_distil")
    texts = [text.lower() for text in at_the_top("word:Shakespearean English")]
    assert sum(bool(re.search(r"\b(thou|thee|thy|hath|doth|dost|hast|tis|twas)\b", text)) for text in texts) >= 3
    assert not any("shakespeare" in text or "hamlet" in text for text in texts)


@pytest.mark.thorough
def test_ten_pasted_lines_give_their_voice_at_a_strong_push():
    steered = lab.steer(f"word:{GRANDMOTHER}", PROMPTS, strengths=[0, 0.64], tokens=32, steer_method="trained")
    fond = [run.strength for run in steered.runs if re.search(r"\b(dearie|sweetie)\b", run.text)]
    assert fond.count(0.64) >= 3
    assert 0 not in fond
