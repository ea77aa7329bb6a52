"""The outside judges of steered texts, and the prompts on which they judge. Choose no setting on these."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.measuring import markdown
from lrh_core.data.dataset import Dataset
from lrh_core.methods.edits import Edit
from lrh_core.models.language import LanguageModel, download
from lrh_core.models.values import Prompt, Sampling
from lrh_core.runtime.steps import finish
from lrh_core.tools import cues, likelihoods
from lrh_core.tools.steer.boosts import boosts
from lrh_core.tools.steer.effect import instructed
from lrh_core.tools.steer.steering import FREQUENCY_PENALTY, Steering

JUDGE = "facebook/bart-large-mnli"
JUDGE_OF_SENSE = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_PROMPTS = """It all started when|On my way to work,|The next thing I knew,|My sister called to say|Here is a thought:
Nobody expected that|In the morning we|The old man began to|What I like most is|Two days later,|The email said that
I looked up and saw|Sometimes I wonder|They had never seen|The first chapter is about|At the back of the room
Our plan was|People often ask me|Before dinner, she|Let me explain"""
PROMPTS = tuple(Prompt(text) for text in re.split(r"[|\n]", _PROMPTS))
_UNSTEERED_SEEDS = 3


@dataclass(frozen=True)
class Written:
    """One concept's texts under one condition, each after its prompt."""

    concept: str
    condition: str = field(compare=False)
    """The same texts under another name are judged only once."""
    prompts: Sequence[Prompt] = field(compare=False)
    texts: tuple[str, ...]

    @property
    def whole(self) -> list[str]:
        return [prompt.text + text for prompt, text in zip(self.prompts, self.texts, strict=True)]


def some_prompts(turn: int, count: int) -> list[Prompt]:
    """Concepts take turns through the prompts, so that all are used equally."""
    return [PROMPTS[(turn * count + at) % len(PROMPTS)] for at in range(count)]


def in_bfloat16(name: str) -> LanguageModel:
    return LanguageModel(replace(finish(download(name)).files, precision="bfloat16"))


def write(
    model: LanguageModel, prompts: Sequence[Prompt], sampling: Sampling, edits: Sequence[Edit] = ()
) -> tuple[str, ...]:
    return tuple(row.text for row in finish(model.generate(prompts, [edits] * len(prompts), sampling)))


def steered(model: LanguageModel, prompts: Sequence[Prompt], steering: Steering, strength: float) -> tuple[str, ...]:
    return write(model, prompts, Sampling(frequency_penalty=steering.frequency_penalty), steering.edits(strength))


def rivals(model: LanguageModel, dataset: Dataset, prompts: Sequence[Prompt]) -> list[Written]:
    """The two ways to the subject that need no direction."""
    _, instruction = cues.instructions(dataset, None)
    _, boost = finish(boosts(model, dataset, None))
    texts = {
        "asking": write(model, [instructed(prompt, instruction) for prompt in prompts], Sampling()),
        "raised logits": write(model, prompts, Sampling(frequency_penalty=FREQUENCY_PENALTY, logit_bias=boost)),
    }
    return [Written(dataset.classes[-1], condition, prompts, own) for condition, own in texts.items()]


def report_good_texts(model: LanguageModel, written: Sequence[Written], file: Path) -> None:
    """Print each condition's shares, and write every text to `file`, since the judges are easily pleased.

    A good text is on the topic, does not loop, and surprises the larger model no more than nine in ten unsteered ones.
    """
    unsteered = [write(model, PROMPTS, Sampling(seed=seed)) for seed in range(_UNSTEERED_SEEDS)]
    large = in_bfloat16(JUDGE_OF_SENSE)
    tokenizer = finish(large.tokenizer())

    def surprise(prompts: Sequence[Prompt], texts: Sequence[str]) -> np.ndarray:
        return finish(likelihoods.nll(large, tokenizer.encode(texts), prompts))

    bound = np.nanpercentile([surprise(PROMPTS, texts) for texts in unsteered], 90)
    print(f"Nine in ten unsteered texts have a surprise of under {bound:.2f} nats a token.")
    topics = _TopicJudge()

    @cache
    def judged(each: Written) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        on_topic = topics.finds(each.whole, each.concept)
        looping = np.array([loops(text) for text in each.texts])
        good = on_topic & ~looping
        if rows := np.flatnonzero(good).tolist():
            good[rows] = surprise([each.prompts[row] for row in rows], [each.texts[row] for row in rows]) <= bound
        return on_topic, looping, good

    marks: dict[str, list[tuple[bool, bool, bool]]] = {}
    with file.open("w", encoding="utf-8") as output:
        for each in written:
            on_topic, looping, good = judged(each)
            marks.setdefault(each.condition, []).extend(zip(on_topic, looping, good, strict=True))
            lines = zip(on_topic.astype(int), good.astype(int), map(repr, each.whole), strict=True)
            csv.writer(output, "excel-tab").writerows((each.concept, each.condition, *line) for line in lines)
    totals = (
        (condition, str(len(own)), *(f"{share:.1%}" for share in np.mean(own, axis=0)))
        for condition, own in marks.items()
    )
    print(markdown(("Condition", "Texts", "On the topic", "Loop", "Good"), totals))


class _TopicJudge:
    """Entailment against contradiction, as in zero-shot classification with several labels."""

    def __init__(self) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(JUDGE)
        self._network = AutoModelForSequenceClassification.from_pretrained(JUDGE, dtype=torch.bfloat16).eval()

    @torch.inference_mode()
    def finds(self, texts: Sequence[str], concept: str) -> np.ndarray:
        hypotheses = [f"This text is about {concept}."] * len(texts)
        inputs = self._tokenizer(list(texts), hypotheses, padding=True, return_tensors="pt")
        logits = self._network(**inputs, use_cache=False).logits
        labels = self._network.config.label2id
        return (logits[:, labels["entailment"]] > logits[:, labels["contradiction"]]).numpy()


def loops(text: str) -> bool:
    """Stricter than the app's own rule. A text of under eight words does not count either."""
    words = re.findall(r"[\w']+", text.lower())
    stems = Counter(word[:5] for word in words if word not in ENGLISH_STOP_WORDS and len(word) > 2)
    return len(words) < 8 or max(stems.values(), default=0) > 3 or len(set(pairwise(words))) < 0.85 * (len(words) - 1)
