"""A website's files, by name. They stand side by side and link by name, so they work from any folder."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from html import escape
from urllib.parse import urlsplit

from lrh_core.data.concepts import card_of
from lrh_core.export import findings, pictures, redaction
from lrh_core.export.site import contents, live, runtime
from lrh_core.export.site.shared_clouds import SharedClouds
from lrh_core.export.web import assets, scripts, single_files
from lrh_core.export.web.renderer import Renderer, inline_json
from lrh_core.lessons import course_view, lesson_view
from lrh_core.lessons.lesson import Lesson
from lrh_core.models.hub.catalog import title
from lrh_core.runtime.steps import Progress, Steps
from lrh_core.tools.steer import run as steer
from lrh_core.tools.steer import showcase
from lrh_core.tools.steer.pictures import shipped
from lrh_core.views.blocks import Block, Heading, Note, Prose, Widget
from lrh_core.views.sentences import shortened

NAMES = re.compile(
    r"(index|course|concept-.*|lesson-.*)\.html|site\.(js|css)|(vega|pictures|live-worker|isolate)\.js|model-\w+\.(bin|txt)"
)
"""What its files can be called, so that a clash with someone else's is found before the long work."""
_POLICY = "default-src 'self' file: data: blob: 'unsafe-inline' 'unsafe-eval'"
"""Nothing from another host, unless the model is put on one. The chart library compiles its expressions."""
_VEGA_NOTICE = (
    "/* Vega, Vega-Lite and Vega-Embed: copyright University of Washington Interactive Data Lab, under the BSD "
    "3-Clause licence. With D3: copyright Mike Bostock, under the ISC licence. */\n"
)


def build(request: contents.Request) -> Steps[dict[str, bytes]]:
    result = yield from contents.run(request)
    names = _file_names(result.concepts)
    can_be_live = request.live and not live.why_not(result.model)
    live_part = (yield from live.build(request, result.model, result.concepts)) if can_be_live else None
    site = _Site(request, dict(zip(names, result.concepts, strict=True)), live_part)
    site.home((yield from shipped.showcase()))
    for name, concept in zip(names, result.concepts, strict=True):
        yield Progress("Writing the pages")
        site.concept(name, concept)
    for taught in result.lessons:
        yield Progress("Writing the pages")
        site.lesson(taught)
    if result.lessons:
        site.course(result.lessons)
    if live_part:
        site.widgets.add("chart")
        site.files |= live_part.pieces | {
            "live-worker.js": scripts.for_worker("live-worker").encode(),
            "isolate.js": scripts.for_worker("isolate").encode(),
            "model-licences.txt": runtime.NOTICE.encode(),
        }
    return site.files | {
        "site.js": scripts.for_page(site.widgets).encode(),
        "site.css": assets.style(site.widgets).encode(),
        "vega.js": (_VEGA_NOTICE + assets.vega()).encode(),
        ".nojekyll": b"",
    }


