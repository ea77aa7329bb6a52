"""The default model's results for the built-in concepts and the library's, as the benchmarks stored them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from lrh_core.data import library
from lrh_core.data.dataset import Dataset
from lrh_core.data.typed import concept_named
from lrh_core.models.hub.catalog import DEFAULT_MODEL
from lrh_core.models.hub.files import ModelFiles
from lrh_core.models.language import LanguageModel, download
from lrh_core.runtime import shipped
from lrh_core.runtime.steps import Steps, without_partial
from lrh_core.runtime.tasks import Call
from lrh_core.tools.steer import tasks, text_geometry
from lrh_core.tools.steer.options import Options
from lrh_core.tools.steer.request import Request
from lrh_core.tools.steer.run import Result, run
from lrh_core.tools.steer.steer_methods import concept_steering


def request(concept: str, model: LanguageModel | None = None) -> Request:
    """The whole stage, as it first opens. By default for the revision that was shipped, which need not be on disk."""
    if model is None:
        revision = shipped.revision(DEFAULT_MODEL)
        model = LanguageModel(ModelFiles(DEFAULT_MODEL, Path(), revision, blocks=None, chats=True))
    return Request(model, concept_named(concept), Options(with_control=True, with_geometry=True))


def folder(dataset: Dataset) -> str:
    entry = library.entry_of(dataset)
    return f"library/{entry.slug}" if entry else dataset.name


def calls(asked: Request) -> dict[str, Call[Any]]:
    """Every task that the Steer page starts from, by the name of its file in the concept's folder."""
    [sweep] = asked.sweeps
    control = replace(sweep, random=True)
    return {
        "steering": concept_steering(asked.study, steer_method=asked.setup.steer_method),
        "direction": tasks.direction(asked.setup),
        "texts": tasks.texts(sweep),
        "effect": tasks.effect(asked.setup),
        "control": tasks.texts(control),
        "cloud": text_geometry.cloud(asked.setup, sweep.sampling.seed),
        "marks": text_geometry.marks(sweep),
        "control-marks": text_geometry.marks(control),
    }


def result(asked: Request) -> Result | None:
    """None if a part of it is missing or damaged. It needs no model on disk."""
    return run(asked).stored()


def compute(concept: str) -> Steps[tuple[Request, Result]]:
    """For when `result` gives none. Only what is missing is computed, by the model, which is downloaded if need be."""
    asked = request(concept, (yield from download(DEFAULT_MODEL)))
    return asked, (yield from without_partial(run(asked)))
