"""Laying texts out for a forward pass: padded side by side, or merged into a tree of shared openings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from lrh_core.models.values import BATCH_TOKENS

Layout = Literal["stretches", "merged", "padded", "alone"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)
"""The fastest first. `stretches` is `merged` with the attention of `fast/attention.py`."""


@dataclass(frozen=True, eq=False)
class Batch:
    """The inputs of one forward pass."""

    texts: list[int]
    """Which of the texts this batch holds."""
    places: list[np.ndarray]
    """For each of them, where its tokens lie in the flattened batch."""
    tokens: np.ndarray
    positions: np.ndarray
    mask: np.ndarray
    """`[row, position]`, false for padding; or `[1, 1, position, position]`, true where one may see the other."""
    stretches: bool = False
    """Whether attention over this merged row may be cut into stretches."""


def lay_out(texts: Sequence[Sequence[int]], layout: Layout, budget: int = BATCH_TOKENS) -> Iterator[Batch]:
    """The texts in batches of about `budget` tokens. A longer text has a batch of its own."""
    if layout in ("padded", "alone"):
        return padded(texts, budget if layout == "padded" else 0)
    return (replace(batch, stretches=layout == "stretches") for batch in merged(texts, budget))


def padded(texts: Sequence[Sequence[int]], budget: int = BATCH_TOKENS) -> Iterator[Batch]:
    """Texts of like length together, padded on the right."""
    order = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
    done = 0
    while done < len(order):
        width = len(texts[order[done]])
        chosen = order[done : done + max(1, budget // width)]
        done += len(chosen)
        mask = np.arange(width) < np.array([[len(texts[index])] for index in chosen])
        tokens = np.full(mask.shape, texts[chosen[0]][0])
        tokens[mask] = np.concatenate([texts[index] for index in chosen])
        places = [row * width + np.arange(len(texts[index])) for row, index in enumerate(chosen)]
        positions = np.tile(np.arange(width), (len(chosen), 1))
        yield Batch(texts=chosen, places=places, tokens=tokens, positions=positions, mask=mask)


def merged(texts: Sequence[Sequence[int]], budget: int = BATCH_TOKENS) -> Iterator[Batch]:
    """Texts as one row with no padding, in which an opening that several share stands only once.

    In a causal model a token's state depends only on the tokens before it. So each token is given its position
    in its own text, and a mask that shows it only those tokens.
    """
    chosen: list[int] = []
    places: list[np.ndarray] = []
    tokens: list[int] = []
    for index in sorted(range(len(texts)), key=lambda index: tuple(texts[index])):
        text = texts[index]
        shared = common_length(text, texts[chosen[-1]]) if chosen else 0
        if chosen and len(tokens) + len(text) - shared > budget:
            yield _tree(chosen, places, tokens)
            chosen = []
            places = []
            tokens = []
            shared = 0
        fresh = len(tokens) + np.arange(len(text) - shared)
        places.append(np.concatenate([places[-1][:shared], fresh]) if shared else fresh)
        chosen.append(index)
        tokens.extend(text[shared:])
    if chosen:
        yield _tree(chosen, places, tokens)


def common_length(first: Sequence[int], second: Sequence[int]) -> int:
    differences = (at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))


def _tree(chosen: list[int], places: list[np.ndarray], tokens: list[int]) -> Batch:
    positions = np.zeros(len(tokens), dtype=np.int64)
    sees = np.zeros((len(tokens), len(tokens)), dtype=bool)
    for path in places:
        positions[path] = np.arange(len(path))
        sees[np.ix_(path, path)] = np.tri(len(path), dtype=bool)
    return Batch(
        texts=chosen, places=places, tokens=np.array([tokens]), positions=positions[None], mask=sees[None, None]
    )
