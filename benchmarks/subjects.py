"""The library's subjects at the top of their fluent ranges, as two outside models judge them."""

from pathlib import Path

from benchmarks import judges
from benchmarks.judges import Written
from lrh_core.data import library
from lrh_core.data.typed import from_library
from lrh_core.models.language import download
from lrh_core.runtime.steps import finish
from lrh_core.tools.steer import tasks
from lrh_core.tools.steer.options import Options
from lrh_core.tools.steer.request import Request

TUNED_ON = (
    *("volcanoes", "chess", "ancient Egypt", "dinosaurs", "dogs", "bees", "zombies", "robots", "the ocean", "storms"),
    *("flowers", "chocolate", "basketball", "painting", "cars", "artificial intelligence", "war", "chemistry"),
    *("Vikings", "India", "sleep"),
)
_PROMPTS = 10
_PROMPTS_FOR_RIVALS = 4


def run(name: str) -> None:
    model = finish(download(name))
    subjects = [entry for entry in library.entries() if not entry.is_style and entry.title not in TUNED_ON]
    written = []
    for turn, entry in enumerate(subjects):
        setup = Request(model, from_library(entry), Options()).setup
        _, top = finish(tasks.effect(setup)).safe_range
        prompts = judges.some_prompts(turn, _PROMPTS)
        texts = judges.steered(model, prompts, finish(tasks.direction(setup)), top)
        written.append(Written(entry.title, "steered", prompts, texts))
        written += judges.rivals(model, setup.dataset, judges.some_prompts(turn, _PROMPTS_FOR_RIVALS))
    judges.report_good_texts(model, written, Path("subjects.tsv"))
