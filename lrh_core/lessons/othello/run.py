"""A move predictor holds the board as mine and theirs, and a vector flips a disc in it."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float

from lrh_core.lessons.othello import rules
from lrh_core.lessons.shared import shipped
from lrh_core.lessons.shared.versions import lesson_task
from lrh_core.methods.maps import rays
from lrh_core.runtime.steps import Progress, Steps, part

READINGS = {"Mine and theirs": "sides", "Black and white": "colours", "Untrained": "untrained"}
RANK = 30
"""How many numbers the factored probe has for each of the 36 squares."""
_GAMES = 300
_FLIPS = 800
_STAGE = "Testing on new games"


@dataclass(frozen=True, eq=False)
class Result:
    legal: float
    read: Float[np.ndarray, "reading layer all_squares_or_only_discs"]
    layers: tuple[int, ...]
    """Each reading's best, as chosen on other games."""
    errors: np.ndarray
    """With no push, the probe's and a random one."""
    ranks: tuple[int, ...]
    factored: Float[np.ndarray, "learned_or_random rank"]
    cosines: Float[np.ndarray, "rank square square"]
    """Between the learned square vectors."""
    reading: str = "sides"


def run(seed: int, reading: str) -> Steps[Result]:
    tested = yield from _test(seed)
    return replace(tested, reading=READINGS[reading])


def figures(result: Result) -> dict[str, float]:
    best = result.read[np.arange(3), list(result.layers)]
    sides, colours, untrained = best[:, 0]
    plain, flipped, random = result.errors
    factored = result.factored[0, result.ranks.index(RANK)]
    return {
        "legal": result.legal,
        "sides": sides,
        "discs": best[0, 1],
        "colours": colours,
        "untrained": untrained,
        "lead": sides - max(colours, untrained),
        "plain_errors": plain,
        "flipped_errors": flipped,
        "random_errors": random,
        "flipped": flipped / plain,
        "random": random / plain,
        "factored": factored,
        "factored_gap": max(sides, result.factored[0, -1]) - factored,
    }


@lesson_task
def _test(seed: int) -> Steps[Result]:
    yield Progress("Loading the network")
    from lrh_core.lessons.othello import board_probes, factored_probes, gpt

    games = gpt.games(gpt.TESTING, _FLIPS, seed)
    layers = tuple(shipped.record("othello-probes")["layers"][reading] for reading in READINGS.values())
    read = []
    ranks = factored_probes.RANKS
    for at, reading in enumerate(READINGS.values()):
        states, boards = yield from part(board_probes.positions(reading, games[:_GAMES]), _STAGE, at / 6, (at + 1) / 6)
        right = board_probes.probe(reading).read(states) == boards
        read.append(np.stack([right.mean(axis=(1, 2)), right[:, boards != rules.EMPTY].mean(axis=1)], axis=1))
        if reading == "sides":
            factored = [
                [np.mean(factored_probes.factors(kind, rank).read(states[layers[0]]) == boards) for rank in ranks]
                for kind in factored_probes.KINDS
            ]
    errors = []
    sides = board_probes.probe("sides")
    push = board_probes.push()
    for at, (pushed, random) in enumerate([(None, False), (push, False), (push, True)], start=3):
        flipping = board_probes.flip_errors(games, sides, pushed, random)
        errors.append((yield from part(flipping, _STAGE, at / 6, (at + 1) / 6)))
    legal = gpt.legal_share(board_probes.network("sides"), games[:_GAMES])
    squares = [rays(factored_probes.factors("learned", rank).embeddings()) for rank in ranks]
    cosines = np.stack([vectors @ vectors.T for vectors in squares])
    return Result(legal, np.array(read), layers, np.array(errors), ranks, np.array(factored), cosines)
