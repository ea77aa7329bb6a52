import json
from dataclasses import fields

from hypothesis import given, settings
from hypothesis import strategies as st

from lrh_core.ui.session.settings import Settings, from_link, to_link

ITEMS = st.none() | st.floats() | st.integers() | st.text(max_size=2)
LISTS = st.lists(ITEMS | st.lists(ITEMS, max_size=4), max_size=3).map(json.dumps)


def test_a_link_carries_every_setting():
    chosen = Settings(
        *("a/b", "own:x", 0, "lda", "last", "umap", "Hi", "a&b", True, "c", "d", True, -0.3, 0.0, 9, 7),
        *((2, 5), "clamp", "all", (("topic", -0.2, "music"), ("own:a,b", 1.0, None)), True, True, "Sad", "Glad"),
        *("dialogue", "😃", "A: b\nC: d", True, "patch", "mean", "One", "Two", "random"),
        *("angles", "layers", (), ("c/d",), (("circles.cycle", "Weekdays"),)),
    )
    assert len(to_link(chosen)) == len(fields(Settings))
    assert from_link(to_link(chosen), "default") == (chosen, [])


def test_a_default_link_is_short():
    assert to_link(Settings("a/b")) == {"model": "a/b", "concept": "sentiment"}


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.dictionaries(
        st.sampled_from([field.name for field in fields(Settings)]), st.text(max_size=5) | st.floats().map(str) | LISTS
    )
)
def test_any_link_gives_usable_settings(query):
    chosen, _ = from_link(query, "default")
    assert from_link(to_link(chosen), "default") == (chosen, [])
