import json
from urllib.parse import parse_qsl

from hypothesis import given, settings
from hypothesis import strategies as st

from lrh_core.ui.session.choices import Choices, SharedChoices, every_choice
from lrh_core.ui.session.links import from_link, to_link

ITEMS = st.none() | st.floats() | st.integers() | st.text(max_size=2)
LISTS = st.lists(ITEMS | st.lists(ITEMS, max_size=4), max_size=3).map(json.dumps)
RELEASED = dict(
    parse_qsl(
        "model=a/b&concept=own:x&layer=0&method=lda&pooling=last&towards=c&view=umap&sentence=Hi&prompt=a%26b"
        "&direction=d&random=1&strength=-0.3&temperature=0.0&tokens=9&seed=7&layers=[2,5]&mode=clamp&positions=all"
        '&colour=1&ask=1&ask_low=Sad&ask_high=Glad&mix=[["topic",-0.2,"music"],["own:a,b",1.0,null]]&reading=parts'
        "&text=😃&shuffled=1&erasing=patch&eraser=mean&first=One&second=Two&patch=random"
        '&comparing=angles&between=layers&others=[]&models=["c/d"]&lesson=[["circles.cycle","Weekdays"]]'
    )
)


def test_a_link_carries_every_choice_as_the_release_wrote_it():
    query = RELEASED | {"first_token": "40", "steer_method": "trained", "quick": "0", "each_method": "1"}
    query |= dict(
        parse_qsl("probing=check&by=a&leave_out=b&colours=column:c&find=d&fire=e&autoencoder=f/g&lessons=h,i&cue=j")
    )
    query |= dict(parse_qsl("picture_model=j/k&sound_model=l/m&drawing_model=n/o&example=cat/1.png&keep_model=1"))
    query |= {"more": "1", "stage_layer": "3", "chatting": "people", "gauges": '[["topic","music"]]'}
    query |= {"rule": '[["a",null],1,["b",null],-1]', "question": "k", "first_person": "l", "second_person": "m"}
    chosen, complaints = from_link(query, "default")
    assert (to_link(chosen), complaints, set(query)) == (query | {"v": "2"}, [], set(every_choice()))
    assert chosen.get("mix") == (("topic", -0.2, "music"), ("own:a,b", 1.0, None))
    assert (chosen.shared.layer, chosen.get("random"), chosen.get("others")) == (0, True, ())


def test_a_link_from_the_tour_that_there_once_was_opens_quietly():
    chosen, complaints = from_link({"concept": "tense", "tour": "1"}, "a/b")
    assert (to_link(chosen), complaints) == ({"model": "a/b", "concept": "tense", "v": "2"}, [])


def test_a_default_link_is_short():
    assert to_link(Choices(SharedChoices(model="a/b"))) == {"model": "a/b", "concept": "sentiment", "v": "2"}


def test_a_link_without_a_version_has_the_same_defaults():
    assert from_link({"concept": "tense"}, "a/b") == from_link({"concept": "tense", "v": "2"}, "a/b")


def test_each_bad_value_is_named_and_the_rest_are_kept():
    bad = {"layer": "-1", "strength": "nan", "view": "x", "layers": "[", "mix": '[["a",900,null]]', "random": "2"}
    chosen, complaints = from_link(bad | {"seed": "3", "v": "2"}, "a/b")
    assert to_link(chosen) == {"model": "a/b", "concept": "sentiment", "seed": "3", "v": "2"}
    assert len(complaints) == len(bad)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(list(every_choice())), st.text(max_size=5) | st.floats().map(str) | LISTS))
def test_any_link_gives_usable_choices(query):
    chosen, _ = from_link(query, "default")
    assert from_link(to_link(chosen), "default") == (chosen, [])