class _Site:
    def __init__(
        self, request: contents.Request, concepts: Mapping[str, contents.Concept], live_part: live.Live | None
    ) -> None:
        """`concepts` are by the names of their pages."""
        self._request = request
        self._concepts = concepts
        self._live = live_part
        self._model = [request.model]
        self.files: dict[str, bytes] = {}
        self.widgets: set[str] = set()

    def home(self, drawn: tuple[Widget, Note]) -> None:
        clouds = SharedClouds()

        def with_prompt(asked: steer.Request, result: steer.Result) -> list[Block]:
            stage, verdict = showcase.view(asked, result)
            if redaction.applies(asked) and not self._request.with_examples:
                stage = redaction.bare_stage(stage)
            return [clouds.taken_from(replace(stage, data={**stage.data, "guide": True})), verdict]

        def prompts(concept: contents.Concept) -> list[Block]:
            views = [(asked.prompt.text, with_prompt(asked, result)) for asked, result in concept.sliders]
            return [_switch("prompt", "The start of a text", views)]

        staged = {name: concept for name, concept in self._concepts.items() if concept.sliders}
        views = [(concept.title, prompts(concept)) for concept in staged.values()]
        views.append((showcase.PICTURE_CHIP, self._fetched_when_shown(*drawn)))
        chips = _switch("concept", "Concept", views, pages=list(staged))
        links = "".join(
            f'<li><a href="{name}">{escape(concept.title)}</a></li>' for name, concept in self._concepts.items()
        )
        renderer = Renderer(live=True)
        blocks: list[Block] = [
            *([self._live.widget()] if self._live else ()),
            chips,
            Prose(showcase.IDEA),
            Prose("[Take the course, one experiment at a time →](course.html)" * self._request.lessons),
        ]
        listed = renderer.html([Heading("Look inside a concept"), Note("Each has its own Probe, Project and Steer.")])
        gallery = f'<section id="concepts">{listed}<ul class="lab-concepts">{links}</ul></section>'
        self._add("index.html", showcase.TITLE, clouds.html() + renderer.html(blocks) + gallery, renderer, self._model)

    def _fetched_when_shown(self, stage: Widget, verdict: Note) -> list[Block]:
        """The pictures would take the first page past 1 MB."""
        data = inline_json({**stage.data, "guide": True})
        self.files["pictures.js"] = f"document.currentScript.labData = {data};".encode()
        return [replace(stage, data={"$file": "pictures.js"}), verdict]

    def concept(self, name: str, concept: contents.Concept) -> None:
        heading, sections, settings = findings.view(concept.request, concept.results)
        renderer = Renderer(live=True, level=3)
        # What was noted while a file was read can quote its cells, and name its other columns and sheets.
        withheld = concept.request.has_own_data and not concept.request.with_examples
        notes = "" if withheld else renderer.html(list(map(Note, concept.request.probe.study.dataset.notes)))
        model = [concept.request.probe.study.model.name]
        body = notes + single_files.findings(renderer, sections, settings, concept.request.main_sections)
        self._add(name, heading, body, renderer, model)

    def lesson(self, taught: contents.Taught) -> None:
        lesson = taught.lesson
        subject = lesson_view.subject(lesson, taught.models)
        setup = lesson_view.setup(lesson, taught.models, lesson.settings({}))
        experiment: list[Block] = [
            Heading("The experiment"),
            Note(f"{setup} This page shows one run. In the app, you can change it and run it again."),
            *lesson_view.results(taught.found, taught.pictures, setup),
            *(self._own_sentence(lesson) if self._request.model in taught.models else ()),
            lesson_view.onward(lesson),
            lesson_view.sources(lesson),
        ]
        renderer = Renderer(live=True)
        blocks = [*lesson_view.opening(lesson), lesson_view.prediction(lesson), Widget("gate", {}, [experiment])]
        self._add(
            f"lesson-{lesson.slug}.html", lesson.question, renderer.html(blocks), renderer, taught.models, subject
        )

    def _own_sentence(self, lesson: Lesson) -> list[Block]:
        """For a lesson that leads on to one of the built-in concepts."""
        concept = lesson.tool.settings.get("concept", "")
        if not (self._live and concept in contents.CONCEPTS and card_of(concept).title in self._live.data["concepts"]):
            return []
        name = card_of(concept).title
        return [Heading(f"Try a sentence of your own, on “{name}”"), self._live.widget(name)]

    def course(self, lessons: Sequence[contents.Taught]) -> None:
        figures = {each.lesson.slug: lesson_view.main_figure(each.lesson, each.pictures) for each in lessons}
        renderer = Renderer(live=True)
        body = renderer.html(course_view.view({slug: pictures.thumbnail(figure) for slug, figure in figures.items()}))
        models = list(dict.fromkeys(name for each in lessons for name in each.models))
        self._add("course.html", course_view.TITLE, body, renderer, models)

    def _add(
        self, name: str, heading: str, body: str, renderer: Renderer, models: Sequence[str], eyebrow: str = ""
    ) -> None:
        header = f"<header>{self._menu(name)}{renderer.html(Widget('present', {}))}</header>"
        above = f'<p class="lab-eyebrow">{escape(eyebrow)}</p>' if eyebrow else ""
        files = [*["vega.js"] * ("chart" in renderer.widgets), "site.js"]
        head = '<link rel="stylesheet" href="site.css">' + "".join(
            f'<script defer src="{js}"></script>' for js in files
        )
        page = f"{header}<main>{above}<h1>{escape(heading)}</h1>{body}</main>{self._footer(models)}"
        elsewhere = urlsplit(self._request.model_url)
        policy = _POLICY + f" {elsewhere.scheme}://{elsewhere.netloc}" * bool(elsewhere.netloc)
        self.files[name] = assets.document(heading, page, head, policy, "site")
        self.widgets |= renderer.widgets

    def _menu(self, page: str) -> str:
        """As the app's. Probe, Project and Steer lead into this concept's page, or from elsewhere into the first's."""
        target = page if page in self._concepts else next(iter(self._concepts), None)
        links = ['<a class="lab-brand" href="index.html">Linear Lab</a>']
        if target:
            concept = self._concepts[target]
            tools = [tool for heading, tool in concept.request.main_sections.items() if heading in concept.results]
            links += (f'<a href="{target}#{tool}" data-tool>{tool.title()}</a>' for tool in tools)
        links.append('<a href="index.html#concepts">Concepts</a>')
        if self._request.lessons:
            links.append('<a href="course.html">Course</a>')
        return f'<nav aria-label="Pages">{"".join(links)}</nav>'

    def _footer(self, models: Sequence[str]) -> str:
        by = f", with {escape(', '.join(map(title, models)))}" if models else ""
        source = self._request.source
        program = f'<a href="{escape(source)}">Linear Lab</a>' if source else "Linear Lab"
        runs = "The model runs in your browser only if you load it" if self._live else "No model runs in this page"
        further = "For verdicts on your own words and files" if self._live else "To try your own words and files"
        return (
            f'<footer class="lab-small"><p>These results were computed beforehand, on {date.today().isoformat()}{by}. '
            f"{runs}, and nothing that you do here is sent anywhere. Small models write odd, false "
            "and sometimes offensive things, and nothing was filtered.</p>"
            f'<p id="get-the-app">{further}, get {program}, which is free, and run <code>python run.py</code> '
            "in its folder. It needs no graphics card.</p></footer>"
        )


def _switch(name: str, label: str, views: Sequence[tuple[str, list[Block]]], pages: Sequence[str] = ()) -> Widget:
    """`pages` are those that the menu leads into while each view is chosen."""
    options = [shortened(option, 60) for option, _ in views]
    data = {"name": name, "label": label, "options": options, "pages": pages}
    return Widget("switch", data, [blocks for _, blocks in views])


def _file_names(concepts: Sequence[contents.Concept]) -> list[str]:
    """Of plain letters alone, whatever the concepts are called."""
    names: list[str] = []
    for number, concept in enumerate(concepts, start=1):
        stem = "-".join(re.findall("[a-z0-9]+", concept.title.lower()))[:40]
        name = f"concept-{stem}.html"
        names.append(name if stem and name not in names else f"concept-{stem}_{number}.html")
    return names
