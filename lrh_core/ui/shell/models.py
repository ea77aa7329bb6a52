"""From the model that a visitor chose to its files, with consent before anything unlisted is fetched."""

import streamlit as st

from lrh_core import hosting
from lrh_core.data.cells import quoted
from lrh_core.data.media.kinds import PICTURE, TEXT
from lrh_core.errors import LabError
from lrh_core.lessons import course
from lrh_core.models import choosing
from lrh_core.models.hub import downloads, precision
from lrh_core.models.hub.catalog import MEDIA_MODELS
from lrh_core.models.hub.files import DRAWING, is_folder
from lrh_core.models.protocol import Model
from lrh_core.runtime.memory import readable_size
from lrh_core.ui.blocks import text
from lrh_core.ui.session import state
from lrh_core.ui.shell import concepts, jobs, navigation

_hosted: dict[str, Model | None] = {}
"""A class's models stay as they are. Each look at the disk would send a page to the back of the queue of threads."""


def role() -> str:
    """What this page needs a model for. Each role has its own choice, which stays while another is in use."""
    page = st.session_state["page"]
    kind = TEXT if navigation.in_course(page) else concepts.kind()
    return DRAWING if (page, kind) == ("steer", PICTURE) else kind.name


def added(wanted: str | None = None) -> list[str]:
    """The unlisted models that the visitor has asked for in person, rather than through a link."""
    return state.kept(f"added-models-{wanted or role()}", list)


def offered() -> tuple[str, ...]:
    return *hosting.current().models_for(role()), *added()


def choose(name: str, wanted: str | None = None) -> None:
    wanted = wanted or role()
    state.choose(**{"model": name} if wanted == TEXT.name else {f"{wanted}_model": hosting.current().public(name)})


def chosen(wanted: str | None = None) -> str:
    """The chosen model's name. In a classroom it is always one of the host's."""
    wanted = wanted or role()
    host = hosting.current()
    usual = host.models_for(wanted)
    name = getattr(state.choices().shared, "model" if wanted == TEXT.name else f"{wanted}_model", None)
    if name is None:
        return usual[0]
    name = {host.public(each): each for each in usual}.get(name, name)
    if host.classroom and name not in usual:
        state.notices().append(f"The host does not offer the model {quoted(name)}. The usual one is used.")
        name = usual[0]
    choose(name, wanted)
    return name


def on_disk(name: str | None = None) -> Model | None:
    """The model, if its files are here. A folder that only a link has named is not looked into."""
    name = name or chosen()
    if hosting.current().classroom and _usual(name):
        _hosted[name] = _hosted.get(name) or choosing.on_disk(name)
        return _hosted[name]
    return choosing.on_disk(name) if _wanted(name) or not is_folder(name) else None


def found() -> Model | None:
    """As `on_disk`, for where there is no room to say what is wrong with a model."""
    try:
        return on_disk()
    except LabError:
        return None


def require(name: str | None = None) -> Model:
    """Until its files are here, the page ends in a question or a progress bar."""
    name = name or chosen()
    if model := on_disk(name):
        return model
    if not _wanted(name):
        text.box("note", f"This link asks for {quoted(name, 200)}, which is not one of Linear Lab's own models.")
        st.button("Look it up", type="primary", on_click=added().append, args=(name,))
        raise jobs.Pending
    agreed: set[str] = state.kept("downloads", set)
    if not _usual(name) and name not in agreed:
        offer = jobs.wait("look-up", downloads.look_up_steps, name)
        needed = precision.model_bytes(offer.parameters, precision.choose(offer.parameters))
        text.box(
            "note",
            f"{name} is a download of {readable_size(offer.size)}, and needs about "
            f"{readable_size(needed)} of memory. It is downloaded once and kept.",
        )
        st.button(f"Download {readable_size(offer.size)}", type="primary", on_click=agreed.add, args=(name,))
        raise jobs.Pending
    jobs.wait("download", downloads.download_steps, name)
    if model := on_disk(name):
        return model
    raise LabError("The model's files were removed while Linear Lab was running. Restart it to fetch them again.")


def _wanted(name: str) -> bool:
    return _usual(name) or name in added()


def _usual(name: str) -> bool:
    host = hosting.current()
    return name in (*host.partners, *host.chosen, *MEDIA_MODELS, *course.USED)
