"""The `Lesson` record: a folder with its prose and rule in `lesson.toml`, and its code in two modules.

`run.py` has `run(model, seed, **controls)`, whose result is a frozen dataclass, and `figures(result)`, the numbers
that the prose and the rule name. Where several networks were trained, a figure is an array with one number for each,
and the verdict is on their mean. `view.py` has `draw(result)`, and `watch` if the lesson is live.
"""

import importlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lrh_core.data.dataset import Dataset
from lrh_core.errors import LabError, require_one_of
from lrh_core.runtime.steps import Steps

REPLICATED = "replicated"
PARTLY = "partly"
NOT_REPLICATED = "not replicated"
RULE = "The finding is replicated if every test passes, not replicated if the first fails, and otherwise partly."


def number(value: float, form: str) -> str:
    """With a real minus sign, and never minus zero."""
    return format(value, form.replace(".", "z.")).replace("-", "−")


def filled(text: str, figures: Mapping[str, float]) -> str:
    """Prose with its `{figure:format}` fields filled in."""
    return re.sub(r"\{(\w+):(.+?)\}", lambda gap: number(figures[gap[1]], gap[2]), text)


@dataclass(frozen=True)
class Check:
    """One test of the rule: a figure, and the bound that it must reach."""

    claim: str
    figure: str
    at_least: float | None = None
    at_most: float | None = None
    form: str = ".0%"

    def passes(self, figures: Mapping[str, float]) -> bool:
        value = figures[self.figure]
        return (self.at_least is None or value >= self.at_least) and (self.at_most is None or value <= self.at_most)

    def measured(self, figures: Mapping[str, float]) -> str:
        """With more digits where rounding would make a miss look like a pass."""
        for digits in range(int(self.form[1]), 6):
            form = f".{digits}{self.form[2]}"
            shown = number(figures[self.figure], form)
            if self.passes(figures) or shown not in (
                number(at, form) for at in (self.at_least, self.at_most) if at is not None
            ):
                break
        return shown

    def marked(self, figures: Mapping[str, float]) -> str:
        return f"{'✓' if self.passes(figures) else '✗'}\u00a0{self.measured(figures)}"

    @property
    def needed(self) -> str:
        bounds = {"at least": self.at_least, "at most": self.at_most}
        return ", ".join(f"{name} {bound:{self.form}}" for name, bound in bounds.items() if bound is not None)


@dataclass(frozen=True)
class Control:
    """A choice among `options`, or else a text of at most `longest` characters."""

    name: str
    label: str
    default: str
    options: tuple[str, ...] = ()
    longest: int = 100

    def checked(self, value: str) -> str:
        if self.options:
            require_one_of(self.name, value, self.options)
        elif not value.strip() or len(value) > self.longest:
            raise LabError(f"“{self.label}” needs a text of 1 to {self.longest:,} characters.")
        return value.strip()


@dataclass(frozen=True)
class Caption:
    picture: str
    text: str = ""
    beside: bool = False
    """The picture stands beside the one before it."""
    control: bool = False


@dataclass(frozen=True)
class Question:
    ask: str
    options: tuple[str, ...]
    answer: int
    """For a prediction, the option that is right if its test passes. Else the other is."""
    why: str = ""
    test: Check | None = None
    """A prediction's own, where it asks for something else than the rule's first."""


@dataclass(frozen=True)
class Tool:
    """Where the same thing opens in the tool pages."""

    page: str
    label: str
    settings: Mapping[str, str]
    """`{name}` stands for the value of the lesson's control of that name."""


@dataclass(frozen=True)
class Source:
    title: str
    url: str = ""


