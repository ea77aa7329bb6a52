"""Making a visitor's choices fit what there is, once, at the top of each run.

A link can name a concept, a layer or a class that is not here, and one choice can outdate another. The rules below
mend that and say so. Everything that runs after them only reads the choices.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy

from lrh_core.data.cells import quoted
from lrh_core.data.concepts import CONCEPTS
from lrh_core.data.typed import PREFIX
from lrh_core.errors import LabError
from lrh_core.models.hub.files import DRAWING
from lrh_core.server import policy
from lrh_core.ui.session import lesson_choices, state
from lrh_core.ui.session.choices import Choices
from lrh_core.ui.session.visits import KEPT_HOURS
from lrh_core.ui.shell import chat_gauges, concepts, models, more, navigation, steer_rules, tool_rules

Rule = Callable[[Choices], Iterator[str]]
"""It changes the choices that it is given, and yields a notice for each change that the visitor would miss."""


def normalise(choices: Choices) -> tuple[Choices, list[str]]:
    """The choices that the running page can honour, and a notice for each that had to change.

    It reads the visitor's page and work, and changes neither those nor its argument.
    """
    fitted = copy(choices)
    notices: list[str] = []
    for rule in _rules(state.session().page):
        with suppress(LabError, OSError):  # The page itself says what is wrong with a damaged concept or model.
            notices.extend(rule(fitted))
    return fitted, notices


def _rules(page: str) -> list[Rule]:
    """In order, since each relies on those before it. A page leaves alone the choices that it has no use for."""
    if navigation.in_course(page):
        return [_typed_concepts, _concept, _model, _lesson_controls]
    shared: list[Rule] = [_typed_concepts, _concept, _model, _layer, _towards, tool_rules.colours]
    return [*shared, *_PAGE_RULES.get(page, ()), more.opens_itself]


def _typed_concepts(choices: Choices) -> Iterator[str]:
    for concept in concepts.in_use(choices):
        if concept.startswith(PREFIX):
            try:
                concepts.dataset(concept)
            except LabError as error:
                yield str(error)


def _concept(choices: Choices) -> Iterator[str]:
    concept = choices.shared.concept
    if concept in CONCEPTS or concept in concepts.offered(choices):
        return
    name = quoted(concepts.bare_name(concept))
    concepts.switch(choices, CONCEPTS[0])
    if concept.startswith(concepts.OWN):
        yield (
            f"Examples that someone adds are theirs alone, and last in their own tab for {KEPT_HOURS} hours away. "
            f"Add {name} again on the Data page. Until then, Sentiment is shown."
        )
    else:
        yield f"There is no concept called {name} here, so Sentiment is shown."


def _model(choices: Choices) -> Iterator[str]:
    """In a classroom, each role's model is one of the host's."""
    for role in models.ROLES:
        if not (asked := choices.get(models.setting(role))):
            continue
        name = models.named(role, choices)
        if asked not in (name, policy.current().public(name)):
            yield f"The host does not offer the model {quoted(asked)}. The usual one is used."
        models.switch(choices, name, role)


def _layer(choices: Choices) -> Iterator[str]:
    layer = choices.shared.layer
    if layer is None or models.role(choices) == DRAWING:
        return
    model = models.known(models.chosen(choices=choices))
    if model and model.blocks is not None and layer > model.blocks:
        choices.set("layer", None)
        yield f"This model has layers 0 to {model.blocks}, and no layer {layer}. The best is used."


def _towards(choices: Choices) -> Iterator[str]:
    if (towards := choices.shared.towards) is None:
        return
    classes = concepts.dataset(choices.shared.concept).classes
    if len(classes) > 2 and towards not in classes:
        choices.set("towards", None)
        yield f"This concept has no class {quoted(towards)}. Its first is used."


def _lesson_controls(choices: Choices) -> Iterator[str]:
    page = state.session().page
    if not page.startswith("lesson-"):
        return
    lesson = navigation.lesson_at(page)
    for control in (*lesson.controls, lesson_choices.SEED):
        try:
            lesson_choices.value(choices, lesson, control)
        except LabError as error:
            lesson_choices.set_value(choices, lesson, control, control.default)
            yield f"{error} The usual one is used."


_PAGE_RULES: dict[str, tuple[Rule, ...]] = {
    "probe": (tool_rules.label_columns, tool_rules.groupings),
    "steer": steer_rules.RULES,
    "chat": (chat_gauges.fit,),
    "read": (tool_rules.example, tool_rules.autoencoder),
    "compare": (tool_rules.other_concepts, tool_rules.other_models),
}
"""The further rules of each tool's page, by its path."""
