"""The gauges that a visitor has chosen for the chat, and those on offer."""

from collections.abc import Iterator

from lrh_core.data.cells import fold, quoted
from lrh_core.data.concepts import CONCEPTS, SPEAKER_CONCEPTS
from lrh_core.data.contrasts import contrast
from lrh_core.data.kinds import TEXT
from lrh_core.errors import LabError
from lrh_core.runtime import keys
from lrh_core.tools.chat.options import MOST_GAUGES
from lrh_core.tools.gauges import Concept
from lrh_core.ui.session import state
from lrh_core.ui.session.chats import GaugeName
from lrh_core.ui.session.choices import Choices
from lrh_core.ui.shell import concepts


def chosen(choices: Choices | None = None) -> tuple[GaugeName, ...]:
    """Until the visitor changes them: those about who is asking, and the concept of the other pages."""
    choices = choices or state.choices()
    if choices.chat.gauges is not None:
        return tuple(GaugeName(*each) for each in choices.chat.gauges)
    concept = choices.shared.concept if concepts.kind(choices.shared.concept) == TEXT else CONCEPTS[0]
    names = (GaugeName(each) for each in SPEAKER_CONCEPTS)
    return tuple(dict.fromkeys([*names, _with_class(concept, choices.shared.towards)]))


def concept_of(name: GaugeName) -> Concept:
    return Concept(concepts.dataset(name.concept), name.towards)


def id_of(name: GaugeName) -> str:
    """It changes with the examples, so that no reading outlives a correction of them."""
    return keys.key(name, concept_of(name))[:10]


def offered() -> dict[str, GaugeName]:
    """By their titles. A concept of many classes is offered once for each."""
    names: dict[str, GaugeName] = {}
    for concept, title in concepts.offered().items():
        if concepts.kind(concept) != TEXT:
            continue
        is_quick_to_load = concept in CONCEPTS or concept.startswith(concepts.OWN)
        classes = concepts.dataset(concept).classes if is_quick_to_load else ()
        if len(classes) > 2:
            names |= {f"{title}: {each}": GaugeName(concept, each) for each in classes}
        else:
            names[title] = GaugeName(concept)
    return names


def add(typed: str) -> None:
    by_title = {fold(title): name for title, name in offered().items()}
    listed = by_title.get(fold(typed)) or (GaugeName(typed) if typed in (*CONCEPTS, *SPEAKER_CONCEPTS) else None)
    name = _with_class(*(listed or (concepts.named(typed), None)))
    if concepts.kind(name.concept) != TEXT:
        raise LabError(f"A gauge reads words, and {quoted(typed)} is a concept of {concepts.kind(name.concept).name}s.")
    if name not in chosen() and len(chosen()) == MOST_GAUGES:
        raise LabError(f"There is room for {MOST_GAUGES} gauges. Remove one first.")
    state.choose(gauges=list(dict.fromkeys([*chosen(), name])))


def remove(name: GaugeName) -> None:
    state.choose(gauges=[each for each in chosen() if each != name])
    rule = state.choices().chat.rule
    if rule and name in (rule[0], rule[2]):
        state.choose(rule=None)


def fit(choices: Choices) -> Iterator[str]:
    """A rule for `normalise`: without any gauge that only a link knows of, or a rule whose gauge has gone."""
    if choices.chat.gauges is not None:
        kept = []
        for concept, towards in choices.chat.gauges:
            try:
                if concepts.kind(concept) != TEXT:
                    raise LabError("A gauge reads words.")
                kept.append(_with_class(concept, towards))
            except LabError as error:
                yield f"The gauge {quoted(concepts.bare_name(concept))} is left out. {error}"
        choices.set("gauges", list(dict.fromkeys(kept)))
    rule = choices.chat.rule
    if rule and not {rule[0], rule[2]} <= set(chosen(choices)):
        choices.set("rule", None)
        yield "The rule is off, since one of its gauges is no longer here."


def _with_class(concept: str, towards: str | None) -> GaugeName:
    """Only a concept of many classes names one."""
    dataset = concepts.dataset(concept)
    if len(dataset.classes) <= 2:
        return GaugeName(concept)
    return GaugeName(concept, contrast(dataset, towards if towards in dataset.classes else None).ends[1])
