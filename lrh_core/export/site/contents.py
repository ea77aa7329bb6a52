"""What a website holds, and computing it."""

import re
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from lrh_core.data.checkup import require_enough
from lrh_core.data.concepts import CONCEPTS, load_concept
from lrh_core.data.dataset import Dataset
from lrh_core.data.media.examples import Medium
from lrh_core.data.typed import concept_named
from lrh_core.errors import LabError
from lrh_core.export import findings, redaction
from lrh_core.lessons import course, runner
from lrh_core.lessons.lesson import Lesson
from lrh_core.lessons.replication import Finding
from lrh_core.models import language_fit, lookup
from lrh_core.models.hub.catalog import DEFAULT_MODEL, LISTED
from lrh_core.models.hub.downloads import download_all
from lrh_core.models.language import LanguageModel, download
from lrh_core.runtime.steps import Steps, titled
from lrh_core.tools import catalog, cues
from lrh_core.tools.examples import with_examples
from lrh_core.tools.probe import run as probe
from lrh_core.tools.project import run as project
from lrh_core.tools.read import heat
from lrh_core.tools.read import run as read
from lrh_core.tools.steer import run as steer
from lrh_core.tools.steer import showcase
from lrh_core.tools.study import Study

MOST_DATASETS = 10
MOST_PROMPTS = 6
_LEAST_PROMPTS = 3
_FOLDER_ADDRESS = re.compile(
    r"(?:https://[\w.-]+|http://(?:localhost|127\.0\.0\.1))(?::\d+)?(?:/[\w./%~@+-]*)?", re.ASCII
)
_READ = "Where does the model see it?"


@dataclass(frozen=True, eq=False)
class Request:
    datasets: tuple[Dataset, ...] = ()
    """Besides the built-in concepts."""
    prompts: tuple[str, ...] = ()
    lessons: bool = True
    model: str = DEFAULT_MODEL
    """For everything, except that with the default each lesson runs on the one that it was made for."""
    partner: str | None = None
    source: str = ""
    """The address where visitors can get Linear Lab."""
    seed: int = 0
    live: bool = True
    """Whether visitors can run the model in their browsers."""
    model_url: str = ""
    """Where the model's files will be, if not beside the pages."""
    with_examples: bool = False
    """Whether it shows the examples of `datasets`, and names their tables' unused columns."""
    on_screen: findings.Request | None = None
    """For the first of `datasets`: what the teacher has on screen, which its page and its slider then show.

    The other concepts' sliders take its seed, length and temperature.
    """

    @property
    def fingerprint(self) -> object:
        """A website is finished pages, so the options that change only a view count too."""
        shown = self.on_screen.sections.values() if self.on_screen else ()
        return vars(self), [dict(asked.options) for asked in shown]

    def __post_init__(self) -> None:
        if len(self.datasets) > MOST_DATASETS or len(self.prompts) > MOST_PROMPTS:
            raise LabError(f"A website takes at most {MOST_DATASETS} concepts and {MOST_PROMPTS} prompts of your own.")
        if not all(map(str.strip, self.prompts)):
            raise LabError("One of the prompts is empty. Give it a few words, or leave it out.")
        if self.source and not self.source.startswith(("https://", "http://")):
            raise LabError("The address where visitors can get Linear Lab must start with https://.")
        if self.model_url and not self.live:
            raise LabError("A website with no live part has no model to put elsewhere. Leave --model-url out.")
        if self.model_url and not _FOLDER_ADDRESS.fullmatch(self.model_url):
            raise LabError("The model's address must be that of a folder, such as https://example.org/model/.")
        for data in self.datasets:
            if not data.unwritten:
                require_enough(data)


@dataclass(frozen=True, eq=False)
class Concept:
    request: findings.Request
    results: dict[str, Any]
    sliders: list[tuple[steer.Request, steer.Result]]
    """For Home, one for each prompt. Empty if it has no chip there."""

    @property
    def title(self) -> str:
        data = self.request.probe.study.dataset
        return data.card.title or data.name


@dataclass(frozen=True, eq=False)
class Taught:
    lesson: Lesson
    models: list[str]
    found: Finding
    pictures: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Result:
    concepts: list[Concept]
    """The teacher's come first."""
    lessons: list[Taught]
    model: LanguageModel


