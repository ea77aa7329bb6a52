"""From the model that a visitor chose, or that suits their examples, to its files."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from lrh_core.data.cells import quoted
from lrh_core.data.concepts import CONCEPTS
from lrh_core.data.kinds import PICTURE, SOUND, TEXT
from lrh_core.errors import LabError
from lrh_core.lessons import course
from lrh_core.models import language_fit, lookup
from lrh_core.models.hub import downloads
from lrh_core.models.hub.catalog import DEFAULT_MODEL, MEDIA_MODELS, MULTILINGUAL_MODEL, title
from lrh_core.models.hub.files import DRAWING, is_folder
from lrh_core.models.protocol import Model
from lrh_core.server import policy
from lrh_core.tools import shipped
from lrh_core.ui.blocks import text
from lrh_core.ui.session import state
from lrh_core.ui.session.choices import Choices
from lrh_core.ui.shell import concepts, jobs, navigation, permission

ROLES = (TEXT.name, PICTURE.name, SOUND.name, DRAWING)
"""Those that a visitor can choose a model for."""

_SHIPPED_PAGES = ("probe", "project", "steer")

_hosted: dict[str, Model | None] = {}
"""A class's models stay as they are. Each look at the disk would send a page to the back of the queue of threads."""


def role(choices: Choices | None = None) -> str:
    """What this page needs a model for. Each role has its own choice, which stays while another is in use."""
    page = state.session().page
    kind = concepts.kind((choices or state.choices()).shared.concept) if navigation.has_concept(page) else TEXT
    return DRAWING if page == "steer" and kind.can_be_drawn else kind.name


def add(name: str) -> None:
    """Offer an unlisted model that the visitor has asked for in person, rather than through a link."""
    added = state.session().added_models
    added[role()] = (*added.get(role(), ()), name)


def offered(choices: Choices | None = None) -> tuple[str, ...]:
    return *_usual_for(role(choices)), *state.session().added_models.get(role(choices), ())


def setting(role: str) -> str:
    """The name of the choice that holds this role's model."""
    return "model" if role == TEXT.name else f"{role}_model"


def switch(choices: Choices, name: str, role: str) -> None:
    choices.set(setting(role), name if role == TEXT.name else policy.current().public(name))


def pick(name: str) -> None:
    """The visitor's own choice. Picking what we would have chosen leaves the choice to us again."""
    if role() != TEXT.name:
        switch(state.choices(), name, role())
        return
    suited = _model_for_language(state.choices())
    automatic = name == suited and DEFAULT_MODEL in offered()
    state.choose(model=DEFAULT_MODEL if automatic else name, keep_model=name == DEFAULT_MODEL != suited)


def download_and_use(name: str) -> None:
    """For a button that shows the model's size."""
    permission.grant(name)
    pick(name)


def chosen(wanted: str | None = None, choices: Choices | None = None) -> str:
    """The model's name. The default one gives way to one that knows the examples' language, unless it was picked."""
    choices = choices or state.choices()
    wanted = wanted or role(choices)
    name = named(wanted, choices)
    if (wanted, name) == (TEXT.name, DEFAULT_MODEL) and not choices.shared.keep_model:
        return _model_for_language(choices)
    return name


def named(wanted: str, choices: Choices | None = None) -> str:
    """The model that the choices name. In a classroom it is always one of the host's."""
    host = policy.current()
    usual = _usual_for(wanted)
    asked = (choices or state.choices()).get(setting(wanted)) if wanted in ROLES else ""
    name = {host.public(each): each for each in usual}.get(asked, asked)
    return usual[0] if not name or (host.classroom and name not in usual) else name


def _model_for_language(choices: Choices) -> str:
    """The model of text for the sidebar's concept. Steering needs one that writes, and a lesson has its own texts."""
    page = state.session().page
    if page and page != "steer" and navigation.has_concept(page):
        with suppress(LabError, OSError):  # The page itself says what is wrong with a damaged concept.
            if (name := language_fit.default_model(concepts.dataset(choices.shared.concept))) in _usual_for(TEXT.name):
                return name
    return DEFAULT_MODEL


def _usual_for(wanted: str) -> tuple[str, ...]:
    """A class that has the default model also has the multilingual one, once the host has downloaded it."""
    usual = policy.current().models_for(wanted)
    if DEFAULT_MODEL in usual and MULTILINGUAL_MODEL not in usual and on_disk(MULTILINGUAL_MODEL):
        return *usual, MULTILINGUAL_MODEL
    return usual


def on_disk(name: str | None = None) -> Model | None:
    """The model, if its files are here. A folder that only a link has named is not looked into."""
    name = name or chosen()
    if policy.current().classroom and _is_listed(name):
        _hosted[name] = _hosted.get(name) or lookup.on_disk(name)
        return _hosted[name]
    return lookup.on_disk(name) if _may_look_up(name) or not is_folder(name) else None


def known(name: str) -> Model | None:
    """As `on_disk`, but until the default model is here, its stand-in tells of its layers."""
    return on_disk(name) or (shipped.stand_in() if name == DEFAULT_MODEL else None)


def found() -> Model | None:
    """As `on_disk`, for where there is no room to say what is wrong with a model."""
    try:
        return on_disk()
    except LabError:
        return None


def require(name: str | None = None) -> Model:
    """Until its files are here, the page ends in a question or a progress bar.

    A page whose results come with the app gets a stand-in instead, and goes on. Any job of that page that needs the
    weights then offers the download in its own place.
    """
    if name:
        return require_all([name])[0]
    model = known(chosen()) if _comes_with_the_app() else None
    return model or require_all([chosen()], role())[0]


def _comes_with_the_app() -> bool:
    page = state.session().page
    steers_by_direction = page == "steer" and state.choices().get("direction") is not None
    return page in _SHIPPED_PAGES and state.choices().shared.concept in CONCEPTS and not steers_by_direction


def require_all(names: Sequence[str], wanted: str | None = None) -> tuple[Model, ...]:
    """As `require`, with one question for all that are missing. One that is not for the `wanted` role is refused."""
    missing = tuple(name for name in names if not on_disk(name))
    if stranger := next((name for name in missing if not _may_look_up(name)), None):
        text.box("note", f"This link asks for {quoted(stranger, 200)}, which is not one of Linear Lab's own models.")
        st.button("Look it up", type="primary", on_click=add, args=(stranger,))
        raise jobs.Pending
    if missing and policy.current().classroom:
        permission.tell_visitor(list(map(title, missing)))
        st.button("Try again", key=f"try-{missing}")
        raise jobs.Pending
    if missing:
        jobs.wait(downloads.download_all, missing, wanted)
    here = tuple(filter(None, map(on_disk, names)))
    if len(here) < len(names):
        raise LabError("The model's files were removed while Linear Lab was running. Restart it to fetch them again.")
    return here


def _may_look_up(name: str) -> bool:
    """A name that only a link gave is neither looked up on the Hub nor opened as a folder."""
    return _is_listed(name) or any(name in names for names in state.session().added_models.values())


def _is_listed(name: str) -> bool:
    host = policy.current()
    return name in (*host.partners, *host.chosen, *MEDIA_MODELS, *course.USED, MULTILINGUAL_MODEL)