@dataclass(frozen=True, eq=False)
class Lesson:
    slug: str
    title: str
    question: str
    minutes: int
    intro: str
    terms: tuple[str, ...]
    prediction: Question
    captions: tuple[Caption, ...]
    rule: tuple[Check, ...]
    paper: str
    ours: str
    """With `{figure:format}` fields, like `control` and the captions."""
    control: str
    differs: str
    quiz: tuple[Question, ...]
    tool: Tool
    sources: tuple[Source, ...]
    data: str
    controls: tuple[Control, ...] = ()
    model: str | None = None
    """The recommended one. None needs no model."""
    uses: tuple[str, ...] = ()
    """Models of pictures or sound, which `run` is given after any language model."""
    partner: bool = False
    """It runs a second model too."""
    live: bool = False
    """It trains networks while the visitor watches."""
    cover: str = ""
    """Its picture on the Course page, if not the first chart."""
    over_whole: Mapping[str, str] = field(default_factory=dict)
    """For each figure that can pass 100%, what that would mean."""

    @property
    def code(self) -> Any:
        return importlib.import_module(f"lrh_core.lessons.{self.slug.replace('-', '_')}.run")

    def figures(self, result: Any) -> dict[str, float]:
        return {name: round(float(np.mean(value)), 9) for name, value in self.code.figures(result).items()}

    def seeds(self, result: Any) -> list[dict[str, float]]:
        """Each network's own figures, if there are several."""
        figures = self.code.figures(result)
        if not all(map(np.ndim, figures.values())):
            return []
        return [dict(zip(figures, row, strict=True)) for row in np.array(list(figures.values())).T.round(9).tolist()]

    def by_seed(self, result: Any) -> list[str]:
        """For each test, every network's figure with its mark."""
        seeds = self.seeds(result)
        return [", ".join(map(check.marked, seeds)) for check in self.rule]

    def tally(self, result: Any) -> str:
        """How many of the networks pass by themselves, if there are several."""
        passed = [all(check.passes(figures) for check in self.rule) for figures in self.seeds(result)]
        return f"Taken singly, {sum(passed)} of {len(passed)} seeds pass every test." if passed else ""

    def verdict(self, result: Any) -> str:
        figures = self.figures(result)
        passed = [check.passes(figures) for check in self.rule]
        return REPLICATED if all(passed) else PARTLY if passed[0] else NOT_REPLICATED

    def tests(self, result: Any) -> list[tuple[str, str, str, str]]:
        """Each test's claim, what it needs, what was measured, and whether it passed."""
        figures = self.figures(result)
        return [
            (check.claim, check.needed, check.measured(figures), "passed" if check.passes(figures) else "failed")
            for check in self.rule
        ]

    def outcome(self, result: Any) -> tuple[str, str]:
        """The prediction that came true, and the test that says so."""
        figures = self.figures(result)
        check = self.prediction.test or self.rule[0]
        right = self.prediction.answer if check.passes(figures) else 1 - self.prediction.answer
        return self.prediction.options[right], f"{check.claim}: {check.measured(figures)} (needs {check.needed})."

    @property
    def pictures(self) -> Any:
        return importlib.import_module(f"lrh_core.lessons.{self.slug.replace('-', '_')}.view")

    def draw(self, result: Any) -> dict[str, Any]:
        return self.pictures.draw(result)

    def recorded(self, result: Any) -> Steps[dict[str, Any]]:
        """As `draw`, for a page with no server. A picture that would ask one holds its answers."""
        recorded = (yield from self.pictures.recorded(result)) if hasattr(self.pictures, "recorded") else {}
        return self.draw(result) | recorded

    def datasets(self) -> tuple[Dataset, ...]:
        """What the tool pages need beyond the built-in concepts."""
        return tuple(getattr(self.code, "datasets", tuple)())

    def settings(self, given: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
        """Every control's value, checked."""
        names = [control.name for control in self.controls]
        for name in given:
            if name not in names:
                raise LabError(f"This lesson has no control called '{name}'. It has: {', '.join(names) or 'none'}.")
        return tuple(
            (control.name, control.checked(given.get(control.name, control.default))) for control in self.controls
        )