def run(request: Request) -> Steps[Result]:
    lessons = list(map(course.lesson, course.SLUGS)) if request.lessons else []
    readers = [_reader(request, data) for data in request.datasets]
    yield from download_all(chain([request.model], readers, *(_lesson_models(request, each) for each in lessons)))
    model = yield from download(request.model)
    yield from model.require_writer()
    on_home = [*request.datasets, *map(concept_named, showcase.CHIPS)]
    chips = {data.fingerprint for data in on_home}
    datasets: dict[str, Dataset] = {}
    for data in (*on_home, *map(load_concept, CONCEPTS)):
        datasets.setdefault(data.fingerprint, data)
    total = len(datasets) + len(lessons)
    result = Result(concepts=[], lessons=[], model=model)
    for number, data in enumerate(datasets.values(), start=1):
        if request.on_screen and number == 1:
            concept = _as_on_screen(request, request.on_screen, model)
        elif data.kind.can_be_written:
            concept = _of_texts(request, model, data, on_home=data.fingerprint in chips)
        else:
            concept = _of_media(request, data)
        result.concepts.append((yield from titled(concept, f"{data.name} ({number} of {total}): ")))
    for number, lesson in enumerate(lessons, start=len(datasets) + 1):
        result.lessons.append((yield from titled(_lesson(request, lesson), f"{lesson.title} ({number} of {total}): ")))
    return result


def _as_on_screen(site: Request, shown: findings.Request, model: LanguageModel) -> Steps[Concept]:
    """Home has only the prompt on screen for it, so that the teacher has seen every text there."""
    sliders = []
    if shown.steer:
        # The model on screen may be one that only reads, since it knows the examples' language.
        asked = steer.standalone(replace(shown.steer, model=model))
        sliders.append((asked, (yield from steer.run(asked))))
    further = shown.further or _reading(site, shown.probe.study)
    request = replace(shown, further=further, with_examples=site.with_examples)
    return Concept(request=request, results=(yield from findings.run(request)), sliders=sliders)


def steer_requests(site: Request, model: LanguageModel, data: Dataset) -> list[steer.Request]:
    """One for each prompt that Home would offer, with the teacher's first."""
    prompts = list(dict.fromkeys([*site.prompts, *cues.suggested_prompts(data, chat=False)]))
    count = max(_LEAST_PROMPTS, len(set(site.prompts)))
    return [steer.Request.of(Study(model, data), prompts=text, **_sampling(site)) for text in prompts[:count]]


def _of_texts(site: Request, model: LanguageModel, data: Dataset, on_home: bool) -> Steps[Concept]:
    asked = steer_requests(site, model, data)
    sliders = []
    for each in asked if on_home else ():
        staged = steer.standalone(each)
        sliders.append((staged, (yield from steer.run(staged))))
    reader = yield from lookup.download(_reader(site, data))
    study = Study(reader, (yield from with_examples(model, data)), seed=site.seed)
    request = _findings(site, study, asked[0] if reader == model else None)
    return Concept(request=request, results=(yield from findings.run(request)), sliders=sliders)


def _of_media(site: Request, data: Dataset) -> Steps[Concept]:
    """With the default model for its kind, and no chip on Home."""
    study = Study((yield from lookup.download(_reader(site, data))), data, seed=site.seed)
    request = _findings(site, study, None)
    return Concept(request=request, results=(yield from findings.run(request)), sliders=[])


def _sampling(site: Request) -> dict[str, Any]:
    if site.on_screen and site.on_screen.steer:
        return site.on_screen.steer.options.model_dump(include={"seed", "tokens", "temperature"})
    return {"seed": site.seed}


def _findings(site: Request, study: Study, steering: steer.Request | None) -> findings.Request:
    return findings.Request(
        probe=probe.Request.of(study),
        project=project.Request.of(study),
        steer=steering,
        further=_reading(site, study),
        with_examples=site.with_examples,
    )


def _reading(site: Request, study: Study) -> tuple[tuple[str, catalog.Request], ...]:
    """The section that colours an example, unless nothing of it could be shown."""
    kind = study.dataset.kind
    first = study.dataset.examples[0]
    reading: catalog.Request
    if kind.has_tokens:
        reading = read.Request.of(study)
    elif isinstance(first, Medium) and kind.has_heat_map:
        reading = heat.Request.of(study, text=first)
    else:
        return ()
    return ((_READ, reading),) if site.with_examples or not redaction.leaves_nothing(reading) else ()


def _reader(site: Request, data: Dataset) -> str:
    if data.kind.can_be_written and site.model != DEFAULT_MODEL:
        return site.model
    return language_fit.default_model(data)


def _lesson_models(request: Request, lesson: Lesson) -> list[str]:
    model = lesson.model if request.model == DEFAULT_MODEL else request.model
    return runner.model_names(lesson, model or "", list(LISTED), request.partner)


def _lesson(request: Request, lesson: Lesson) -> Steps[Taught]:
    names = _lesson_models(request, lesson)
    found = yield from runner.as_first_shown(lesson, names, request.seed)
    return Taught(lesson=lesson, models=names, found=found, pictures=(yield from lesson.recorded(found.result)))
