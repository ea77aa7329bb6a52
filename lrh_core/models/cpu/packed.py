"""Weights laid out once in oneDNN's own order, which makes multiplying a few rows at a time much quicker."""

import tempfile
import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

_PAGED_BYTES = 50_000_000
_ROWS = 21
"""The batch that matters most: one row for each position of the slider."""


class PackedLinear(nn.Module):
    """The same float32 product as the linear layer it is made from."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        weight = layer.get_parameter("weight").detach()
        bias = layer.bias
        weight = weight.T if isinstance(layer, Conv1D) else weight
        self.out_features, self.in_features = weight.shape
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), _ROWS)
        self.bias = bias.detach().clone() if isinstance(bias, Tensor) else None
        self._transposed = isinstance(layer, Conv1D)

    @cached_property
    def weight(self) -> Tensor:
        """For the few networks that use a layer's weights without calling it."""
        return self._weight.to_dense().T if self._transposed else self._weight.to_dense()

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.requires_grad:
            return _Differentiable.apply(inputs, self._weight, self.bias)
        return _linear(inputs, self._weight, self.bias)


class _Differentiable(torch.autograd.Function):
    """The packed product has no gradient of its own. Weights are unpacked one at a time, to spare memory."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.weight = weight
        return _linear(inputs, weight, bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return _linear(gradients[0], context.weight.to_dense().T, None), None, None


def _linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


def pack_if_quicker(network: nn.Module) -> bool:
    """Replace the network's linear layers, provided that a trial on a few gives the same numbers sooner."""
    names = [name for name, layer in network.named_modules() if type(layer) in (nn.Linear, Conv1D)]
    try:
        wins = _wins([network.get_submodule(name) for name in names[: min(8, len(names) - 1)]])
    except (AttributeError, RuntimeError, NotImplementedError):
        wins = False  # This build of torch has no oneDNN, or not for this processor.
    if wins:
        pack(network, names)
    return wins


def fuse_activations(network: nn.Module) -> None:
    """GPT-2 spells its activation function out in eight operations. torch has the same formula as one."""
    for name, layer in list(network.named_modules()):
        if type(layer) is NewGELUActivation:
            network.set_submodule(name, nn.GELU("tanh"))


def pack(network: nn.Module, names: Sequence[str]) -> None:
    for name in names:
        network.set_submodule(name, PackedLinear(network.get_submodule(name)))
    # What is left may still point into the mapped weights file, and would keep all of it in memory.
    tables = {id(layer.weight) for layer in network.modules() if isinstance(layer, nn.Embedding)}
    for weight in network.parameters():
        large_table = id(weight) in tables and weight.nbytes > _PAGED_BYTES
        weight.data = _paged(weight.data) if large_table else weight.data.clone()


def _paged(table: Tensor) -> Tensor:
    """The table of token embeddings in a temporary file, so that only the rows in use take up memory."""
    try:
        with tempfile.TemporaryFile() as file:
            for rows in table.contiguous().split(16):  # Linux maps a file in pieces as large as they were written.
                file.write(rows.numpy().data)
            file.flush()
            return torch.from_numpy(np.memmap(file, np.float32, "c", shape=tuple(table.shape)))
    except OSError:
        return table.clone()


@torch.inference_mode()
def _wins(layers: list[nn.Module]) -> bool:
    packed = [PackedLinear(layer) for layer in layers]
    draws = torch.Generator().manual_seed(0)
    widths = [layer.get_parameter("weight").shape[0 if isinstance(layer, Conv1D) else 1] for layer in layers]
    inputs = [torch.randn(_ROWS, width, generator=draws) for width in widths]
    for stock, fast, rows in zip(layers, packed, inputs, strict=True):
        if (fast(rows) - stock(rows)).norm() > 1e-4 * stock(rows).norm():
            return False

    def seconds(candidates: Sequence[nn.Module]) -> float:
        start = time.perf_counter()
        for layer, rows in zip(candidates, inputs, strict=True):
            layer(rows)
        return time.perf_counter() - start

    trials = [(seconds(packed), seconds(layers)) for _ in range(5)]
    return min(fast for fast, _ in trials) < min(stock for _, stock in trials)
