"""Steering by typed words that the library does not hold, as two outside models judge it. Choose no setting on them."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks import judges
from benchmarks.judges import PROMPTS, Written
from lrh_core.data.typed import typed_concept
from lrh_core.models.language import LanguageModel, download
from lrh_core.runtime.steps import finish
from lrh_core.tools.judge import judge
from lrh_core.tools.steer import tasks
from lrh_core.tools.steer.effect import calibrate
from lrh_core.tools.steer.options import Options
from lrh_core.tools.steer.request import Request

CONCEPTS = (
    *("violins", "helicopters", "noodles", "owls", "bridges", "surfing", "Canada", "taxes"),
    *("archaeology", "hope", "boredom", "childhood"),
)


def run(name: str) -> None:
    model = finish(download(name))
    with tempfile.TemporaryDirectory() as os.environ["LRH_HOME"]:
        written = [each for concept in CONCEPTS for each in _write(model, concept)]
        judges.report_good_texts(model, written, Path("words.tsv"))


def _write(model: LanguageModel, concept: str) -> list[Written]:
    """Each method's texts are written at the top of its own fluent range."""
    request = Request(model, typed_concept(concept), Options())
    assert request.dataset.unwritten, f"The library now holds {concept}."
    concept_judge = finish(judge(model, request.dataset))
    by_method = {}
    for method in ("gradient", "trained"):
        steering = finish(tasks.direction(request.with_options(steer_method=method).setup))
        _, top = finish(calibrate(model, steering, concept_judge, chat=False)).safe_range
        by_method[method] = Written(concept, method, PROMPTS, judges.steered(model, PROMPTS, steering, top))
    best = finish(tasks.direction(request.setup))
    print(concept, best.rivals, flush=True)
    picked = replace(by_method[best.steer_method], condition="auto")
    return [picked, *by_method.values(), *judges.rivals(model, request.dataset, PROMPTS)]
