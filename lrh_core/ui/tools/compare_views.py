"""The Compare page's five comparisons."""

from dataclasses import replace

import streamlit as st

from lrh_core import hosting
from lrh_core.data.cells import quoted
from lrh_core.data.dataset import Dataset
from lrh_core.errors import LabError
from lrh_core.methods.probing.probes import ProbeReport
from lrh_core.models.hub.catalog import LISTED, title
from lrh_core.runtime.memory import readable_size
from lrh_core.tools import cues
from lrh_core.tools.compare import run as comparing
from lrh_core.tools.compare import view
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import controls, figures, text
from lrh_core.ui.session import state
from lrh_core.ui.shell import concepts, frame, jobs, models, selection

_ANGLES = {"concepts": "Between concepts", "layers": "Between layers", "methods": "Between methods"}


def transfer(study: Study) -> None:
    text.plain("A probe that found the concept itself, and not a quirk of its examples, should work on other examples.")
    datasets = _datasets(study)
    found = jobs.wait("transfer", comparing.transfer, study, datasets, state.settings().layer)
    figures.draw(view.transfer(found, built_in=all(map(cues.built_in, datasets))))


def angles(study: Study) -> None:
    text.plain("The cosine of two directions is 1 if they point the same way, 0 at a right angle, and −1 if opposed.")
    between = selection.choice("Which directions", "between", _ANGLES)
    datasets = _datasets(study) if between == "concepts" else ()
    found = jobs.wait("angles", comparing.angles, study, between, datasets, state.settings().layer)
    figures.draw(view.angles(found, between))


def across_models(study: Study) -> None:
    text.plain("Models differ in their number of layers, so the curves are drawn by depth.")
    own = title(study.model.name)
    control = f"{own}, untrained"
    reports = dict[str, ProbeReport]()
    chosen = _other_models(study.model.name)
    place = st.container()
    waiting = st.container()
    with waiting, frame.section():
        reports[own] = jobs.wait("probe", Study.probe, study)
        untrained = replace(study, model=replace(study.model, untrained=True))
        reports[control] = jobs.wait("untrained", Study.probe, untrained)
        for name in chosen:
            other = replace(study, model=models.require(name))
            shown = title(name) if title(name) not in reports else f"{title(name)} ({len(reports)})"
            reports[shown] = jobs.wait(f"model-{len(reports)}", Study.probe, other)
    with place:
        figures.draw(view.models(reports, own, control) if reports else ())


def kept(study: Study) -> None:
    text.plain(
        "How much of a layer does the probe need? Here it gets only the directions in which the examples vary most."
    )
    found = jobs.wait("kept", comparing.kept, study, state.settings().layer)
    figures.draw(view.kept(found, study.dataset.numeric))


def combined(study: Study) -> None:
    text.plain("Do the layers know different things? Here every layer's probe has a vote.")
    found = jobs.wait("combined", comparing.combined, study)
    figures.draw(view.combined(found, study.dataset.numeric))


def others() -> tuple[str, ...]:
    """The concepts beside the sidebar's: by default the visitor's own, or else two built-in ones."""
    settings = state.settings()
    rest = [name for name in concepts.offered() if name != settings.concept]
    if settings.others is None:
        candidates = {name: concepts.dataset(name) for name in rest if not name.startswith(concepts.SAVED)}
        chosen = concepts.dataset()
        contents = chosen.fingerprint, [(name, data.fingerprint) for name, data in candidates.items()]
        usual = state.remember("usual-others", contents, lambda: comparing.usual_others(chosen, candidates))
        return tuple([name for name in usual if name.startswith(concepts.OWN)][:3] or usual[:2])
    settings.others = concepts.available(settings.others)[: comparing.MOST_DATASETS - 1]
    return tuple(name for name in settings.others if name in rest)


def _datasets(study: Study) -> tuple[Dataset, ...]:
    settings = state.settings()
    offered = concepts.offered()
    chosen = others()
    controls.multiselect(
        "Compare with",
        [name for name in offered if name != settings.concept],
        format_func=lambda name: offered.get(name, name),
        max_selections=comparing.MOST_DATASETS - 1,
        **state.widget("others", list(chosen), lambda new: setattr(settings, "others", tuple(new))),
    )
    if not chosen:
        raise LabError("Choose at least one more concept to compare with.")
    return study.dataset, *map(concepts.dataset, chosen)


def _other_models(own: str) -> tuple[str, ...]:
    """By their public names in the settings, since those go into the link."""
    host = hosting.current()
    settings = state.settings()
    offered = {host.public(name): name for name in (*host.models, *models.added()) if name != own}
    for name in settings.models:
        if name not in offered and name != host.public(own):
            state.notices().append(f"The model {quoted(name)} is not on offer, so it is left out.")
    settings.models = tuple(name for name in settings.models if name in offered)

    def label(name: str) -> str:
        return f"{title(name)} · {readable_size(LISTED[name].download_bytes)}" if name in LISTED else title(name)

    controls.multiselect(
        "Add models",
        list(offered),
        format_func=label,
        placeholder="Each is downloaded once",
        **state.widget("models", list(settings.models), lambda new: setattr(settings, "models", tuple(new))),
    )
    return tuple(offered[name] for name in settings.models)
