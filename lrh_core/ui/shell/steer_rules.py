"""The rules by which `normalise` fits Steer's choices to what there is."""

from collections.abc import Iterator

from lrh_core.data.cells import quoted
from lrh_core.data.concepts import CONCEPTS
from lrh_core.data.kinds import TEXT
from lrh_core.tools.steer.steer_methods import steer_methods_for
from lrh_core.ui.session.choices import Choices
from lrh_core.ui.shell import concepts, directions, models

MAX_MIXED = 1.0
"""The ends of a mixed-in concept's slider."""


def direction(choices: Choices) -> Iterator[str]:
    """A direction steers texts, so the concept that the other pages show must be of texts too."""
    if (name := choices.get("direction")) is None:
        return
    if name not in directions.titles(choices):
        choices.set("direction", None)
        choices.set("strength", None)
        yield f"There is no saved direction called {quoted(name)} here."
    elif not concepts.kind(choices.shared.concept).can_be_written:
        choices.set("concept", CONCEPTS[0])


def layers(choices: Choices) -> Iterator[str]:
    if not (choices.get("layers") and _of_texts(choices)):
        return
    model = models.known(models.chosen(choices=choices))
    if model and model.blocks is not None and max(choices.get("layers")) > model.blocks:
        choices.set("layers", ())
        yield f"This model has layers 0 to {model.blocks}. The layers that measure best are steered."


def steer_method(choices: Choices) -> Iterator[str]:
    chosen = choices.get("steer_method")
    if chosen != "auto" and chosen not in steer_methods_for(concepts.dataset(choices.shared.concept)):
        choices.set("steer_method", "auto")
        yield "The gradient method needs a typed concept. The method that measures best is used."


def mix(choices: Choices) -> Iterator[str]:
    """Without any concept or class that only a link knows of."""
    if not choices.get("mix"):
        return
    offered = concepts.offered(choices)
    kept = []
    for name, strength, towards in choices.get("mix"):
        title = quoted(concepts.bare_name(name))
        if name not in offered:
            yield f"There is no concept called {title} here, so it is left out. Add it on the Data page."
        elif concepts.kind(name) != TEXT:
            yield f"Only concepts of texts can be mixed in, so {title} is left out."
        else:
            if abs(strength) > MAX_MIXED:
                yield f"The strength of {title} is cut back to {MAX_MIXED:g}, the most that can be mixed in."
            known_class = towards if towards in concepts.dataset(name).classes else None
            kept.append((name, max(-MAX_MIXED, min(strength, MAX_MIXED)), known_class))
    choices.set("mix", kept)


def _of_texts(choices: Choices) -> bool:
    return concepts.kind(choices.shared.concept) == TEXT


RULES = (direction, layers, steer_method, mix)
