"""The stage's GIF. `tests/browser/test_embeds.py` holds its places equal to the component's."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from lrh_core.export import animations, redaction
from lrh_core.export.stage import film
from lrh_core.views.blocks import END_COLOURS, Widget
from lrh_core.views.media import image_url

STRENGTHS = (-1.0, -0.5, 0.0, 0.5, 1.0)
TEXTS = [" awful", " <b>&amp;\x01", " fine", " good", "很" * 400]


def stage(**changes):
    def frame(layer):
        return {
            "layer": layer,
            "score": 0.6 + layer / 10,
            "found": True,
            "pushed": layer == 1,
            "points": [[-60, 10], [-40, -10], [40, -12], [60, 9]],
            "means": [[-50, 0], [50, 0]],
            "angle": 0 if layer == 1 else None,
            "states": [[400 * strength * layer, 0] for strength in STRENGTHS],
            "landings": [[-50, 5], None, [0, 0], [30, 5], [50, 5]],
        }

    sideways = {"angle": 88, "states": [[0, 400 * strength] for strength in STRENGTHS], "landings": None}
    data = {
        "strengths": STRENGTHS,
        "strength": 0.5,
        "ends": ("sad", "glad"),
        "colours": END_COLOURS,
        "random": False,
        "safe": (-0.5, 1.0),
        "prompt": "It was",
        "texts": TEXTS,
        "geometry": {"examples": {"sides": [0, 0, 1, 1]}, "frames": [frame(0), frame(1)], "layer": 1, "chance": 0.5},
        "control": {"texts": [" whatever"] * 5, "geometry": {"frames": [sideways] * 2}},
    }
    return data | changes


def drawn(data):
    return [ElementTree.fromstring(svg.replace("\x01", " ")) for svg, _ in film.frames(data, "Mood")]


def said(frame):
    return "".join(frame.itertext())


def point(frame):
    """The slider's handle is as large, and comes later."""
    circle = frame.find(".//{*}circle[@r='10.6']")
    return float(circle.get("cx")), float(circle.get("cy"))


def test_it_opens_as_the_stage_was_left_keeps_to_the_safe_range_and_ends_with_the_control():
    frames = drawn(stage())
    assert "Steered towards gladIt was good" in said(frames[0])
    assert "Layer 1: the probe scores 70%" in said(frames[0])
    assert point(frames[1])[0] > point(frames[0])[0] and point(frames[1])[1] == point(frames[0])[1]
    assert "很…" in said(frames[1])
    everything = " ".join(map(said, frames))
    assert "<b>&amp;" in everything and "awful" not in everything
    assert "Steered in a random directionIt was whatever" in said(frames[-2])
    assert point(frames[-2])[1] < point(frames[-1])[1] and point(frames[-2])[0] == point(frames[-1])[0]
    assert "random direction" in said(drawn(stage(showsControl=True))[0])


def test_the_score_of_a_number_is_no_percentage():
    first = said(drawn(stage(geometry=stage()["geometry"] | {"numeric": True}))[0])
    assert "the probe scores 0.70 (R²)" in first and "%" not in first


@pytest.mark.parametrize("geometry", [None, stage()["geometry"] | {"layer": 0}])
def test_a_stage_with_no_cloud_or_a_point_that_stays_still_is_drawn(geometry):
    first = said(drawn(stage(geometry=geometry))[0])
    assert "It was good" in first
    assert ("here the point does not move" in first) == bool(geometry)


def test_pictures_are_animated_from_the_chosen_noise_and_thumbnails_can_be_withheld():
    def of_colour(*colour):
        return image_url(np.full((8, 8, 3), colour, dtype=np.uint8))

    data = stage(strength=0.0, safe=(-0.5, 0.5), pictures=[of_colour(255, 0, 0)] * 5, noise=3)
    del data["texts"], data["control"]
    data["geometry"]["examples"]["sheet"] = {"address": of_colour(255, 0, 255), "side": 4, "across": 2}
    data["others"] = [{"pictures": [of_colour(0, 255, 0)] * 5, "geometry": {"frames": data["geometry"]["frames"]}}]
    assert sum(image.get("width") == "18" for image in drawn(data)[0].findall(".//{*}image")) == 4

    gif = Image.open(io.BytesIO(animations.to_gif(redaction.bare_stage(Widget("stage", data)), "Mood")))
    pixels = np.asarray(gif.convert("RGB")).astype(int)
    shown = [(abs(pixels - colour).sum(axis=2) < 30).any() for colour in ((0, 255, 0), (255, 0, 0), (255, 0, 255))]
    assert shown == [True, False, False]
    assert gif.n_frames == 5 and tuple(pixels[0, 0]) == (255, 255, 255)
