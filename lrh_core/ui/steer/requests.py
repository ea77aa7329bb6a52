"""From what the visitor has chosen to a steering request. Nothing here draws anything."""

from lrh_core.models.protocol import Model
from lrh_core.tools.steer import run as steer
from lrh_core.tools.steer.named_direction import NamedDirection
from lrh_core.tools.steer.options import Options
from lrh_core.tools.steer.request import MixedConcept, Request
from lrh_core.ui.session import state
from lrh_core.ui.session.choices import Choices
from lrh_core.ui.shell import concepts, selection, steer_rules


def chosen(choices: Choices, model: Model, direction: NamedDirection | None = None) -> Request:
    """For the sidebar's concept, or for a `direction` that stands in its place."""
    options = choices.options(Options)
    dataset = direction.as_concept() if direction else concepts.dataset()
    mix = tuple(
        MixedConcept(concepts.dataset(name), strength, towards) for name, strength, towards in options.mix if strength
    )
    request = Request(model, dataset, options, mix=mix, direction=direction).with_options(
        prompts=options.prompts.strip() if isinstance(options.prompts, str) else None,
        towards=selection.towards(dataset),
    )
    return request.with_options(layer=(), steer_method="auto") if direction else request


def on_screen(model: Model, direction: NamedDirection | None = None) -> Request:
    """As `chosen`, with the quick direction first. That then stays, in the link too, until the subject changes."""
    request = chosen(state.choices(), model, direction).with_options(with_geometry=True)
    options = request.options
    subject = model, request.dataset.fingerprint, options.towards, options.layer
    steering = state.session().steer
    if steering.subject not in (None, subject):
        request = request.with_options(quick=None)
    steering.subject = subject
    request = steer.quick_first(request)
    state.choose(quick=request.options.quick)
    return request


def for_report(model: Model) -> Request:
    """The slider for the sidebar's concept, as the Steer page shows it or would.

    Only that page fits Steer's choices to the concept and the model. On another, a copy of them is fitted.
    """
    choices = state.choices().changed()
    if choices.get("direction") is not None:
        choices = choices.changed(direction=None, strength=None, stage_layer=None, quick=None)
    for rule in steer_rules.RULES:
        list(rule(choices))
    return steer.quick_first(chosen(choices, model))
