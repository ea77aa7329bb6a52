"""Attention over many short texts in one row, without comparing every token with every other.

In a merged batch a token sees only the dozen or so tokens of its own text. So the row is cut into short stretches,
and each attends to just the keys that some token in it may see. The result is the same as with the whole mask.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import torch
from jaxtyping import Float, Integer
from torch import Tensor
from torch.nn import functional
from transformers import AttentionInterface, AttentionMaskInterface

_NAME = "linear_lab"
KEYWORD = "own_attention"
"""The argument of a forward pass by which transformers hands ours down to each attention layer."""
_STRETCH = 32
"""Tokens. A shorter stretch sees fewer keys, and a longer one makes larger, quicker matrix products."""


class Attention(Protocol):
    """Stands in for a network's attention."""

    def attend(self, module: Any, query: Tensor, key: Tensor, value: Tensor, scale: float | None) -> Tensor: ...


@dataclass(frozen=True)
class Stretches:
    """For each stretch of a merged row, the keys that it needs and the mask among them."""

    keys: Integer[Tensor, "stretch key"]
    """The positions that each stretch attends to."""
    mask: Float[Tensor, "stretch 1 query key"]
    """To be added to the scores."""

    def attend(self, module: Any, query: Tensor, key: Tensor, value: Tensor, scale: float | None) -> Tensor:
        length = query.shape[2]
        query = functional.pad(query[0].transpose(0, 1), (0, 0, 0, 0, 0, -length % _STRETCH))
        key, value = (states[0].transpose(0, 1)[self.keys] for states in (key, value))
        query, key, value = (states.transpose(1, 2) for states in (query.unflatten(0, (-1, _STRETCH)), key, value))
        output = functional.scaled_dot_product_attention(
            query, key, value, self.mask, scale=scale, enable_gqa=query.shape[1] != key.shape[1]
        )
        return output.transpose(1, 2).flatten(0, 1)[None, :length].contiguous()


@dataclass(frozen=True)
class AfterCache:
    """Causal attention of a few new tokens over a long cache. Heads that share a key read it once, and not each."""

    positions: Integer[Tensor, " query"]

    def attend(self, module: Any, query: Tensor, key: Tensor, value: Tensor, scale: float | None) -> Tensor:
        rows, heads, _, size = query.shape
        sees = torch.arange(key.shape[2], device=key.device) <= self.positions[:, None]
        grouped = query.reshape(rows, key.shape[1], -1, size)
        mask = sees.repeat(heads // key.shape[1], 1)
        output = functional.scaled_dot_product_attention(grouped, key, value, mask, scale=scale)
        return output.reshape(query.shape).transpose(1, 2).contiguous()


def stretches(sees: Tensor) -> Stretches | None:
    """For a mask `[position, position]`; None where the texts are so long that nothing would be saved."""
    grouped = functional.pad(sees, (0, 0, 0, -len(sees) % _STRETCH)).unflatten(0, (-1, _STRETCH))
    needed = grouped.any(dim=1)
    most = int(needed.sum(dim=1).max())
    if 2 * most > len(sees):
        return None
    keys = (~needed).to(torch.uint8).argsort(dim=1, stable=True)[:, :most]
    allowed = grouped.gather(2, keys[:, None].expand(-1, _STRETCH, -1))
    return Stretches(keys, torch.where(allowed, 0.0, torch.finfo(torch.float32).min)[:, None])


@contextmanager
def replaced(own_attention: Attention | None, config: Any) -> Iterator[None]:
    """For one pass, route attention through ours, if the network's is the plain scaled dot product."""
    if own_attention is None or config._attn_implementation != "sdpa":
        yield
        return
    config._attn_implementation = _NAME
    try:
        yield
    finally:
        config._attn_implementation = "sdpa"


def _attend(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Any, *, own_attention: Attention, **options: Any
) -> tuple[Tensor, None]:
    return own_attention.attend(module, query, key, value, options.get("scaling")), None


AttentionInterface.register(_NAME, _attend)
AttentionMaskInterface.register(_NAME, AttentionMaskInterface()["sdpa"])
