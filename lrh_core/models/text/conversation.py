"""`converse`: read a conversation along some axes, and write on. What was read before is not read again."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lrh_core.methods.edits import Edit
from lrh_core.models.hooks import Residual
from lrh_core.models.text import generation, recorder
from lrh_core.models.text.batches import common_length
from lrh_core.models.text.fast.attention import AfterCache
from lrh_core.models.text.fast.joint import JointRequest, NextToken
from lrh_core.models.text.fast.kv_cache import Past, copy_of, new_cache
from lrh_core.models.text.runner import Runner
from lrh_core.models.text.sampler import Sampler
from lrh_core.models.text.tensor_edits import RowEdits
from lrh_core.models.values import BATCH_TOKENS, Case, Generation, Monitor, Sampling, Trace
from lrh_core.runtime import keys
from lrh_core.runtime.steps import Progress, Steps, part, relay

_READING = "Reading"
_WRITING = "Writing"
_PREFILL_TOKENS = 256
_SPARE_TOKENS = 768
"""Room for a few more turns, so that most turns copy nothing."""
_KEPT_BYTES = 500_000_000
"""For the conversations that are kept beside the newest."""
_NOTHING = Generation(text="", tokens=(), first_choices=())


@dataclass(eq=False)
class Prefix:
    """The start of a conversation as the unedited model has read it."""

    monitor_key: str
    tokens: list[int]
    cache: Any
    projections: np.ndarray
    """`[axis, position]`, with as much room as the cache."""

    @property
    def room(self) -> int:
        return self.projections.shape[1]


class PrefixCache:
    """The key-value caches of the latest conversations. One that is being extended is out of it meanwhile."""

    def __init__(self) -> None:
        self._kept: list[Prefix] = []
        self._lock = threading.Lock()

    def take(self, runner: Runner, tokens: Sequence[int], monitor: Monitor, length: int) -> Prefix:
        """As much of `tokens` as has been read along the same axes, with room for `length` tokens."""
        monitor_key = keys.key(monitor)
        room = min(length + _SPARE_TOKENS, runner.info.context)
        config = runner.network.config
        fresh = Prefix(monitor_key, [], new_cache(config, room), np.zeros((len(monitor.layers), room), np.float32))
        with self._lock:
            shared = {
                each: common_length(each.tokens, tokens) for each in self._kept if each.monitor_key == monitor_key
            }
            best = max(shared, key=shared.__getitem__, default=None)
            if best is None or not shared[best]:
                return fresh
            # One that shares little, such as only the system prompt, is another visitor's, and is left to them.
            is_ours = 2 * shared[best] > len(best.tokens)
            if is_ours:
                self._kept.remove(best)
            if is_ours and best.room >= length:
                del best.tokens[shared[best] :]
                for layer in best.cache.layers:
                    layer.expose(shared[best])
                return best
            fresh.tokens = best.tokens[: shared[best]]
            fresh.cache = copy_of(best.cache, config, used=shared[best], room=room)
            fresh.projections[:, : shared[best]] = best.projections[:, : shared[best]]
            return fresh

    def keep(self, runner: Runner, prefix: Prefix) -> None:
        with self._lock:
            while sum(generation.cache_bytes(runner, each.room) for each in self._kept) > _KEPT_BYTES:
                del self._kept[0]
            self._kept.append(prefix)


class _MonitoredEdits(RowEdits):
    """The rows' edits, which also project the first row's residual stream onto the monitor's axes as it passes."""

    def __init__(
        self, runner: Runner, rows: Sequence[Sequence[Edit]], length: int, monitor: Monitor, projections: np.ndarray
    ) -> None:
        super().__init__(rows, [length] * len(rows), runner.info.width, runner.network.device)
        self._projections = projections
        self._axes: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for layer in set(monitor.layers):
            numbers = np.flatnonzero(np.equal(monitor.layers, layer))
            self._axes[layer] = numbers, monitor.axes[numbers].astype(np.float32)
            self.layers.setdefault(layer, [])

    def apply(self, positions: Tensor, layer: int, state: Tensor, rows: slice | Tensor = slice(None)) -> Tensor:
        if layer in self._axes:
            numbers, axes = self._axes[layer]
            first = int(positions[0, 0])
            along = np.einsum("aw,pw->ap", axes, state[0].float().cpu().numpy())
            self._projections[numbers, first : first + state.shape[1]] = along
        return super().apply(positions, layer, state, rows)


