"""The library's styles at the top of their fluent ranges, as a model that had no part in training them judges them.

The judge reads a text after a sample of each of five styles, and picks the one after which it is likeliest. Every text
is written to `styles.tsv` in the current folder.
"""

import csv
import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks import judges
from benchmarks.judges import Written
from benchmarks.measuring import markdown
from lrh_core.data import library
from lrh_core.data.typed import from_library
from lrh_core.models.language import LanguageModel, download
from lrh_core.models.values import Sampling
from lrh_core.runtime.steps import finish
from lrh_core.tools import likelihoods
from lrh_core.tools.steer import tasks
from lrh_core.tools.steer.effect import instructed
from lrh_core.tools.steer.options import Options
from lrh_core.tools.steer.request import Request

JUDGE = "HuggingFaceTB/SmolLM2-360M"
SAMPLES = Path(__file__).with_name("style_samples.toml")
_CHOICES = 5
_PROMPTS = 10
_PROMPTS_FOR_CONTROL = 4
_ENOUGH = 0.7
_NAME_LETTERS = 9
"""A text that holds this much of its style's title names it, and counts as wrong."""


def run(name: str) -> None:
    model = finish(download(name))
    styles = [entry for entry in library.entries() if entry.is_style]
    written = [each for turn, entry in enumerate(styles) for each in _write(model, entry, turn)]
    picked = _picked(written, [entry.title for entry in styles])
    shares: dict[str, dict[str, float]] = {}
    with Path("styles.tsv").open("w", encoding="utf-8") as file:
        for each, picks in zip(written, picked, strict=True):
            name_of_style = each.concept.casefold()[:_NAME_LETTERS]
            named = np.array([name_of_style in text.casefold() for text in each.texts])
            right = (picks == each.concept) & ~named
            shares.setdefault(each.condition, {})[each.concept] = float(right.mean())
            lines = zip(right.astype(int), picks, map(repr, each.whole), strict=True)
            csv.writer(file, "excel-tab").writerows((each.concept, each.condition, *line) for line in lines)
    rows = [
        (condition, f"{np.mean(list(own.values())):.0%}", f"{sum(share >= _ENOUGH for share in own.values())}")
        for condition, own in shares.items()
    ]
    print(markdown(("Texts", "Right", f"Styles of {len(styles)} with {_ENOUGH:.0%} or more"), rows))
    print("Under it:", {title: share for title, share in shares["steered"].items() if share < _ENOUGH})


def _write(model: LanguageModel, entry: library.Entry, turn: int) -> list[Written]:
    """The control shows how far the judge takes a style's usual subject for the style."""
    setup = Request(model, from_library(entry), Options()).setup
    _, top = finish(tasks.effect(setup)).safe_range
    prompts = judges.some_prompts(turn, _PROMPTS)
    few = judges.some_prompts(turn, _PROMPTS_FOR_CONTROL)
    about = [instructed(prompt, f"The following text is all about {entry.confused_with}.") for prompt in few]
    return [
        Written(entry.title, "steered", prompts, judges.steered(model, prompts, finish(tasks.direction(setup)), top)),
        Written(entry.title, "about its subject", few, judges.write(model, about, Sampling())),
    ]


def _picked(written: Sequence[Written], titles: Sequence[str]) -> list[np.ndarray]:
    """For each text, the judge's pick among its own style and four others, which are drawn anew each time."""
    judge = judges.in_bfloat16(JUDGE)
    tokenizer = finish(judge.tokenizer())
    samples = tomllib.loads(SAMPLES.read_text(encoding="utf-8"))
    rng = np.random.default_rng(0)
    own_styles = [each.concept for each in written for _ in each.texts]
    prompts = tokenizer.encode([prompt.text for each in written for prompt in each.prompts])
    endings = tokenizer.encode([text for each in written for text in each.texts])
    others = {own: [title for title in titles if title != own] for own in titles}
    choices = np.array([[*rng.choice(others[own], _CHOICES - 1, replace=False), own] for own in own_styles])
    scores = np.zeros(choices.shape)
    for title in titles:
        rows, columns = np.nonzero(choices == title)
        [sample] = tokenizer.encode([f"{samples[title]}\n"])
        texts = [prompts[row] for row in rows], [endings[row] for row in rows]
        scores[rows, columns] = finish(likelihoods.log_likelihood(judge, sample, *texts))
    picks = choices[np.arange(len(choices)), scores.argmax(axis=1)]
    return np.split(picks, np.cumsum([len(each.texts) for each in written])[:-1])
