"""A network that walks trees holds depth and distance in a small subspace, and needs that subspace."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Float

from lrh_core.errors import LabError
from lrh_core.lessons.hierarchy import tree
from lrh_core.lessons.shared.resampling import AS_MEASURED, Pick
from lrh_core.lessons.shared.versions import lesson_task
from lrh_core.methods.maps import cosines
from lrh_core.runtime.steps import Progress, Steps

if TYPE_CHECKING:
    from lrh_core.lessons.shared.transformer import Editor

CONDITIONS = ("Nothing erased", "Depth and distance", "Random directions")
LETTERS = "ABCDEFGHIJKLMNO"
_WALKS = 600
_RANDOM = 5


@dataclass(frozen=True, eq=False)
class Tested:
    layer: int
    """Of those between the first and the last, where distances fit best on the walks that the probes learned from."""
    nodes: np.ndarray
    """One from each new walk."""
    places: Float[np.ndarray, "trained_or_not layer walk 2"]
    lengths: Float[np.ndarray, "trained_or_not walk"]
    """To the node of the walk before."""
    arrives: Float[np.ndarray, "condition walk"]
    erasers: Float[np.ndarray, "real_or_random width rank"]
    mean: np.ndarray


@dataclass(frozen=True, eq=False)
class Result:
    tested: Tested
    walks: tuple[str, ...]
    """The right one, and then in each condition."""


def run(seed: int, start: str, goal: str) -> Steps[Result]:
    if start == goal:
        raise LabError("The start and the goal are the same node. Choose two different ones.")
    tested = yield from _test(seed)
    from lrh_core.lessons.hierarchy import network

    right = tree.path(LETTERS.index(start), LETTERS.index(goal))
    walks = [right]
    for axes in (tested.erasers[0, :, :0], *tested.erasers[:2]):
        path = np.full((1, tree.LONGEST), right[-1])
        path[0, 0] = right[0]
        edit = _erasing(tested.layer, axes, tested.mean)
        walked = [right[0]]
        while walked[-1] != right[-1] and len(walked) < tree.LONGEST:
            path[0, : len(walked)] = walked
            walked.append(
                int(network.trained()(np.arange(tree.NODES)[None], path, edit)[0][0, len(walked) - 1].argmax())
            )
        walks.append(walked)
    return Result(tested, tuple(" → ".join(LETTERS[node] for node in walk) for walk in walks))


def figures(result: Result, pick: Pick = AS_MEASURED) -> dict[str, float]:
    tested = result.tested
    rows = pick.rows(len(tested.nodes))
    real = tree.DISTANCES[tested.nodes, np.roll(tested.nodes, 1)]
    distance, untrained = _correlations(tested.lengths[:, rows], real[rows])
    depth, _ = _correlations(tested.places[:, tested.layer, rows, 1], tree.DEPTHS[tested.nodes[rows]])
    plain, erased, random = tested.arrives[:, rows].mean(axis=1)
    return {
        "layer": tested.layer,
        "distance": distance,
        "untrained": untrained,
        "lead": distance - untrained,
        "depth": depth,
        "plain": plain,
        "erased": erased,
        "random": random,
        "needed": random - erased,
    }


@lesson_task
def _test(seed: int) -> Steps[Tested]:
    yield Progress("Loading the network")
    from lrh_core.lessons.hierarchy import network, probes

    draws = np.random.default_rng([1, seed])
    known, new = (network.walks(count, draws) for count in (3 * _WALKS, _WALKS))
    steps = [draws.integers((paths[:, :-1] != paths[:, -1:]).sum(axis=1)) for _, paths in (known, new)]
    taught, nodes = (paths[np.arange(len(at)), at] for (_, paths), at in zip((known, new), steps, strict=True))
    places: list[list[np.ndarray]] = []
    lengths, chosen = [], []
    for walker in (network.trained(), network.untrained().requires_grad_(False)):
        x, y = (
            np.stack([state[np.arange(len(at)), at] for state in walker(*walks)[1]])
            for walks, at in zip((known, new), steps, strict=True)
        )
        fitted = []
        for states in x:
            fitted.append(probes.fit(states, taught, seed))
            yield Progress("Training probes", (len(places) + len(fitted) / len(x)) / 2)
        spans = np.stack([_lengths(states @ each.distances) for states, each in zip(x, fitted, strict=True)])
        layer = 1 + int(_correlations(spans, tree.DISTANCES[taught, np.roll(taught, 1)])[1:-1].argmax())
        places.append([each.drawing(states) for states, each in zip(y, fitted, strict=True)])
        lengths.append(_lengths(y[layer] @ fitted[layer].distances))
        chosen.append((layer, fitted[layer]))
    layer, best = chosen[0]
    erasers = np.stack([best.erasing(), *(best.erasing(draws) for _ in range(_RANDOM))])
    plain, erased, *random = (
        network.arrives(network.trained(), *new, _erasing(layer, axes, best.mean))
        for axes in (erasers[0, :, :0], *erasers)
    )
    arrives = np.stack([plain, erased, np.mean(random, axis=0)])
    return Tested(layer, nodes, np.array(places), np.array(lengths), arrives, erasers, best.mean)


def _erasing(layer: int, axes: np.ndarray, mean: np.ndarray) -> "Editor":
    """Along these axes, every token of the path is set to the mean."""
    import torch

    along, usual = torch.tensor(axes), torch.tensor(mean)
    on_path = (torch.arange(tree.NODES + tree.LONGEST) > tree.NODES)[:, None]
    return lambda at, state: state - (at == layer) * on_path * ((state - usual) @ along @ along.T)


def _lengths(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1)


def _correlations(rows: np.ndarray, real: np.ndarray) -> np.ndarray:
    return cosines(rows - rows.mean(axis=1, keepdims=True), (real - real.mean())[None])[:, 0]