def converse(
    runner: Runner,
    prefixes: PrefixCache,
    tokens: Sequence[int],
    monitor: Monitor,
    edits: Sequence[Edit],
    sampling: Sampling | None,
) -> Steps[Trace]:
    """With edits, a second row writes, and the first follows its tokens unedited. That costs little more than one."""
    runner.require_writing()
    runner.require_fitting(edits)
    runner.require_layers(monitor.layers)
    length = len(tokens) + (sampling.tokens if sampling else 0)
    rows = [(), edits] if edits and sampling else [()]
    generation.require_room(runner, len(rows), length)
    yield Progress(_READING)
    strategy = runner.check.decoding(length)
    if strategy.rows not in ("fused", "joint"):
        return (yield from _in_two_passes(runner, tokens, monitor, edits, sampling))

    first_edited = min((edit.span(len(tokens))[0] for edit in edits), default=len(tokens))
    alike = min(first_edited, len(tokens) - 1) if sampling else len(tokens)
    prefix = prefixes.take(runner, tokens[:alike], monitor, length)
    try:
        reader = _MonitoredEdits(runner, [()], len(tokens), monitor, prefix.projections)
        for end in _prefill(runner, prefix.cache, tokens, len(prefix.tokens), alike, reader, rows=1):
            prefix.tokens = list(tokens[:end])
            if end < alike:
                yield Progress(_READING, end / alike)
        if sampling is None:
            return Trace(projections=prefix.projections[:, :alike].copy(), written=_NOTHING, pieces=())

        both = _MonitoredEdits(runner, rows, len(tokens), monitor, prefix.projections)
        cache = prefix.cache
        if edits:
            cache = copy_of(cache, runner.network.config, used=alike, room=length, rows=2)
            for _ in _prefill(runner, cache, tokens, alike, len(tokens) - 1, both, rows=2):
                yield Progress(_READING, 1)
        request = JointRequest(
            network=runner.network,
            fused=strategy.rows == "fused",
            prompts=[tuple(tokens)] * len(rows),
            edits=both,
            cache=cache,
            written=[[] for _ in rows],
        )
        return (yield from _write(runner, request, sampling, prefix))
    finally:
        prefixes.keep(runner, prefix)


def _prefill(
    runner: Runner, cache: Any, tokens: Sequence[int], start: int, stop: int, edits: RowEdits, rows: int
) -> Iterator[int]:
    """Read from `start` to `stop` in pieces, and yield where each ends."""
    device = runner.network.device
    for first in range(start, stop, _PREFILL_TOKENS):
        end = min(stop, first + _PREFILL_TOKENS)
        piece = torch.tensor([tokens[first:end]] * rows, device=device)
        positions = torch.arange(first, end, device=device).expand(rows, -1)
        runner.network.run(
            piece,
            positions,
            None,
            position_ids=True,
            own_attention=AfterCache(positions[0]),
            past=Past(cache),
            edits=edits,
        )
        yield end


def _write(runner: Runner, request: JointRequest, sampling: Sampling, prefix: Prefix) -> Steps[Trace]:
    """A token is read in the pass that gives the next one, so the last has no projection yet."""
    prompt = request.prompts[0]
    sampler = Sampler([prompt], sampling, runner.tokenizer)
    trace = Trace(projections=prefix.projections[:, : len(prompt) - 1].copy(), written=_NOTHING, pieces=())
    while True:
        step = NextToken(request, range(len(request.prompts)))
        count = len(request.written[0])
        yield Progress(_WRITING, count / sampling.tokens, partial=trace, next_step=step)
        step.take()
        assert step.logits is not None
        if request.cache is prefix.cache:
            prefix.tokens = [*prompt, *request.written[0]]
        trace = replace(trace, projections=prefix.projections[:, : len(prompt) + count].copy())
        [token] = sampler.choose(step.logits[-1:], [0], request.written[:1])
        if token in runner.stop_tokens:
            return trace
        written, has_ended = generation.extend(trace.written, token, prompt, runner.tokenizer, sampling)
        if len(written.tokens) > count:
            trace = replace(trace, written=written, pieces=(*trace.pieces, written.text[len(trace.written.text) :]))
        if has_ended:
            return trace
        for row in request.written:
            row.append(token)


def _in_two_passes(
    runner: Runner, tokens: Sequence[int], monitor: Monitor, edits: Sequence[Edit], sampling: Sampling | None
) -> Steps[Trace]:
    """For a network whose cache cannot be kept. It reads everything again, and nothing is projected while it writes."""
    trace = Trace(projections=np.zeros((len(monitor.layers), 0), np.float32), written=_NOTHING, pieces=())

    def so_far(progress: Progress) -> Progress:
        row = progress.partial[0] if progress.partial else _NOTHING
        return replace(progress, partial=replace(trace, written=row, pieces=(row.text,)))

    if sampling:
        [row] = yield from relay(generation.write(runner, [tuple(tokens)], [edits], sampling), so_far)
        return replace(trace, written=row, pieces=(row.text,))
    if not monitor.layers:
        return replace(trace, projections=np.zeros((0, len(tokens)), np.float32))
    layers = sorted(set(monitor.layers))
    steps = recorder.run_with_cache(runner, [Case(tokens, at=slice(None))], [Residual(layers)], None, BATCH_TOKENS)
    states = (yield from part(steps, _READING))[Residual]
    along = [states[layers.index(layer)] @ axis for layer, axis in zip(monitor.layers, monitor.axes, strict=True)]
    return replace(trace, projections=np.array(along, np.float32))
