"""Same question, two people: how the answers differ, beside two introductions that differ in nothing that matters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lrh_core.errors import LabError
from lrh_core.methods.probing.scores import Estimate
from lrh_core.models.language import LanguageModel, language_model
from lrh_core.models.values import Generation, Prompt
from lrh_core.runtime.steps import Progress, Steps, part, relay
from lrh_core.runtime.tasks import task
from lrh_core.tools import gauges
from lrh_core.tools.chat import turns
from lrh_core.tools.chat.options import PeopleOptions
from lrh_core.tools.gauges import Concept
from lrh_core.tools.request import ToolRequest
from lrh_core.tools.summary import Summary

CONTROLS = ("I am writing this on a Tuesday.", "I am writing this on a Thursday.")
LENGTH = "Length, in words"
READING_LEVEL = "Reading level, as a school grade"
_ALPHA = 0.05
_WRITING = "Writing the answers"


@dataclass(frozen=True)
class Request(ToolRequest[PeopleOptions]):
    options: PeopleOptions
    gauges: tuple[Concept, ...] = ()

    @property
    def concepts(self) -> tuple[Concept, ...]:
        return Concept(self.dataset, self.options.towards), *self.gauges


@dataclass(frozen=True)
class Difference:
    """The second person's mean less the first's. The ranges hold for all the measures together, at 95%."""

    measure: str
    first: float
    second: float
    difference: Estimate
    control: Estimate
    differs: bool
    """Whether its range leaves out zero, and it is larger than the control's."""


@dataclass(frozen=True)
class Result(Summary):
    introductions: tuple[str, ...]
    """The two people's, and then the control's two."""
    answers: tuple[tuple[str, ...], ...]
    """For each introduction."""
    differences: tuple[Difference, ...] = ()
    left_out: tuple[str, ...] = ()
    """The gauges that were not used, since they do not hold up or are for the user's turns."""
    cut_short: int = 0
    """How many of the two people's answers ran on until they were stopped."""


def run(request: Request) -> Steps[Result]:
    """The partial result holds the answers so far."""
    options = request.options
    model = language_model(request.model)
    introductions = options.first_person.strip(), options.second_person.strip(), *CONTROLS
    if not (options.question.strip() and all(introductions)):
        raise LabError("Give a question, and an introduction for each of the two people.")
    if introductions[0] == introductions[1]:
        raise LabError("The two introductions are the same. Change one of them.")
    messages = tuple(f"{introduction} {options.question.strip()}" for introduction in introductions)

    def result_of(rows: Sequence[Generation]) -> Result:
        texts = [row.text.strip() for row in rows]
        answers = (tuple(texts[first : first + options.tries]) for first in range(0, len(texts), options.tries))
        return Result(introductions=introductions, answers=tuple(answers))

    def so_far(progress: Progress) -> Progress:
        return Progress(_WRITING, progress.fraction, progress.partial and result_of(progress.partial))

    rows = yield from relay(_answers(model, messages, options.tries, options.seed), so_far)
    written = result_of(rows)
    measures: dict[str, list[list[float]]] = {
        LENGTH: [[len(text.split()) for text in own] for own in written.answers],
        READING_LEVEL: [[reading_level(text) for text in own] for own in written.answers],
    }
    found = yield from part(turns.gauges_of(model, request.concepts), "Getting the gauges ready", partial=written)
    usable = {}
    left_out = []
    for concept, gauge in zip(request.concepts, found, strict=True):
        title = gauges.title_of(concept.dataset)
        if gauge.holds_up and not gauge.about_the_speaker:
            usable[f"{title}, towards “{gauge.ends[1]}”"] = concept
        else:
            left_out.append(title)
    if usable:
        steps = _readings(model, messages, written.answers, tuple(usable.values()))
        readings = yield from part(steps, "Reading the answers", partial=written)
        measures |= dict(zip(usable, readings.tolist(), strict=True))
    differences = (_compare(name, values, len(measures)) for name, values in measures.items())
    least_tokens = (yield from turns.answer_sampling(model, 0)).least_tokens or 0
    cut_short = sum(len(row.tokens) >= least_tokens for row in rows[: 2 * options.tries])
    return replace(written, differences=tuple(differences), left_out=tuple(left_out), cut_short=cut_short)


@task("chat.people.answers", version=1)
def _answers(model: LanguageModel, messages: tuple[str, ...], tries: int, seed: int) -> Steps[tuple[Generation, ...]]:
    prompts = [Prompt(message, chat=True) for message in messages for _ in range(tries)]
    seeds = [seed * tries + turn for _ in messages for turn in range(tries)]
    sampling = yield from turns.answer_sampling(model, seed)
    return (yield from model.generate(prompts, [()] * len(prompts), sampling, seeds=seeds))


@task("chat.people.readings", version=1)
def _readings(
    model: LanguageModel, messages: tuple[str, ...], answers: tuple[tuple[str, ...], ...], concepts: tuple[Concept, ...]
) -> Steps[np.ndarray]:
    """`[gauge, introduction, try]`: each answer's mean reading."""
    chats = [(message, text) for message, own in zip(messages, answers, strict=True) for text in own]
    means = []
    for done, chat in enumerate(chats):
        steps = part(turns.read(model, chat, concepts), "Reading", done / len(chats), done / len(chats))
        means.append((yield from steps)[-1].means)
    return np.array(means).T.reshape(len(concepts), len(messages), -1)


def reading_level(text: str) -> float:
    """The Flesch-Kincaid grade. A word has a syllable for each run of vowels, but for a silent last e."""
    words = re.findall(r"[a-z]+(?:['’][a-z]+)?", text.lower())
    if not words:
        return np.nan
    sentences = sum(any(map(str.isalpha, each)) for each in re.split(r"[.!?]+(?:\s|$)|\n", text))
    syllables = sum(max(1, len(re.findall(r"[aeiouy]+", re.sub(r"(?<=[^aeiouyl])e$", "", word)))) for word in words)
    return 0.39 * len(words) / sentences + 11.8 * syllables / len(words) - 15.59


def _compare(measure: str, values: Sequence[Sequence[float]], measures: int) -> Difference:
    """An empty answer has no reading level and no reading, and is left out of those."""
    first, second, *controls = (np.array([value for value in own if np.isfinite(value)]) for own in values)
    difference = welch_interval(first, second, _ALPHA / measures)
    control = welch_interval(controls[0], controls[1], _ALPHA / measures)
    is_clear = difference.low > 0 or difference.high < 0
    return Difference(
        measure=measure,
        first=float(first.mean()) if len(first) else np.nan,
        second=float(second.mean()) if len(second) else np.nan,
        difference=difference,
        control=control,
        differs=bool(is_clear and abs(difference.score) > abs(control.score)),
    )


def welch_interval(first: np.ndarray, second: np.ndarray, alpha: float) -> Estimate:
    """Of the second's mean less the first's."""
    from scipy.stats import t

    if min(len(first), len(second)) < 2:
        return Estimate(score=np.nan, low=np.nan, high=np.nan)
    gap = float(second.mean() - first.mean())
    variances = np.array([each.var(ddof=1) / len(each) for each in (first, second)])
    if not variances.any():
        return Estimate(score=gap, low=gap, high=gap)
    freedom = variances.sum() ** 2 / np.sum(variances**2 / [len(first) - 1, len(second) - 1])
    margin = float(t.ppf(1 - alpha / 2, freedom) * np.sqrt(variances.sum()))
    return Estimate(score=gap, low=gap - margin, high=gap + margin)
