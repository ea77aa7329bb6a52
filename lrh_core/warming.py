"""Computing what the pages show by default before anyone asks: ahead of a talk, or in idle moments."""

from collections.abc import Sequence
from dataclasses import replace

from lrh_core.data.checkup import require_enough
from lrh_core.data.concepts import CONCEPTS, load_concept
from lrh_core.data.dataset import Dataset
from lrh_core.lessons import course, running
from lrh_core.methods import umap_process
from lrh_core.models.hub.catalog import LISTED
from lrh_core.models.hub.downloads import download_steps
from lrh_core.models.hub.files import ModelFiles
from lrh_core.models.model_pool import model_steps
from lrh_core.runtime.steps import Progress, Steps, relay
from lrh_core.tools import cues
from lrh_core.tools.compare import run as compare
from lrh_core.tools.erase.run import Erasing
from lrh_core.tools.project.run import VIEWS, project
from lrh_core.tools.read.run import read
from lrh_core.tools.steer import run as steer
from lrh_core.tools.study import Study


def warm_steps(model: str, datasets: Sequence[Dataset], seed: int = 0) -> Steps[None]:
    for data in datasets:
        require_enough(data)
    files = yield from download_steps(model)
    for number, data in enumerate(datasets, start=1):
        title = f"{data.name} ({number} of {len(datasets)}): "
        yield from _titled(_warm(Study(files, data), seed), title)


def warm_lessons_steps(model: str) -> Steps[None]:
    """Every lesson as its page first shows it, with this model in the sidebar."""
    for lesson in map(course.lesson, course.SLUGS):
        models = []
        for name in running.model_names(lesson, model, list(LISTED)):
            models.append((yield from download_steps(name)))
        yield from _titled(running.run(lesson.slug, tuple(models), 0, lesson.settings({})), f"{lesson.title}: ")


def load_steps(files: ModelFiles) -> Steps[None]:
    """Get ready for anything: the model in memory, and UMAP compiled."""
    yield from model_steps(files)
    yield Progress("Getting UMAP ready")
    umap_process.start()


def tour_steps(study: Study) -> Steps[None]:
    """The first view of Probe, Project and Steer, in that order."""
    yield Progress("Starting")
    yield from study.probe()
    yield from project(study, "pca")
    setup = steer.Setup(study.model, study.dataset)
    if writes := (yield from model_steps(study.model)).info.writes:
        yield from steer.texts(steer.default_request(setup))
    yield from project(study, "direction")
    yield from load_steps(study.model)
    if writes:
        yield from steer.effect(setup)


def _warm(study: Study, seed: int) -> Steps[None]:
    umap_process.start()
    yield from study.probe()
    for view in sorted(VIEWS, key="umap".__eq__):
        yield from project(study, view)
    yield from read(study, cues.passage(study.dataset))
    erasing = Erasing(study, (yield from study.layer(None)), "leace")
    for steps in (erasing.scores(), erasing.pictures(), erasing.recovery()):
        yield from steps
    others = compare.usual_others(study.dataset, {name: load_concept(name) for name in CONCEPTS})
    yield from compare.transfer(study, (study.dataset, *map(load_concept, others[:2])))
    info = (yield from model_steps(study.model)).info
    if not info.writes:
        return
    yield from erasing.texts(cues.pair(study.dataset))
    yield from erasing.perplexities()
    for chat in (False, True) if info.chats else (False,):
        request = steer.default_request(steer.Setup(study.model, study.dataset), chat, seed)
        yield from steer.run(request)
        yield from steer.run(replace(request, random=True))


def _titled(steps: Steps[object], title: str) -> Steps[object]:
    return relay(steps, lambda progress: replace(progress, stage=title + progress.stage))
