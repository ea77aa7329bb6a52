"""The judge of written text. It sees no direction and no activations, only how likely the unedited model finds words.

It reads a text twice: after an introduction to the concept's low end, and after one to its high end.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from lrh_core.data.contrasts import contrast
from lrh_core.data.dataset import OTHERS, Dataset
from lrh_core.methods.directions import shuffled_ends
from lrh_core.models.language import LanguageModel
from lrh_core.runtime.steps import Steps, part
from lrh_core.runtime.tasks import task
from lrh_core.tools.likelihoods import token_log_probs, totals

_SHOWN = 24
"""The most examples of each end in its introduction."""
_HELD_OUT = 16
"""Further examples of each end, which set the midpoint and test the judge."""
_EXAMPLE_WORDS = 14
_ON_TOPIC_NATS = 3.0
"""How much likelier a typed concept must make a text before the text counts as about it."""
_STEEPNESS = 3
"""Of the logistic function that turns log-odds into a score."""
_TELLING_NATS = 1.0
"""A token tells the ends apart if one introduction makes it this much likelier. Lesser tilts are mostly mood, and add
up: they made every cheerful text a hot one. Chosen by reading the test texts of `weather`, `sentiment` and `pirate`."""
_NO_TOPIC = "everyday life"


@dataclass(frozen=True, eq=False)
class Reading:
    """What the judge makes of some texts, with an entry for each."""

    log_odds: np.ndarray
    """That it is from the high end."""
    telling: np.ndarray
    """The log-likelihood ratio of its telling tokens alone."""
    nll: np.ndarray
    """After its prompt alone, in nats a token."""

    @property
    def lean(self) -> np.ndarray:
        """Which end it is nearer to."""
        return lean(self.log_odds)


@dataclass(frozen=True)
class Judge:
    introductions: tuple[str, str]
    midpoint: float = 0.0
    """The log-likelihood ratio at which a text belongs to neither end."""
    held_out: float | None = None
    """Its accuracy on examples that it was not shown, where there are any."""
    one_ended: bool = False
    """Whether the low end is merely the absence of the high one."""
    typical: tuple[float, float] | None = None
    """The median `Reading.telling` of each end's examples, where there are any."""
    nll_gap: float = 0.0
    """The mean NLL of the high end's examples, less that of the low end's."""

    @property
    def by_examples(self) -> bool:
        """Otherwise its ends are typed words."""
        return self.held_out is not None

    def read(self, model: LanguageModel, prompts: Sequence[str], endings: Sequence[Sequence[int]]) -> Steps[Reading]:
        tokenizer = yield from model.tokenizer()
        openings = tokenizer.encode(prompts)
        low_introduction, high_introduction = tokenizer.encode(self.introductions)

        def after(context: Sequence[int], before: Sequence[Sequence[int]], done: int) -> Steps[list[np.ndarray]]:
            steps = token_log_probs(model, context, before, endings)
            return part(steps, "Judging", done / 3, (done + 1) / 3)

        # The examples that set the midpoint had no prompt, and an English one would hide that French is a change.
        before: Sequence[Sequence[int]] = [[]] * len(endings) if self.by_examples else openings
        after_low = yield from after(low_introduction, before, done=0)
        after_high = yield from after(high_introduction, before, done=1)
        plain = totals((yield from after((), openings, done=2)))
        ratios = [high - low for low, high in zip(after_low, after_high, strict=True)]
        return Reading(
            log_odds=totals(after_high) - totals(after_low) - self.midpoint,
            telling=totals([ratio[abs(ratio) > _TELLING_NATS] for ratio in ratios]),
            nll=-plain / np.array([len(ending) or np.nan for ending in endings]),
        )

    def allowance(self, reading: Reading) -> np.ndarray:
        """How much of each text's NLL is no fault, since it is from the rarer end, as French is to an English model."""
        return abs(self.nll_gap) * (reading.lean if self.nll_gap > 0 else 1 - reading.lean)

    def score(self, reading: Reading) -> np.ndarray:
        """How far each text gets, from 0 at a typical example of the low end to 1 at one of the high end.

        A text that is about neither end still leans to one, but it scores near the middle. Typed words have no
        examples, so there the lean is the score.
        """
        if self.typical is None:
            return reading.lean
        low, high = self.typical
        gap = max(high - low, 2 * _TELLING_NATS)  # To reach an end takes one telling token at least.
        return np.clip(0.5 + (reading.telling - (low + high) / 2) / gap, 0, 1)


def of_words(words: Sequence[str]) -> Judge:
    low, high = (f"The following text is all about {word}.\n\n" for word in (_NO_TOPIC, *words)[-2:])
    one_ended = len(words) == 1
    return Judge(introductions=(low, high), midpoint=_ON_TOPIC_NATS if one_ended else 0.0, one_ended=one_ended)


@task("judge.judge", version=3)
def judge(model: LanguageModel, dataset: Dataset, towards: str | None = None) -> Steps[Judge]:
    """A dataset's ends are introduced by examples, and its other examples set the midpoint and the scale."""
    if dataset.words:
        as_typed = contrast(dataset, towards).ends == dataset.classes
        return of_words(dataset.words if as_typed else dataset.words[::-1])
    info = yield from model.require_writer()
    tokenizer = yield from model.tokenizer()
    between = contrast(dataset, towards)
    rows = [end[: _SHOWN + _HELD_OUT] for end in shuffled_ends(between.sides, dataset.split_groups, 0)]
    texts = [[" ".join(dataset.texts[row][:200].split()[:_EXAMPLE_WORDS]) for row in side] for side in rows]
    shown = max(1, min(_SHOWN, *(len(side) // 2 for side in texts)))
    low, high = (" ".join(side[:shown]) for side in texts)
    unset = Judge((low, high), one_ended=between.ends[0] == OTHERS)
    tests = [side[shown:] or side for side in texts]
    spaced = [f" {text}" for side in tests for text in side]
    endings = [tokens[: info.context // 2] for tokens in tokenizer.encode(spaced)]
    reading = yield from part(unset.read(model, [""] * len(endings), endings), "Getting the judge ready")
    low_log_odds, high_log_odds = np.split(reading.log_odds, [len(tests[0])])
    midpoint = float(np.median(low_log_odds) + np.median(high_log_odds)) / 2
    accuracy = ((low_log_odds < midpoint).mean() + (high_log_odds > midpoint).mean()) / 2
    typical_low, typical_high = (float(np.median(side)) for side in np.split(reading.telling, [len(tests[0])]))
    low_nll, high_nll = (float(np.nanmean(side)) for side in np.split(reading.nll, [len(tests[0])]))
    return replace(
        unset,
        midpoint=midpoint,
        held_out=float(accuracy),
        typical=(typical_low, typical_high),
        nll_gap=high_nll - low_nll,
    )


def lean(log_odds: np.ndarray) -> np.ndarray:
    """From 0 to 1, and steep, so that a mean is nearly the share that is nearer to the high end."""
    return 0.5 + 0.5 * np.tanh(_STEEPNESS * log_odds / 2)


def loops(text: str) -> bool:
    """Whether one word, in any of its forms, comes four times, or a fifth of the word pairs have come before."""
    words = re.findall(r"\w+", text.casefold())
    stems = Counter(word[:5] for word in words if len(word) > 3)
    pairs = list(pairwise(words))
    return max(stems.values(), default=0) > 3 or len(set(pairs)) < 0.8 * len(pairs)
