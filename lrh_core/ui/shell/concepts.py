"""The concepts that a visitor can choose: built in, the library's, saved here, or their own for this visit."""

from contextlib import suppress
from functools import cache

from lrh_core.data import library
from lrh_core.data.cells import fold, quoted
from lrh_core.data.concepts import BUILT_IN, CONCEPTS, MEDIA_CONCEPTS, SPEAKER_CONCEPTS, card_of, load_concept
from lrh_core.data.dataset import Dataset
from lrh_core.data.inference import whole_table
from lrh_core.data.kinds import TEXT, ExampleKind
from lrh_core.data.saved import datasets
from lrh_core.data.typed import PREFIX, typed_concept
from lrh_core.errors import LabError
from lrh_core.server import policy
from lrh_core.ui.session import state
from lrh_core.ui.session.choices import Choices

OWN = "own:"
SAVED = "saved:"
_BEFORE_A_SYNONYM = " (for "
_TYPED_KEPT = 6
"""So many earlier typed concepts stay in the sidebar's list, where they stand above all the others."""


def own() -> dict[str, Dataset]:
    """The visitor's own, by name. `own_concepts` changes them."""
    return {name: each.dataset for name, each in state.work().concepts.items() if each.dataset}


def typed(words: str) -> str:
    """The concept for what was typed into a box. Raises a LabError with advice."""
    return typed_concept(words[len(PREFIX) :] if words.lower().startswith(PREFIX) else words).name


def named(words: str) -> str:
    """The listed concept that has this title, with the visitor's own first; or else the words as a new one."""
    listed = {fold(card_of(name).title): name for name in BUILT_IN}
    listed |= {fold(name.partition(":")[2]): name for name in offered() if name.startswith((OWN, SAVED))}
    return listed.get(fold(words)) or typed(words)


def bare_name(concept: str) -> str:
    """An own or a saved concept's name, without the prefix that it has in a link."""
    return concept.removeprefix(OWN).removeprefix(SAVED)


def in_use(choices: Choices) -> list[str]:
    """The chosen concept, and those that it is compared or mixed with."""
    return [choices.shared.concept, *(choices.get("others") or ()), *(name for name, _, _ in choices.get("mix"))]


def note_typed() -> None:
    """Keep the typed concepts that are in use on offer, with the last few before them."""
    session = state.session()
    titles = _typed_titles(session.choices)
    unused = [concept for concept in titles if concept not in in_use(session.choices)]
    session.typed_concepts = {name: title for name, title in titles.items() if name not in unused[:-_TYPED_KEPT]}


def _typed_titles(choices: Choices) -> dict[str, str]:
    """The last few typed concepts, and any that the choices name and that make sense."""
    titles = dict(state.session().typed_concepts)
    for concept in in_use(choices):
        if concept.startswith(PREFIX) and concept not in titles and concept not in _library_titles():
            with suppress(LabError):
                data = dataset(concept)
                synonym = f"{_BEFORE_A_SYNONYM}{quoted(concept.removeprefix(PREFIX))})"
                titles[concept] = data.card.title + (synonym if library.entry_of(data) else " (typed)")
    return titles


def without_synonym(title: str) -> str:
    """A typed concept's title, short enough for a heading."""
    return title if title.endswith("(typed)") else title.partition(_BEFORE_A_SYNONYM)[0]


@cache
def _library_titles() -> dict[str, str]:
    entries = sorted(library.entries(), key=lambda entry: (not entry.is_style, library.plain_name(entry.title)))
    return {PREFIX + entry.title: f"{entry.heading} ({entry.kind})" for entry in entries}


def offered(choices: Choices | None = None) -> dict[str, str]:
    """Each concept's name in a link, with its title."""
    saved = [] if policy.current().classroom else datasets.DATASETS.names()
    return (
        _typed_titles(choices or state.choices())
        | {OWN + name: f"{name} (yours)" for name in own()}
        | {name: card_of(name).title for name in (*CONCEPTS, *SPEAKER_CONCEPTS)}
        | {name: f"{card_of(name).title} ({kind.name}s)" for name, kind in MEDIA_CONCEPTS.items()}
        | {SAVED + name: f"{name} (saved)" for name in saved}
        | _library_titles()
    )


def alike() -> dict[str, str]:
    """Those of the chosen concept's kind."""
    wanted = kind()
    return {name: title for name, title in offered().items() if kind(name) == wanted}


def kind(concept: str | None = None) -> ExampleKind:
    """A damaged one counts as text, and the page says what is wrong."""
    concept = concept or chosen()
    with suppress(LabError, OSError):
        if concept.startswith((OWN, SAVED)):
            return dataset(concept).kind
    return MEDIA_CONCEPTS.get(concept, TEXT)


def chosen() -> str:
    return state.choices().shared.concept


def choose(concept: str) -> None:
    switch(state.choices(), concept)


def switch(choices: Choices, concept: str) -> None:
    """Make it the chosen concept. What was chosen for the one before it goes back to the default."""
    if concept == choices.shared.concept:
        return
    choices.set("concept", concept)
    choices.set("steer_method", "auto")
    for name in ("towards", "direction", "ask_low", "ask_high", "strength", "stage_layer", "quick", "example", "cue"):
        choices.set(name, None)


def dataset(concept: str | None = None) -> Dataset:
    """By default, the one in the sidebar. Typed words have no examples here: `selection.with_examples` adds them."""
    concept = concept or chosen()
    if concept.startswith(PREFIX):
        return typed_concept(concept.removeprefix(PREFIX))
    if concept.startswith(OWN):
        if (name := concept.removeprefix(OWN)) not in own():
            raise LabError(f"{quoted(name)} is no longer here. Add it again on the Data page.")
        return own()[name]
    if concept.startswith(SAVED):
        name = concept.removeprefix(SAVED)
        saved_at = datasets.DATASETS.saved_at(name)
        return state.session().memo.call(datasets.load_saved_dataset, name, key=(saved_at,), place=name)
    return load_concept(concept)


def label_columns(concept: str | None = None) -> tuple[str, ...]:
    concept = concept or chosen()
    source = None if concept.startswith(PREFIX) else dataset(concept).source
    if source is None:
        return ()
    key = source.file, source.layout, source.changes.added
    return state.session().memo.call(whole_table.label_columns, dataset(concept), key=key)
