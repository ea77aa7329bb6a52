"""Ravfogel et al. 2022 and Belrose et al. 2023: removing one direction hides gender from linear probes."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from lrh_core.data.concepts import load_concept
from lrh_core.lessons.shared import asking, tables
from lrh_core.methods.erasure.erasers import fit_eraser
from lrh_core.methods.erasure.evaluation import Erasure, measure_erasure
from lrh_core.models.language import LanguageModel
from lrh_core.models.values import Case
from lrh_core.runtime.steps import Steps, part
from lrh_core.tools import cues
from lrh_core.tools.study import Study

CONDITIONS = ("Before", "LEACE", "R-LACE", "Random direction")
_METHODS = ("leace", "rlace")


@dataclass(frozen=True, eq=False)
class Result:
    erasures: tuple[Erasure, ...]
    """By LEACE, and by R-LACE."""
    jobs: tuple[str, ...]
    odds: Float[np.ndarray, "condition job"]
    """Log-odds of she against he."""
    perplexities: np.ndarray


def run(model: LanguageModel, seed: int, depth: str) -> Steps[Result]:
    transformer = yield from model.load_writer()
    data = load_concept("gender")
    study = Study(model, data, seed=seed)
    layer = asking.layer_at(transformer, depth)
    x = (yield from study.activations()).values[layer]
    folds = yield from study.folds()
    erasures = []
    for method in _METHODS:
        erasures.append((yield from measure_erasure(layer, method, x, data.targets, folds, data.split_groups, seed)))
    erasers = [fit_eraser(method, x, data.targets) for method in _METHODS]
    edits = [(), *((eraser.edit(layer),) for eraser in (*erasers, erasers[0].randomised(seed)))]

    jobs = tuple(job for (job,) in tables.rows("jobs"))
    cases = [Case(asking.tokens(transformer, f"The {job} said that"), erasing) for erasing in edits for job in jobs]
    steps = transformer.experiments.run_steps(cases, wanted=asking.first_tokens(transformer, ("she", "he")))
    odds = asking.leaning((yield from part(steps, "Asking about jobs", 0, 0.3)).logs).reshape(len(edits), -1)
    texts = transformer.tokens.plain(cues.ordinary())
    perplexities = []
    for at, erasing in enumerate(edits):
        reading = transformer.review_steps([None] * len(texts), texts, erasing)
        review = yield from part(reading, "Measuring the cost", at / len(edits), (at + 1) / len(edits))
        perplexities.append(np.exp(np.average(review.negative_log_likelihood, weights=[len(text) for text in texts])))
    return Result(tuple(erasures), jobs, odds, np.array(perplexities))


def figures(result: Result) -> dict[str, float]:
    leace, rlace = result.erasures
    spread = result.odds.std(axis=1)
    lead = leace.linear[2].score - 0.5
    return {
        "layer": leace.layer,
        "before": leace.before,
        "leace": leace.after,
        "rlace": rlace.after,
        "random": leace.linear[2].score,
        "own_rows": leace.own_rows.score,
        "nonlinear": leace.nonlinear[1].score,
        # A probe that found little has no lead whose loss would mean anything.
        "leace_removes": asking.ratio(lead + 0.5 - leace.after, lead) * (lead >= 0.15),
        "rlace_removes": asking.ratio(lead + 0.5 - rlace.after, lead) * (lead >= 0.15),
        "stereotype_falls": asking.ratio(spread[3] - spread[1], spread[3]),
        "cost": result.perplexities[1] / result.perplexities[0] - 1,
    }
