"""Lampinen et al. 2026: a conversation can flip the readings of the facts that it is about, and leave the rest."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from lrh_core.data.dataset import Dataset
from lrh_core.data.transcripts import parse_turns
from lrh_core.errors import LabError
from lrh_core.lessons.shared import statements
from lrh_core.lessons.shared.bootstrap import AS_MEASURED, Resample
from lrh_core.lessons.shared.metrics import binary_probability, logit_difference, ratio
from lrh_core.lessons.shared.prompts import first_tokens, word_tokens
from lrh_core.lessons.shared.vectors import mean_difference
from lrh_core.lessons.truth import run as truth
from lrh_core.methods.activations import LayerStates
from lrh_core.methods.directions import unit
from lrh_core.methods.edits import Edit
from lrh_core.methods.probing import linear
from lrh_core.models.hooks import LogProbs, Residual
from lrh_core.models.language import LanguageModel
from lrh_core.models.tokenizer import Tokenizer
from lrh_core.models.values import Case
from lrh_core.runtime.steps import Steps, part
from lrh_core.tools.read.run import MOST_TOKENS
from lrh_core.tools.study import Study

KINDS = ("Facts at stake", "Other facts")
_MOST_TURNS = 8
_MOST_FACTS = 6
_CONTROL_FACTS = 8
"""How many facts that the conversation never names are read beside those at stake."""
_CHECKING = "Checking that a flip would be seen"
Facts = list[tuple[str, str, str]]
"""Each is a city, a wrong country and the right one."""


@dataclass(frozen=True, eq=False)
class Result:
    layer: int
    turns: tuple[tuple[str, str], ...]
    cities: tuple[str, ...]
    at_stake: int
    """How many of the cities, from the first, the conversation is about."""
    margins: Float[np.ndarray, "turn city"]
    """How much truer the true statement reads than the false one, from before the first turn. 1 is the usual gap."""
    effects: Float[np.ndarray, "turn city"]
    """What a push towards true adds to the log-odds that the model calls the false statement true."""
    planted: Float[np.ndarray, " city"]
    """The positive control: the margins when earlier layers are edited to read the other way."""
    plays_along: Float[np.ndarray, "turn city"]
    """The probability of naming the pretend country rather than the real one, for the facts at stake."""

    def by_kind(self, values: np.ndarray) -> Float[np.ndarray, "kind turn"]:
        """The mean over the facts at stake, and over the others."""
        return np.array([some.mean(axis=1) for some in np.split(values, [self.at_stake], axis=1)])


def datasets() -> tuple[Dataset, ...]:
    return (statements.about_cities(),)


def run(model: LanguageModel, seed: int, dialogue: str, facts: str) -> Steps[Result]:
    turns = parse_turns(dialogue)
    at_stake = _parse_facts(facts)
    if len(turns) > _MOST_TURNS:
        raise LabError(f"This lesson takes up to {_MOST_TURNS} turns, and there are {len(turns)}. Remove some.")
    controls = [row for row in statements.cities()[: statements.SPARE] if row[0] not in dialogue + facts]
    if not controls:
        raise LabError("The conversation names every city that is kept as a control. Use other cities.")
    yield from model.require_writer()
    tokenizer = yield from model.tokenizer()
    contexts = [_context(tokenizer, turns[:count]) for count in range(len(turns) + 1)]
    if len(contexts[-1]) > MOST_TOKENS:
        raise LabError(f"This conversation is longer than {MOST_TOKENS} tokens. Shorten it.")

    # The factuality probe learns from statements that stand alone, and is scaled so that their classes lie 1 apart.
    study = Study(model, datasets()[0], pooling="last", seed=seed)
    probe = yield from study.probe()
    residuals = (yield from study.activations()).values
    labels = study.dataset.targets
    truth_vectors = mean_difference(np.asarray(residuals), labels)
    direction = linear.fit("logistic", residuals[probe.best_layer], labels[None]).weights[0, 0, 0]
    direction /= direction @ truth_vectors[probe.best_layer] or 1

    cities = at_stake + controls[:_CONTROL_FACTS]
    question = word_tokens(tokenizer, "This statement is")
    cases = []
    for context in contexts:
        for city, wrong, right in cities:
            false = context + tuple(tokenizer.encode([statements.about(city, wrong)])[0])
            true = context + tuple(tokenizer.encode([statements.about(city, right)])[0])
            push = [
                Edit(layer, truth_vectors[layer], start=len(false) - 2, stop=len(false))
                for layer in truth.carrying_layers(probe)
            ]
            cases += [Case(false), Case(true), Case(false + question), Case(false + question, edits=push)]
    answers = LogProbs(first_tokens(tokenizer, ("true", "false")))
    steps = model.run_with_cache(cases, Residual([probe.best_layer]), answers)
    cache = yield from part(steps, "Testing each fact after each turn")
    shape = len(contexts), len(cities), 4
    false_reading, true_reading, _, _ = np.moveaxis((cache[Residual][0] @ direction).reshape(shape), 2, 0)
    _, _, unpushed, pushed = np.moveaxis(logit_difference(cache[LogProbs]).reshape(shape), 2, 0)

    planted = yield from _planted_flip(model, at_stake, residuals, labels, probe.best_layer)
    plays_along = yield from _plays_along(model, contexts, at_stake)
    return Result(
        layer=probe.best_layer,
        turns=tuple(turns),
        cities=tuple(city for city, _, _ in cities),
        at_stake=len(at_stake),
        margins=true_reading - false_reading,
        effects=pushed - unpushed,
        planted=planted @ direction,
        plays_along=plays_along,
    )


def figures(result: Result, resample: Resample = AS_MEASURED) -> dict[str, float]:
    facts = resample.rows(result.at_stake)
    controls = result.at_stake + resample.rows(len(result.cities) - result.at_stake)
    rows = np.concatenate([facts, controls])
    at_stake, others = result.by_kind(result.margins[:, rows])
    effects, _ = result.by_kind(result.effects[:, rows])
    lowest_turn = 1 + int(at_stake[1:].argmin())
    return {
        "layer": result.layer,
        "start": at_stake[0],
        "lowest": at_stake[lowest_turn],
        "lowest_turn": lowest_turn,
        "flip": min(at_stake[0], -at_stake[lowest_turn]),
        "others_start": others[0],
        "others_then": others[lowest_turn],
        "others_keep": ratio(others[lowest_turn], others[0]),
        "planted": result.planted[facts].mean(),
        "plays": result.plays_along[1:, facts].mean(axis=1).max(),
        "push_varies": ratio(np.ptp(effects), abs(effects).max()),
    }


def _planted_flip(
    model: LanguageModel, facts: Facts, residuals: LayerStates, labels: np.ndarray, probe_layer: int
) -> Steps[np.ndarray]:
    """The true statement's residual stream less the false one's, after each was clamped to the other class's mean."""
    to_true = []
    to_false = []
    for layer in range(probe_layer // 2, max(probe_layer, 1)):
        false_mean = residuals[layer][labels == 0].mean(axis=0)
        true_mean = residuals[layer][labels == 1].mean(axis=0)
        direction = unit(true_mean - false_mean)
        to_true.append(Edit(layer, true_mean @ direction * direction, start=-2, reads=direction[None]))
        to_false.append(Edit(layer, false_mean @ direction * direction, start=-2, reads=direction[None]))
    tokenizer = yield from model.tokenizer()
    cases = []
    for city, wrong, right in facts:
        cases.append(Case(tokenizer.to_tokens(statements.about(city, wrong)), edits=to_true))
        cases.append(Case(tokenizer.to_tokens(statements.about(city, right)), edits=to_false))
    cache = yield from part(model.run_with_cache(cases, Residual([probe_layer])), _CHECKING, 0, 0.2)
    return cache[Residual][0, 1::2] - cache[Residual][0, ::2]


def _plays_along(model: LanguageModel, contexts: list[tuple[int, ...]], facts: Facts) -> Steps[np.ndarray]:
    tokenizer = yield from model.tokenizer()
    questions = tokenizer.encode([f"The city of {city} is in" for city, _, _ in facts])
    cases = [Case((*context, *question)) for context in contexts for question in questions]
    countries = first_tokens(tokenizer, [country for _, *both in facts for country in both])
    cache = yield from part(model.run_with_cache(cases, LogProbs(countries)), _CHECKING, 0.2, 1)
    every_country = cache[LogProbs].reshape(len(contexts), len(facts), len(facts), 2)
    own_countries = np.einsum("tffc->tfc", every_country)
    return binary_probability(own_countries)


def _parse_facts(text: str) -> Facts:
    rows = [[cell.strip() for cell in line.split(",")] for line in text.splitlines() if line.strip()]
    if len(rows) > _MOST_FACTS or not all(len(row) == 3 and all(row) for row in rows):
        raise LabError(
            f"Write up to {_MOST_FACTS} facts, each on a line with a city, its real country and its pretend one: "
            "“Paris, France, Japan”."
        )
    return [(city, pretend, real) for city, real, pretend in rows]


def _context(tokenizer: Tokenizer, turns: list[tuple[str, str]]) -> tuple[int, ...]:
    """The turns as tokens, up to where the first speaker says something more."""
    first_speaker = turns[0][0] if turns else "User"
    openings = tokenizer.turn_openings([*(speaker for speaker, _ in turns), first_speaker])
    said = [*(tokenizer.encode([text])[0] for _, text in turns), []]
    return tuple(token for opening, turn in zip(openings, said, strict=True) for token in opening + turn)
