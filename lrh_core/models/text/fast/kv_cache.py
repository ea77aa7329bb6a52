"""The key-value cache: the keys and values of the tokens so far."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache, DynamicLayer


@dataclass
class Past:
    """Carries a cache from one pass to the next. Without one, the network makes its own."""

    cache: Any = None


def new_cache(config: Any, length: int) -> Any:
    """Hugging Face's own cache, but with room set aside for `length` tokens, so that no step copies it whole."""
    cache = DynamicCache(config=config)
    cache.layers = [PreallocatedLayer(length) if type(layer) is DynamicLayer else layer for layer in cache.layers]
    return cache


def copy_of(cache: Any, config: Any, used: int, room: int, rows: int = 1) -> Any:
    """The first `used` tokens of a cache of one row, in each row of a new one."""
    copy = new_cache(config, room)
    with torch.inference_mode():
        for old, new in zip(cache.layers, copy.layers, strict=True):
            new.update(*(buffer[:, :, :used].expand(rows, -1, -1, -1) for buffer in old.buffers))
    return copy


class PreallocatedLayer(DynamicLayer):
    """One block's keys and values, written into buffers of the full length."""

    def __init__(self, length: int) -> None:
        super().__init__()
        self._length = length
        self.buffers: list[Tensor] = []
        """For the keys and the values, each `[row, head, position, size]`."""

    def update(self, keys: Tensor, values: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
            self.buffers = [new.new_zeros(*new.shape[:2], self._length, new.shape[3]) for new in (keys, values)]
        start = self.get_seq_length()
        end = start + keys.shape[2]
        for buffer, new in zip(self.buffers, (keys, values), strict=True):
            buffer[:, :, start:end] = new
        return self.expose(end)

    def reorder_cache(self, indices: Tensor) -> None:
        self.buffers = [buffer[indices] for buffer in self.buffers]
        self.expose(self.get_seq_length())

    def expose(self, end: int) -> tuple[Tensor, Tensor]:
        """Show transformers the filled part of the buffers."""
        self.keys, self.values = (buffer[:, :, :end] for buffer in self.buffers)
        return self.keys, self.values
