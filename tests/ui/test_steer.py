"""The Steer page's logic, with no Streamlit."""

import numpy as np
import pytest

from lrh_core.export.saved_directions import save_direction
from lrh_core.methods.directions import Direction
from lrh_core.runtime import keys
from lrh_core.tools.steer import shipped, showcase
from lrh_core.tools.steer.named_direction import NamedDirection
from lrh_core.tools.steer.pictures import shipped as shipped_pictures
from lrh_core.tools.steer.steering import Steering
from lrh_core.ui.session.links import from_link, to_link
from lrh_core.ui.session.steer_state import StageView
from lrh_core.ui.shell import concepts, directions
from lrh_core.ui.shell.normalise import normalise
from lrh_core.ui.steer import handle, requests

MODEL = shipped.request("sentiment").model
MOOD = NamedDirection(
    name="Mood",
    concept="diary",
    revision=MODEL.revision,
    steering=Steering((Direction(np.ones(4), 0.0, 1.0, 2, MODEL.name, "difference of means", ("sad", "glad")),)),
    safe_range=(-0.2, 0.4),
)


@pytest.fixture(autouse=True)
def on_the_steer_page(session):
    session.begin_run("steer")


def reopened(session):
    """As after a reload, or a click on a bookmark."""
    session.choices, _ = from_link(to_link(session.choices), MODEL.name)
    session.choices, notices = normalise(session.choices)
    return notices


def test_with_nothing_chosen_the_page_asks_for_what_home_shows(session):
    assert keys.key(requests.on_screen(MODEL)) == keys.key(shipped.request("sentiment"))


def test_the_quick_direction_stays_in_the_link_until_the_subject_changes(session):
    session.choices.set("layers", [3])
    assert requests.on_screen(MODEL).options.steer_method == "means"
    assert to_link(session.choices)["quick"] == "1"
    session.choices.set("layers", [])
    assert requests.on_screen(MODEL).options.steer_method == "auto"


def test_a_saved_direction_is_a_concept_of_the_steer_page(session):
    save_direction(MOOD)
    session.choices = session.choices.changed(concept="topic", towards="music", strength=0.9, ask_high="Sing.")
    directions.choose("Mood")
    assert reopened(session) == []
    assert directions.offered()[directions.in_sidebar()] == "Mood (direction)"
    assert [directions.named(entry) for entry in ("direction:Mood", "mood", "moody")] == ["Mood", "Mood", None]
    request = requests.on_screen(MODEL, directions.load("Mood"))
    assert (request.dataset.name, request.options.strength, request.options.towards) == ("Mood", None, None)
    assert "glad" in request.instructions[1]

    session.choices.set("strength", 0.2)
    session.begin_run("probe")
    assert (directions.offered(), directions.in_sidebar(), handle.at_download()().strength) == ({}, "topic", None)
    assert requests.for_report(MODEL).direction is None


def test_choosing_a_direction_leaves_pictures_and_choosing_a_concept_leaves_the_direction(session):
    directions.imported()["mood.gguf (imported)"] = MOOD
    concepts.choose("vehicles")
    directions.choose("mood.gguf (imported)")
    assert concepts.kind().can_be_written
    concepts.choose("tense")
    assert directions.chosen() is None


@pytest.mark.parametrize(
    ("name", "value", "left", "words"),
    [
        ("direction", "Gone", None, "no saved direction"),
        ("steer_method", "gradient", "auto", "needs a typed concept"),
        ("mix", [["own:x", 0.5, None]], (), "no concept called"),
        ("mix", [["vehicles", 0.5, None]], (), "Only concepts of texts"),
        ("mix", [["topic", -9, "jazz"]], (("topic", -1, None),), "cut back"),
    ],
)
def test_what_a_link_cannot_have_is_mended_with_a_notice(session, name, value, left, words):
    session.choices.set(name, value)
    [notice] = reopened(session)
    assert words in notice
    assert session.choices.get(name) == left


def test_a_download_opens_where_the_handle_stands_at_the_click(session):
    pictures, _ = shipped_pictures.stored_showcase()
    request = shipped.request("sentiment")
    texts, _ = showcase.view(request, shipped.result(request))
    position = handle.at_download()
    session.choices.set("strength", -0.6)
    assert [handle.moved(stage, position().strength).data["strength"] for stage in (pictures, texts)] == [-0.6, -0.6]


def test_a_download_opens_on_the_layer_the_switch_and_the_picture_that_are_on_screen(session):
    pictures, _ = shipped_pictures.stored_showcase()
    opening = pictures.data["geometry"]["layer"]
    as_left = handle.as_left(lambda: pictures)
    session.steer.view = StageView(layer=0, random=True, noise=2)
    left = as_left().data
    assert (left["geometry"]["layer"], left["showsControl"], left["noise"]) == (0, True, 2)
    session.steer.view = StageView(layer=999)
    assert as_left().data["geometry"]["layer"] == opening != 0
