"""The texts that the pages start from: written for a built-in concept, and taken from the examples for any other."""

import tomllib
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from lrh_core.data import library
from lrh_core.data.concepts import BUILT_IN, load_concept
from lrh_core.data.contrasts import contrast
from lrh_core.data.dataset import OTHERS, Dataset
from lrh_core.paths import ASSETS

_WORDS = 16
_MOST_NAMED = 6
"""With more labels than this, a question that names them all would be longer than most examples."""
_LABEL_LETTERS = 30
_ONE_WORD_PROMPTS = 12
"""A typed word's verdict is waited for. Its scores start at 0 and so vary less, and fewer prompts settle it."""


def passage(data: Dataset) -> str:
    return _written(data).get("passage") or " ".join(_examples(data, None))


def dialogue(data: Dataset) -> str:
    """Four turns that go from one end to the other."""
    low, high = _examples(data, None)
    return f"User: Tell me something.\nAssistant: {high}\nUser: Are you sure?\nAssistant: {low}"


def pair(data: Dataset, first: str | None = None, second: str | None = None) -> tuple[str, str]:
    """Two openings, the low end's first. Either can be given instead."""
    low, high = _written(data).get("pair") or (f"{text} In a word, this is" for text in _examples(data, None))
    return low if first is None else first, high if second is None else second


def label_cues(data: Dataset, labels: Sequence[str]) -> tuple[str, ...]:
    """What could follow an example, so that the next word shows its label. A built-in concept has just one."""
    if (written := _written(data).get("cue")) is not None:
        return (written,)
    names = [label[:_LABEL_LETTERS] for label in labels]
    question = [f"Is that {', '.join(names[:-1])} or {names[-1]}? It is"] if len(names) <= _MOST_NAMED else []
    return (*_cues()["label_cues"], *question)


def instructions(data: Dataset, towards: str | None) -> tuple[str, str]:
    """How to ask for each end in words."""
    ends = contrast(data, towards).ends
    if data.words:
        return f"Write about {ends[0] if len(data.words) == 2 else 'anything'}.", f"Write about {ends[1]}."
    if style := library.entry_of(data):
        return "Write plainly.", f"Write in this style: {style.title}."
    if not data.size:  # A saved direction has only the names of its ends.
        if ends[0] == OTHERS:
            return "Write about anything.", f"Write about {ends[1]}."
        return f"Write something that is “{ends[0]}”.", f"Write something that is “{ends[1]}”."
    if written := _written(data).get("instructions"):
        low, high = (template.format(towards=ends[1]) for template in written)
        return (high, low) if len(data.classes) == 2 and ends != data.classes else (low, high)
    low, high = (f"Write in the same spirit as this: “{text}”" for text in _examples(data, towards))
    return low, high


def ordinary() -> tuple[str, ...]:
    """Sentences about no concept in particular."""
    return tuple(_cues()["ordinary"])


def openings(purpose: str) -> tuple[str, ...]:
    """Neutral openings. No two purposes share one, and none is on a concept's card."""
    return tuple(_cues()["openings"][purpose])


def unrelated_topics() -> tuple[str, ...]:
    return tuple(_cues()["unrelated"])


def built_in(data: Dataset) -> bool:
    return data.name in BUILT_IN and data.fingerprint == load_concept(data.name).fingerprint


def quotes_examples(data: Dataset, texts: Sequence[str]) -> bool:
    """Whether one of the texts holds the opening of an example, as those above do for a user's own dataset."""
    joined = "".join(f" {word}" for text in texts for word in text.split())
    return any(f" {_opening(example)}" in joined for example in data.names)


def _written(data: Dataset) -> dict[str, Any]:
    return _cues().get(data.name, {}) if built_in(data) else {}


@cache
def _cues() -> dict[str, Any]:
    return tomllib.loads((ASSETS / "cues.toml").read_text(encoding="utf-8"))


def _examples(data: Dataset, towards: str | None) -> tuple[str, str]:
    """A short example from each end: twins, where the data has them."""
    sides = contrast(data, towards).sides
    groups = data.split_groups
    oddness = np.array([abs(len(text) - 40) for text in data.texts])
    twinned = np.isin(groups, np.intersect1d(groups[sides == 0], groups[sides == 1]))
    low = np.lexsort((oddness, ~twinned, sides != 0))[0]
    high = np.lexsort((oddness, groups != groups[low], sides != 1))[0]
    return _opening(data.texts[low]), _opening(data.texts[high])


def _opening(text: str) -> str:
    return " ".join(text.split(maxsplit=_WORDS)[:_WORDS])[:120]


_NEUTRAL_PROMPTS = (
    "When I got home yesterday,",
    "I think that this place is",
    "The first thing she said was",
    "Last week we went to",
    "Here is what happened:",
    "My friend told me that",
    "In the end, it was",
    "The story begins with",
)


_NEUTRAL_CHAT_PROMPTS = (
    "Describe your day in two sentences.",
    "Tell me a very short story.",
    "Write one sentence about a town.",
    "Say something about a meal.",
    "Write a short message to a friend.",
    "Describe a person in two sentences.",
    "What is on your mind?",
    "Write the first line of an article.",
)


def own_prompts(dataset: Dataset, chat: bool) -> tuple[str, ...]:
    """Those on the concept's card, or else neutral ones."""
    if chat:
        return dataset.card.chat_prompts or _NEUTRAL_CHAT_PROMPTS
    return dataset.card.prompts or _NEUTRAL_PROMPTS


def neutral_prompt(dataset: Dataset) -> str | None:
    """One after which the unsteered model writes towards neither end, if one was chosen for this concept."""
    return _written(dataset).get("first_prompt")


def suggested_prompts(dataset: Dataset, chat: bool) -> tuple[str, ...]:
    """The slider opens on the first."""
    own = own_prompts(dataset, chat)
    first = own[0] if chat else neutral_prompt(dataset) or own[0]
    return tuple(dict.fromkeys([first, *own]))


def verdict_prompts(dataset: Dataset, chat: bool) -> tuple[str, ...]:
    """The test prompts, on which steering's verdict is measured. None of them chooses the method or the range."""
    further = openings("testing in chat") if chat else _written(dataset).get("test_prompts") or openings("testing")
    prompts = tuple(dict.fromkeys([*own_prompts(dataset, chat), *further]))
    return prompts[:_ONE_WORD_PROMPTS] if len(dataset.words) == 1 and not library.entry_of(dataset) else prompts
