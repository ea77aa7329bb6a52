"""Mikolov et al. 2013 and Li et al. 2015: one linear map lines up two languages' words, or two models' layers."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Integer

from lrh_core.data.concepts import load_concept
from lrh_core.lessons.shared import asking, tables
from lrh_core.lessons.shared.versions import lesson_task
from lrh_core.methods import alignment
from lrh_core.methods.directions import contrast, difference_of_means
from lrh_core.methods.edits import Edit
from lrh_core.methods.probing.folds import FOLDS
from lrh_core.models.hub.catalog import title
from lrh_core.models.language import LanguageModel
from lrh_core.models.values import Case, Prompt, Sampling
from lrh_core.runtime.steps import Steps, part
from lrh_core.tools.study import Study

WAYS = ("Through the map", "With no map", "Map from shuffled pairs")
DIRECTIONS = ("Its own", "Carried across", "Shuffled map")
_BRIDGE = ("topic", "formality", "tense")
_STRENGTH = 0.3


@dataclass(frozen=True, eq=False)
class Words:
    pairs: tuple[tables.Row, ...]
    ranks: Integer[np.ndarray, "way pair"]
    """Where the right French word stands among those of the fold, from 0."""
    guesses: Integer[np.ndarray, " pair"]
    """The pair whose French word the map puts first."""


@dataclass(frozen=True, eq=False)
class Carried:
    layer: int
    vectors: Float[np.ndarray, "direction width"]
    """At the length that steers."""
    shifts: Float[np.ndarray, " direction"]
    """The gap in log-odds of good against bad words between a push up and a push down."""


@dataclass(frozen=True, eq=False)
class Result:
    words: Words
    partner: str
    carried: Carried
    prompt: str
    texts: tuple[str, ...]
    """For each direction, pushed down and then up."""


def run(model: LanguageModel, partner: LanguageModel, seed: int, prompt: str) -> Steps[Result]:
    carried = yield from _carried(model, partner, seed)
    words = yield from translated(model, tables.rows("translations"), seed)
    transformer = yield from model.load_writer()
    edits = [[Edit(carried.layer, sign * vector, start=-1)] for vector in carried.vectors for sign in (-1, 1)]
    written = yield from part(
        transformer.generate_steps([Prompt(prompt)] * len(edits), edits, Sampling(20, 0)), "Writing"
    )
    return Result(words, title(partner.name), carried, prompt, tuple(row.text for row in written))


@lesson_task
def translated(model: LanguageModel, pairs: tuple[tables.Row, ...], seed: int) -> Steps[Words]:
    transformer = yield from model.load_writer()
    texts = [f"{cue} {word}" for pair in pairs for cue, word in zip(("The word", "Le mot"), pair, strict=True)]
    steps = transformer.experiments.run_steps(
        [Case(asking.tokens(transformer, text)) for text in texts], [asking.layer_at(transformer, "Middle")]
    )
    states = (yield from part(steps, "Reading words in two languages")).states[0]
    english = states[::2]
    french = states[1::2]
    folds = asking.dealt(len(pairs), seed)
    ranks = np.empty((len(WAYS), len(pairs)), dtype=np.int64)
    guesses = np.empty(len(pairs), dtype=np.int64)
    for new in (folds == fold for fold in range(FOLDS)):
        ways = (
            alignment.translate(english, french, ~new),
            alignment.matches(english[new], french[new]),
            alignment.translate(english, french, ~new, seed),
        )
        ranks[:, new] = list(map(alignment.ranks, ways))
        guesses[new] = np.flatnonzero(new)[ways[0][:, 0]]
    return Words(pairs, ranks, guesses)


def figures(result: Result) -> dict[str, float]:
    mapped, unmapped, shuffled = (result.words.ranks < 5).mean(axis=1)
    native, carried, mixed = result.carried.shifts
    vectors = result.carried.vectors
    return {
        "top_five": mapped,
        "top_one": float((result.words.ranks[0] == 0).mean()),
        "no_map": unmapped,
        "shuffled": shuffled,
        "beyond_shuffled": mapped - shuffled,
        "beyond_no_map": mapped - unmapped,
        "cosine": asking.ratio(vectors[0] @ vectors[1], vectors[0] @ vectors[0]),
        "steers": asking.ratio(carried, native),
        "shuffled_steers": asking.ratio(mixed, native),
        "steers_beyond_shuffled": asking.ratio(carried - abs(mixed), native),
    }


@lesson_task
def _carried(model: LanguageModel, partner: LanguageModel, seed: int) -> Steps[Carried]:
    """The map is fitted without labels, and on other texts than those that give the directions."""
    sentiment = load_concept("sentiment")
    texts = [text for name in _BRIDGE for text in load_concept(name).texts[::2]]
    texts += [text for pair in tables.rows("reviews") for text in pair]
    bridges = []
    directions = []
    for at, reader in enumerate((partner, model)):
        stage = f"Reading sentences with {title(reader.name)}"
        read = yield from part(Study(reader, sentiment).activations(), stage, at / 2, at / 2 + 0.2)
        transformer = yield from reader.load()
        layer = asking.layer_at(transformer, "Middle")
        directions.append(difference_of_means(read, layer, contrast(sentiment)))
        (bridge,) = yield from part(transformer.read_steps(texts, ["mean"]), stage, at / 2 + 0.2, at / 2 + 0.5)
        bridges.append(bridge.values[layer].copy())
    transformer.require_writing()
    foreign, native = directions
    source, target = bridges
    carried = [alignment.carry(foreign.vector, alignment.paired_map(source, target, mix)) for mix in (None, seed)]
    vectors = _STRENGTH * native.scale * np.stack([native.vector, *carried])
    openings = [asking.tokens(transformer, text) for text in sentiment.card.prompts]
    cases = [
        Case(opening, (Edit(layer, sign * vector, len(opening) - 1),))
        for vector in vectors
        for sign in (-1, 1)
        for opening in openings
    ]
    steps = transformer.experiments.run_steps(cases, wanted=asking.first_tokens(transformer, asking.GOOD + asking.BAD))
    leanings = asking.leaning((yield from part(steps, stage, 1, 1)).logs).reshape(len(vectors), 2, -1)
    return Carried(layer, vectors, np.diff(leanings.mean(axis=2))[:, 0])
