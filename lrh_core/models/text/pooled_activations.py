"""`encode`: one vector for each text at every layer, pooled from its tokens' states."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lrh_core.data.limits import MAX_TOKENS
from lrh_core.errors import LabError
from lrh_core.methods.activations import POOLINGS, Activations
from lrh_core.methods.edits import Edit
from lrh_core.models.text.bfloat16 import computing_in
from lrh_core.models.text.runner import Runner
from lrh_core.models.text.truncation import truncate
from lrh_core.models.values import Rounding
from lrh_core.runtime.steps import Progress, Steps, finish, part

_STAGE = "Reading the examples"
_NORM_SAMPLE = 200_000
"""The median norm is taken over about this many tokens at most, which bounds its memory."""


def encode(
    runner: Runner,
    texts: Sequence[str],
    poolings: Sequence[str],
    edits: Sequence[Edit] = (),
    openings: Sequence[Sequence[int]] = (),
) -> Steps[tuple[Activations, ...]]:
    """`openings` has, for each text, the tokens before it, which are not pooled. By default, the start token."""
    if isinstance(texts, str) or not texts or not set(poolings) <= set(POOLINGS):
        raise LabError("Give a list of texts, and a pooling of 'mean' or 'last'.")
    tokenizer = runner.tokenizer
    openings = openings or [[tokenizer.start]] * len(texts)
    most_tokens = min(MAX_TOKENS, runner.info.context - max(map(len, openings)) - len(tokenizer.closing))
    if most_tokens < 1:
        raise LabError(f"This model holds only {runner.info.context} tokens, which is too few. Choose another model.")
    kept, cut = yield from part(truncate(tokenizer, texts, most_tokens), _STAGE, 0.0, 0.0)
    own_tokens = [tokens or [tokenizer.start] for tokens in kept]
    total = sum(map(len, own_tokens))
    shape = (runner.info.blocks + 1, len(texts), runner.info.width)
    values = {pooling: np.empty(shape, dtype=np.float32) for pooling in poolings}
    row_edits = runner.row_edits([edits])
    norms = []
    done = 0
    wholes = [[*opening, *tokens, *tokenizer.closing] for opening, tokens in zip(openings, own_tokens, strict=True)]
    for batch in runner.batches(wholes):
        paths = zip(batch.texts, batch.places, strict=True)
        places = [path[len(openings[text]) :][: len(own_tokens[text])] for text, path in paths]
        pool = _Pool(places)
        runner.run(batch, edits=row_edits, read_residual=pool.read)
        for pooling in poolings:
            values[pooling][:, batch.texts] = pool.stacked(pooling)
        norms.append(pool.stacked("norms")[:, :: 1 + total // _NORM_SAMPLE].copy())
        done += sum(map(len, places))
        yield Progress(_STAGE, done / total)
    median_norms = np.median(np.concatenate(norms, axis=1), axis=1)
    return tuple(
        Activations(values=values[pooling], norms=median_norms, model=runner.info.name, pooling=pooling, cut=cut)
        for pooling in poolings
    )


def rounding_error(runner: Runner, texts: Sequence[str]) -> Steps[Rounding]:
    """The reference widens one linear layer at a time to float32, so it needs no more memory."""
    [rounded] = yield from part(encode(runner, texts, ["mean"]), "Measuring bfloat16's error", 0.0, 0.5)
    with computing_in(runner.network.module, "published"):
        [exact] = finish(encode(runner, texts, ["mean"]))
    errors = np.linalg.norm(rounded.values[1:] - exact.values[1:], axis=2) / np.linalg.norm(exact.values[1:], axis=2)
    return Rounding(texts=len(texts), typical=float(np.median(errors)), worst=float(errors.max()))


class _Pool:
    """Reduces each layer to one vector a text as it passes, so that no layer is ever kept whole."""

    def __init__(self, places: Sequence[np.ndarray]) -> None:
        self._places = torch.from_numpy(np.concatenate(places))
        self._offsets = torch.tensor([0, *map(len, places[:-1])]).cumsum(0)
        self._last = torch.tensor([path[-1] for path in places])
        self._layers: dict[str, list[Tensor]] = {"mean": [], "last": [], "norms": []}

    def read(self, _layer: int, state: Tensor) -> None:
        flat = state.flatten(0, 1).cpu()
        self._layers["mean"].append(functional.embedding_bag(self._places, flat, self._offsets, mode="mean"))
        self._layers["last"].append(flat[self._last])
        self._layers["norms"].append(flat.norm(dim=1)[self._places])

    def stacked(self, name: str) -> np.ndarray:
        return torch.stack(self._layers[name]).numpy()
