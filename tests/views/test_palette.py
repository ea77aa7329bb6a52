from itertools import combinations

import numpy as np
import pytest

from lrh_core.views import palette

# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
EYES = {
    "protanopia": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deuteranopia": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.01182, 0.04294, 0.968881]],
    "tritanopia": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.3039]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def distance(one, other, eye):
    """In CIELAB, where about 2 is just noticeable."""
    rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in (one, other)]) / 255
    seen = (((rgb + 0.055) / 1.055) ** 2.4 @ np.transpose(EYES[eye])).clip(0, 1)
    x, y, z = np.diff(np.cbrt(seen @ TO_XYZ.T / TO_XYZ.sum(axis=1)), axis=0)[0]
    return np.linalg.norm([116 * y, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("eye", EYES)
def test_colours_that_alone_carry_a_meaning_stay_far_apart(eye):
    assert distance(*palette.CLASSES[:2], eye) > 50 < distance(*palette.PALE, eye)


@pytest.mark.parametrize("eye", EYES)
def test_classes_differ_in_colour_or_else_in_shape(eye):
    for one, other in combinations(range(len(palette.CLASSES)), 2):
        same_shape = (one - other) % len(palette.SHAPES) == 0
        assert not same_shape or distance(palette.CLASSES[one], palette.CLASSES[other], eye) > 8


def test_red_and_green_would_fail():
    assert distance("#d62728", "#2ca02c", "deuteranopia") < 15
