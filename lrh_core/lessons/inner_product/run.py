"""Park, Choe and Veitch 2023: unrelated concepts stand at right angles, once angles are measured the right way."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from lrh_core.errors import LabError
from lrh_core.lessons.shared import asking, tables
from lrh_core.lessons.shared.versions import lesson_task
from lrh_core.methods import inner_product as geometry
from lrh_core.methods.inner_product import InnerProduct, typical_overlap
from lrh_core.methods.maps import cosines
from lrh_core.models.language import LanguageModel
from lrh_core.models.values import Case
from lrh_core.runtime.steps import Progress, Steps

BASES = ("As it is", "Rotated", "Sheared")
PUSHES = np.arange(13)
_STEERED = "male → female"
_WATCHED = ("king", "queen", "kings")
_FEWEST_PAIRS = 3
_LISTED = 6


@dataclass(frozen=True, eq=False)
class Concepts:
    names: tuple[str, ...]
    directions: np.ndarray
    product: InnerProduct
    agreeing: float
    """The share of pairs that point the way of their concept's other pairs."""
    agreeing_by_luck: float


@dataclass(frozen=True, eq=False)
class Result:
    concepts: Concepts
    basis: str
    ordinary: Float[np.ndarray, "basis concept concept"]
    causal: Float[np.ndarray, "basis concept concept"]
    unrelated: float
    """The typical overlap under a product that stretches as much, but in random directions."""
    prompt: str
    words: tuple[tuple[str, ...], ...]
    """`[push][rank]`"""
    chances: Float[np.ndarray, "push rank"]
    moved: Float[np.ndarray, "real_or_random queen_or_kings"]
    """What a push of 1 adds to the log-odds of queen, and of kings, against king."""


def run(model: LanguageModel, seed: int, basis: str, prompt: str) -> Steps[Result]:
    measured = yield from concepts(model, tables.grouped("word-pairs"), seed)
    transformer = yield from model.load_writer()
    width = measured.directions.shape[1]
    changes = np.eye(width), geometry.rotation(width, seed), geometry.shear(width, seed)
    ordinary = np.array(
        [cosines(directions, directions) for directions in (measured.directions @ change for change in changes)]
    )
    causal = np.array([measured.product.in_basis(change).cosines(measured.directions @ change) for change in changes])
    unrelated = typical_overlap(measured.product.in_basis(changes[1]).cosines(measured.directions))

    read = yield from transformer.experiments.run_steps(
        [Case(asking.tokens(transformer, prompt))], [transformer.info.blocks]
    )
    push = measured.product.steering_vector(measured.directions[measured.names.index(_STEERED)])
    pushes = np.stack([push, asking.random_like(push, np.random.default_rng(seed))]).astype(np.float32)
    effects = pushes @ transformer.experiments.unembedding().T
    logits = transformer.experiments.logits(read.states[0]) + np.outer(PUSHES, effects[0])
    chances = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
    best = np.argsort(-chances, axis=1)[:, :_LISTED]
    watched = effects[:, asking.first_tokens(transformer, _WATCHED)]
    return Result(
        *(measured, basis, ordinary, causal, unrelated, prompt, tuple(asking.spelt(transformer, row) for row in best)),
        *(np.take_along_axis(chances, best, axis=1), watched[:, 1:] - watched[:, :1]),
    )


@lesson_task
def concepts(model: LanguageModel, pairs: Mapping[str, tables.Pairs], seed: int) -> Steps[Concepts]:
    """Only words that are one token count. King and queen are left out, to test the push on."""
    transformer = yield from model.load_writer()
    draws = np.random.default_rng(seed)
    yield Progress("Measuring every word's vector", 0.5)
    words = transformer.experiments.unembedding()
    differences = {}
    for name, word_pairs in pairs.items():
        spelt = [
            [asking.word_tokens(transformer, word) for word in pair] for pair in word_pairs if _WATCHED[0] not in pair
        ]
        whole = sorted({one + other for one, other in spelt if len(one) == len(other) == 1 and one != other})
        if len(whole) >= _FEWEST_PAIRS:
            differences[name] = np.diff(words[np.array(whole)], axis=1)[:, 0]
    if len(differences) < 3 or (_STEERED in pairs and _STEERED not in differences):
        raise LabError("This model splits most English words into pieces. Choose one such as SmolLM2 or GPT-2.")
    product = geometry.causal_product(words)
    random = [np.diff(words[draws.choice(len(words), (len(gaps), 2))], axis=1)[:, 0] for gaps in differences.values()]
    agreeing = (
        float(np.mean(np.concatenate([geometry.agreement(product.whiten(gaps)) for gaps in groups]) > 0))
        for groups in (list(differences.values()), random)
    )
    directions = np.array([gaps.mean(axis=0) for gaps in differences.values()])
    return Concepts(tuple(differences), directions, product, *agreeing)


def figures(result: Result) -> dict[str, float]:
    ordinary = typical_overlap(result.ordinary[0])
    causal = typical_overlap(result.causal[0])
    (queen, kings), (random_queen, _) = result.moved
    return {
        "ordinary": ordinary,
        "causal": causal,
        "random_product": result.unrelated,
        "shrinks": asking.ratio(min(ordinary, result.unrelated), causal),
        "agreeing": result.concepts.agreeing,
        "agreeing_by_luck": result.concepts.agreeing_by_luck,
        "queen": queen,
        "kings": kings,
        "random_queen": random_queen,
        "selective": queen - max(abs(kings), abs(random_queen)),
    }
