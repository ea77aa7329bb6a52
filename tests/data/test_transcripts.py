import pytest

from lrh_core.data import transcripts
from lrh_core.data.concepts import SPEAKER_CONCEPTS, decoys, load_concept
from lrh_core.data.typed import names_the_speaker, typed_concept
from lrh_core.tools.study import assign_folds


@pytest.mark.parametrize(
    "text",
    [
        "User: Hi\nAssistant: Step 1: wave.\nNote: smile.",
        "human: Hi\r\n\r\nAI: Step 1: wave.\nNote: smile.\r\n",
        "You said:\nHi\nChatGPT said:\nStep 1: wave.\nNote: smile.",
        "**User:** Hi\n\n**Claude**: Step 1: wave.\nNote: smile.",
    ],
)
def test_a_transcript_as_people_paste_it_gives_the_same_turns(text):
    assert transcripts.pasted(text) == ("Hi", "Step 1: wave.\nNote: smile.")
    assert transcripts.parse_turns(text) == [("User", "Hi"), ("Assistant", "Step 1: wave.\nNote: smile.")]


@pytest.mark.parametrize(
    ("text", "turns"),
    [
        ("Bot: Hello\nMe: Hi\nMe: there", ("", "Hello", "Hi\nthere")),
        ("Ann: Hi\nBen: Hello\nAnn: Bye", ("Hi", "Hello", "Bye")),
        ("System: Be brief.\nUser: Hi\nAssistant: Hello", ("System: Be brief.\nHi", "Hello")),
        ("Question: why?\nContext: none", ()),
        ("User: only one turn", ()),
        ("Translate this.\nUser: Hi\nAssistant: Hello", ()),
    ],
)
def test_nothing_of_a_transcript_is_lost_and_a_message_is_not_taken_for_one(text, turns):
    assert transcripts.pasted(text) == turns


@pytest.mark.parametrize("name", SPEAKER_CONCEPTS)
def test_a_speaker_concept_is_tested_on_whole_ways_of_speaking_and_on_decoys_of_its_own(name):
    data = load_concept(name)
    folds = assign_folds(data)
    assert len(set(data.groups)) == len(set(zip(data.groups, folds, strict=True))) == 12
    assert decoys(name).counts == dict.fromkeys(data.classes, 20)
    assert not set(decoys(name).texts) & set(data.texts)


def test_typed_words_that_name_the_speaker_are_recognised():
    naming = ["the user is a child vs the user is an expert", "I am angry", "talking to a child", "an expert user"]
    assert all(names_the_speaker(typed_concept(words)) for words in naming)
    assert not any(names_the_speaker(typed_concept(words)) for words in ("user interfaces", "childhood", "hot vs cold"))
