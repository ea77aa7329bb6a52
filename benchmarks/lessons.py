"""Run every lesson from an empty cache, and rewrite its picture, and the results and the answer key in the docs."""

import json
import os
import subprocess
import sys
import tempfile
import time

from benchmarks.measuring import markdown, rewrite
from lrh_core.export import pictures
from lrh_core.lessons import course, lesson_view, running
from lrh_core.lessons.finding import TOO_CLOSE, Tested
from lrh_core.lessons.lesson import Lesson
from lrh_core.models.choosing import download
from lrh_core.models.hub.catalog import LISTED, title
from lrh_core.runtime.steps import finish


def run(_: str) -> None:
    """Each lesson takes its own recommended model."""
    for lesson in map(course.lesson, course.SLUGS):
        for name in _models(lesson):
            finish(download(name))
    rows = []
    tests = []
    for lesson in map(course.lesson, course.SLUGS):
        with tempfile.TemporaryDirectory() as os.environ["LRH_HOME"]:
            times = []
            for _ in ("cold", "again"):
                start = time.perf_counter()
                printed = subprocess.check_output([sys.executable, "-m", "lrh_core", "lesson", lesson.slug, "--json"])
                times.append(time.perf_counter() - start)
            draw_cover(lesson)
        found = json.loads(printed)
        rows.append(
            (
                *(f"`{lesson.slug}`", lesson.paper, found["ours"], found["control"]),
                " and ".join(map(title, found["models"])) or "None",
                f"**{found['verdict']}**" + f", but {TOO_CLOSE}" * found["too_close"],
                "{:.0f} s, {:.1f} s".format(*times),
            )
        )
        for check, test in zip(lesson.rule, found["tests"], strict=True):
            tested = Tested(check, test["value"], test["low"], test["high"])
            tests.append((f"`{lesson.slug}`", check.claim, check.needed, check.marked(tested.value), tested.range))
        print(*rows[-1][:1], *rows[-1][-2:], flush=True)
    columns = ("Lesson", "The paper", "Ours", "The control", "Model", "Verdict", "First run, again")
    rewrite("lessons.md", "results", markdown(columns, rows))
    rewrite("lessons.md", "tests", markdown(("Lesson", "Test", "Needs", "Measured", "95% range"), tests))
    rewrite("lessons.md", "methods", methods())
    rewrite("teaching.md", "answers", answer_key())


def draw_cover(lesson: Lesson) -> None:
    result = finish(running.as_first_shown(lesson, _models(lesson))).result
    figure = lesson_view.main_figure(lesson, lesson.draw(result))
    course.picture_file(lesson.slug).write_bytes(pictures.thumbnail(figure))


def _models(lesson: Lesson) -> list[str]:
    return running.model_names(lesson, lesson.model or "", list(LISTED))


def methods() -> str:
    rows = [
        (f"`{each.slug}`", lesson_view.cited(each), each.differs, each.method)
        for each in map(course.lesson, course.SLUGS)
    ]
    return markdown(("Lesson", "Sources", "What differs", "Method"), rows)


def answer_key() -> str:
    lessons = list(map(course.lesson, course.SLUGS))
    rows = [(own.title, one.ask, f"**{one.options[one.answer]}.** {one.why}") for own in lessons for one in own.quiz]
    return markdown(("Lesson", "Question", "Answer"), rows)
