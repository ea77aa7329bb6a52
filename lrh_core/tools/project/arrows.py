"""Which arrow a layer's picture holds, in plain words."""

from lrh_core.data.dataset import OTHERS, Dataset
from lrh_core.methods.probing.probes import Reliability
from lrh_core.views.scatter_data import MOST_ARROWS

_SAME_DEGREES = 3
"""A probe by class means is the difference of means but for its folds, which turn it by less than this."""


def about(dataset: Dataset, view: str, probe: Reliability, angle: float | None) -> str:
    """`probe` is for the layer shown, and `angle` is between its direction and the difference of means."""
    many = len(dataset.classes) > 2
    if view == "umap" or (many and view == "histogram"):
        return ""
    if not probe.found:
        return "No arrow is drawn, since the probe found no direction that beats its controls."
    if probe.could_be_luck:
        return "No arrow is drawn, since this layer's score could be luck."
    if many:
        which = "each class" if len(dataset.classes) <= MOST_ARROWS else f"each of the first {MOST_ARROWS} classes"
        return f"Arrows run from the centre to the average of {which}."
    averages = "the lowest third's average to the highest's" if dataset.numeric else "one end's average to the other's"
    means = f"the difference of means, from {averages}"
    if view == "pca":
        return f"The arrow is not the probe's direction, but {means}.{_steering(dataset)}"
    drawn = "The arrow is the probe's direction."
    if angle is None:
        return drawn
    if angle < _SAME_DEGREES:
        return f"{drawn} Here it is also {means}.{_steering(dataset)}"
    return f"{drawn} {means.capitalize()}, lies {angle:.0f}° away.{_steering(dataset)}"


def _steering(dataset: Dataset) -> str:
    """Words and single lists are steered along other directions, and pictures in another model than this one."""
    if dataset.words or dataset.classes[:1] == (OTHERS,) or not dataset.kind.can_be_written:
        return ""
    return " Steer pushes along that, or along a direction trained from it."
