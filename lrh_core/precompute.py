"""Computing what the pages show by default before anyone asks: ahead of a talk, or in idle moments."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from lrh_core.data.checkup import require_enough
from lrh_core.data.concepts import SPEAKER_CONCEPTS, load_concept
from lrh_core.data.dataset import Dataset
from lrh_core.lessons import course, runner
from lrh_core.models import lookup
from lrh_core.models.hub import autoencoders
from lrh_core.models.hub.catalog import DEFAULT_MODEL, DRAWING_MODEL, LISTED, MULTILINGUAL_MODEL, PICTURE_MODEL
from lrh_core.models.hub.downloads import download_all
from lrh_core.models.language import language_model
from lrh_core.models.protocol import Model
from lrh_core.models.values import Prompt, Sampling
from lrh_core.runtime.steps import Progress, Steps, titled, without_partial
from lrh_core.tools import gauges, umap_process
from lrh_core.tools.chat import handles
from lrh_core.tools.check import run as check
from lrh_core.tools.compare import run as compare
from lrh_core.tools.erase import run as erase
from lrh_core.tools.examples import with_examples
from lrh_core.tools.features import run as features
from lrh_core.tools.probe import run as probe
from lrh_core.tools.project import run as project
from lrh_core.tools.read import run as read
from lrh_core.tools.steer import run as steer
from lrh_core.tools.steer import tasks, words
from lrh_core.tools.steer.pictures import run as draw
from lrh_core.tools.study import Study, describe


def warm_steps(model: str, datasets: Sequence[Dataset], seed: int = 0) -> Steps[None]:
    for data in datasets:
        if not data.unwritten:
            require_enough(data)
    drawing = (DRAWING_MODEL, PICTURE_MODEL) if any(data.kind.can_be_drawn for data in datasets) else ()
    writing = (DEFAULT_MODEL,) if model == MULTILINGUAL_MODEL else ()  # Steer must work offline too.
    yield from download_all([model, *drawing, *writing])
    loaded = yield from lookup.download(model)
    for number, data in enumerate(datasets, start=1):
        title = f"{data.name} ({number} of {len(datasets)}): "
        yield from titled(_warm(Study(loaded, data), seed), title)


def warm_lessons_steps(model: str) -> Steps[None]:
    """Every lesson as its page first shows it, with this model in the sidebar."""
    lessons = {lesson: runner.model_names(lesson, model, list(LISTED)) for lesson in map(course.lesson, course.SLUGS)}
    yield from download_all(chain(*lessons.values()))
    for lesson, names in lessons.items():
        yield from titled(runner.as_first_shown(lesson, names), f"{lesson.title}: ")


def load_steps(model: Model) -> Steps[None]:
    """Get ready for anything: the model in memory, ready for a typed word, and UMAP compiled."""
    if (yield from model.describe()).writes:
        yield from words.prepare(language_model(model))
    yield Progress("Getting UMAP ready")
    umap_process.start()


def chat_steps(model: Model) -> Steps[None]:
    """The model in memory, and checked for long texts, so that the first answer starts as soon as the rest."""
    writer = language_model(model)
    if (yield from model.describe()).chats:
        yield from without_partial(
            writer.generate([Prompt("Hello", chat=True)], [()], Sampling(tokens=100, least_tokens=1))
        )


def tour_steps(study: Study) -> Steps[None]:
    """The first view of Probe, Project and Steer, in that order."""
    yield Progress("Starting")
    yield from probe.run(probe.Request.of(study))
    yield from project.run(project.Request.of(study))
    if not study.dataset.kind.can_be_written:
        yield from load_steps(study.model)
        return
    steering = steer.quick_first(steer.Request.of(study))
    if writes := (yield from describe(study.model)).writes:
        yield from tasks.texts(steering.sweeps[0])
    yield from project.run(project.Request.of(study, method="pca"))
    yield from load_steps(study.model)
    if writes:
        yield from tasks.effect(steering.setup)


def _warm_media(study: Study, seed: int) -> Steps[None]:
    yield from erase.run(erase.Request.of(study))
    if study.dataset.kind.can_be_drawn:
        drawing = Study((yield from lookup.download(DRAWING_MODEL)), study.dataset)
        judge = yield from lookup.download(PICTURE_MODEL)
        yield from draw.run(draw.Request.of(drawing, judge=judge, seed=seed, with_control=True, with_geometry=True))


def _warm(study: Study, seed: int) -> Steps[None]:
    concept = study.dataset
    data = yield from with_examples(study.model, concept)
    study = replace(study, dataset=data)
    umap_process.start()
    yield from probe.run(probe.Request.of(study))
    for view in sorted(project.VIEWS, key="umap".__eq__):
        yield from project.run(project.Request.of(study, method=view))
    yield from check.run(check.Request.of(study))
    if not data.kind.can_be_written:
        yield from _warm_media(study, seed)
        return
    if study.model.name == DEFAULT_MODEL:
        shipped = yield from autoencoders.find("", study.model.name)
        yield from features.run(features.Request.of(study, autoencoder=shipped))
    yield from read.run(read.Request.of(study))
    yield from erase.run(erase.Request.of(study))
    yield from compare.run(compare.Request.of(study, others=compare.built_in_others(data)))
    info = yield from describe(study.model)
    if info.writes:
        yield from steer.run(steer.standalone(steer.Request.of(Study(study.model, concept), seed=seed)))
    if info.chats:
        for gauged in (concept, *map(load_concept, SPEAKER_CONCEPTS)):
            yield from gauges.gauge(study.model, gauged)
        yield from handles.fluent_range(handles.setup(language_model(study.model), gauges.Concept(concept)))
