"""From the model that a visitor chose to its files, with consent before anything unlisted is fetched."""

import streamlit as st

from lrh_core import hosting
from lrh_core.data.cells import quoted
from lrh_core.errors import LabError
from lrh_core.models.hub import downloads, precision
from lrh_core.models.hub.files import is_folder, locate
from lrh_core.models.language import LanguageModel
from lrh_core.runtime.memory import readable_size
from lrh_core.ui.blocks import text
from lrh_core.ui.session import state
from lrh_core.ui.shell import jobs


def added() -> list[str]:
    """The unlisted models that the visitor has asked for in person, rather than through a link."""
    return state.kept("added-models", list)


def chosen() -> str:
    """The chosen model's name. In a classroom it is always one of the host's."""
    host = hosting.current()
    name = state.choices().shared.model
    name = {host.public(offered): offered for offered in host.models}.get(name, name)
    if host.classroom and name not in host.models:
        state.notices().append(f"The host does not offer the model {quoted(name)}. The usual one is used.")
        name = host.models[0]
    state.choose(model=name)
    return name


def on_disk(name: str | None = None) -> LanguageModel | None:
    """The model, if its files are here. A folder that only a link has named is not looked into."""
    name = name or chosen()
    files = locate(name) if _wanted(name) or not is_folder(name) else None
    return LanguageModel(files) if files else None


def found() -> LanguageModel | None:
    """As `on_disk`, for where there is no room to say what is wrong with a model."""
    try:
        return on_disk()
    except LabError:
        return None


def require(name: str | None = None) -> LanguageModel:
    """Until its files are here, the page ends in a question or a progress bar."""
    name = name or chosen()
    if model := on_disk(name):
        return model
    if not _wanted(name):
        text.box("note", f"This link asks for {quoted(name, 200)}, which is not one of Linear Lab's own models.")
        st.button("Look it up", type="primary", on_click=added().append, args=(name,))
        raise jobs.Pending
    agreed: set[str] = state.kept("downloads", set)
    if name not in hosting.current().partners and name not in agreed:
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
    return name in hosting.current().partners or name in added()
