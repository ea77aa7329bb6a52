"""`lrh lesson`: the course, with no browser."""

import sys
from argparse import Namespace
from typing import Any

from lrh_core.cli.terminal import Meter
from lrh_core.errors import LabError
from lrh_core.lessons import course, running
from lrh_core.lessons.lesson import RULE, filled
from lrh_core.models.choosing import download
from lrh_core.models.hub.catalog import LISTED, title
from lrh_core.runtime.steps import finish


def run(options: Namespace, meter: Meter) -> tuple[Any, list[str]]:
    if options.list == bool(options.slug):
        raise LabError("Name one lesson, or use --list to see them all.")
    if options.list:
        every = list(map(course.lesson, course.SLUGS))
        listed = [
            {"slug": lesson.slug, "title": lesson.title, "minutes": lesson.minutes, "model": lesson.model}
            for lesson in every
        ]
        return listed, [f"{lesson.slug:15}{lesson.question}" for lesson in every]

    lesson = course.lesson(options.slug)
    if malformed := [given for given in options.set or () if "=" not in given]:
        raise LabError(f"--set takes a name, an equals sign and a value, but got '{malformed[0]}'.")
    settings = lesson.settings(dict(given.split("=", 1) for given in options.set or ()))
    names = running.model_names(lesson, options.model or lesson.model or "", list(LISTED), options.partner)
    models = tuple(finish(download(name), meter) for name in names)
    if models and (warning := running.too_small(lesson, names[0], models[0])):
        meter.clear()
        print(f"{warning} Leave out --model to use the larger.", file=sys.stderr)
    result = finish(running.run(lesson.slug, models, options.seed, settings), meter)
    figures = lesson.figures(result)
    verdict = lesson.verdict(result)
    tests = lesson.tests(result)
    said = {"paper": lesson.paper, "ours": filled(lesson.ours, figures), "control": filled(lesson.control, figures)}
    checks = [dict(zip(("claim", "needed", "measured", "outcome"), test, strict=True)) for test in tests]
    summary = {"slug": lesson.slug, "title": lesson.title, "models": names, "verdict": verdict, "figures": figures}
    tally = lesson.tally(result)
    each = [f"  {check.claim}: {values}" for check, values in zip(lesson.rule, lesson.by_seed(result), strict=True)]
    return summary | said | {"tests": checks, "settings": dict(settings), "seeds": lesson.seeds(result)}, [
        f"{lesson.question} ({', '.join(map(title, names)) or 'no model'})",
        *(f"{name.capitalize()}: {text}" for name, text in said.items()),
        "",
        *(f"  {outcome}  {claim}: {measured} (needs {needed})" for claim, needed, measured, outcome in tests),
        f"Verdict: {verdict}. {RULE}",
        *(["", f"Those figures are averages. {tally}", *each] if tally else []),
    ]
