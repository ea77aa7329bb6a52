"""Writing many rows at once, each with its own edits, and rows with one prompt with the same random draws."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from lrh_core.models.cpu.kv_cache import Past, new_cache
from lrh_core.models.text.editing import RowEdits
from lrh_core.models.text.network import Network
from lrh_core.models.text.tokens import Tokens
from lrh_core.models.values import Sampling

TOP_K = 40
_PREFILL_TOKENS = 256
_PENALTY_WINDOW = 32
_GRAMMAR_SHARE = 0.25


@dataclass(frozen=True)
class Decoding:
    """A way to write."""

    cache: Literal["shared", "own", "none"]
    """`shared`: a prompt is read once for all its rows, in pieces. `own`: the network makes its own key-value cache,
    for each row. `none`: the whole text is read again for each token."""
    rows: Literal["padded", "grouped", "alone"]
    """`padded`: all in one batch. `grouped`: a batch for each length of prompt. `alone`: one at a time."""
    position_ids: bool


def decode(
    network: Network,
    prompts: Sequence[tuple[int, ...]],
    edits: Callable[[Sequence[int]], RowEdits],
    steps: int,
    choose: Callable[[Tensor], Tensor],
    way: Decoding,
) -> Iterator[tuple[Tensor, Tensor] | None]:
    """Yield each step's logits `[row, vocabulary]` and chosen tokens; None for a pause within a step.

    `edits` gives the edits of the rows that it is asked for.
    """
    groups = defaultdict(list)
    for row, prompt in enumerate(prompts):
        groups[{"padded": 0, "grouped": len(prompt), "alone": row}[way.rows]].append(row)
    batches = [
        (rows, _score(network, [prompts[row] for row in rows], edits(rows), steps, way)) for rows in groups.values()
    ]
    order = torch.tensor([row for rows, _ in batches for row in rows], device=network.device).argsort()
    chosen = None
    for _ in range(steps):
        scores: list[Tensor] = []
        for rows, batch in batches:
            if scores:
                yield None
            scored = batch.send(None if chosen is None else chosen[rows])
            while scored is None:
                yield None
                scored = next(batch)
            scores.append(scored)
        logits = scores[0] if len(scores) == 1 else torch.cat(scores)[order]
        chosen = choose(logits)
        yield logits, chosen


def _score(
    network: Network, prompts: Sequence[tuple[int, ...]], edits: RowEdits, steps: int, way: Decoding
) -> Generator[Tensor | None, Tensor | None]:
    """One batch. Yields each step's logits and is sent the chosen tokens; yields None within a long prompt."""
    distinct = list(dict.fromkeys(prompts))
    source = torch.tensor([distinct.index(prompt) for prompt in prompts], device=network.device)
    longest = max(map(len, distinct))
    lengths = torch.tensor([len(prompt) for prompt in distinct], device=network.device)
    tokens = torch.tensor([prompt[:1] * (longest - len(prompt)) + prompt for prompt in distinct]).to(lengths)
    # Padding stands on the left, at negative positions, where no edit reaches.
    positions = torch.arange(longest + steps).to(lengths) - (longest - lengths)[:, None]
    mask = positions >= 0
    positions = positions.clamp(min=0)

    past = None if way.cache == "none" else Past()
    seen = 0

    def run(end: int, **options: Any) -> Tensor | None:
        """The tokens from `seen` to `end`. Without padding there is no mask, which recurrent networks mistake."""
        inputs = tokens[:, seen:end], positions[:, seen:end], mask[:, :end] if way.rows == "padded" else None
        return network.run(*inputs, position_ids=way.position_ids, past=past, **options)

    if past and way.cache == "shared":
        past.cache = new_cache(network.module.config, longest + steps)
        shared = longest - edits.tail
        while seen < shared:
            if seen:
                yield None
            end = min(shared, seen + _PREFILL_TOKENS)
            run(end)
            seen = end
        if seen:
            past.cache.reorder_cache(source)
    tokens = tokens[source]
    positions = positions[source]
    mask = mask[source]
    stride = max(1, _PREFILL_TOKENS // len(prompts))
    while way.cache == "shared" and longest - seen > stride:  # Edits that reach into the prompt make its rows differ.
        end = seen + stride
        run(end, edits=edits)
        seen = end
        yield None

    for end in range(longest, longest + steps):
        logits = run(end, edits=edits, head=1)
        assert logits is not None
        chosen = yield logits[:, -1]
        assert chosen is not None
        tokens = torch.cat([tokens, chosen[:, None]], dim=1)
        seen = end if past else 0


def sampler(prompts: Sequence[tuple[int, ...]], sampling: Sampling, tokens: Tokens) -> Callable[[Tensor], Tensor]:
    """Samples among the likeliest tokens by the Gumbel-max rule.

    The noise belongs to the token, not to its rank, so two rows write the same word until an edit gives them a
    reason to differ.
    """
    distinct = list(dict.fromkeys(prompts))
    source = torch.tensor([distinct.index(prompt) for prompt in prompts])
    draws = [np.random.default_rng([sampling.seed, *prompt]) for prompt in distinct]

    written: list[Tensor] = []

    def choose(logits: Tensor) -> Tensor:
        if sampling.frequency_penalty and written:
            recent = torch.stack(written[-_PENALTY_WINDOW:], dim=1)
            logits = logits - sampling.frequency_penalty * repeats(recent, tokens.families, logits.shape[1])
        written.append(draw(logits))
        return written[-1]

    def draw(logits: Tensor) -> Tensor:
        if sampling.temperature == 0:
            return logits.argmax(dim=-1)
        best = logits.topk(min(TOP_K, logits.shape[1]))
        uniform = torch.from_numpy(np.stack([rng.random(logits.shape[1], dtype=np.float32) for rng in draws]))
        noise = -(-uniform.to(logits)[source.to(logits.device)[:, None], best.indices].log()).log()
        return best.indices.gather(1, (best.values / sampling.temperature + noise).argmax(dim=1, keepdim=True))[:, 0]

    return choose


def repeats(written: Tensor, families: np.ndarray, vocabulary: int) -> Tensor:
    """`[row, vocabulary]`: how often each token has been written, in any form. One with no family counts for less."""
    known = torch.from_numpy(np.pad(families, (0, vocabulary), constant_values=-1)[:vocabulary]).to(written)
    family = torch.where(known < 0, torch.arange(vocabulary).to(written), known)
    weights = torch.where(known[written] < 0, _GRAMMAR_SHARE, 1.0)
    return weights.new_zeros(len(written), vocabulary).scatter_add_(1, family[written], weights).index_select(1, family)
