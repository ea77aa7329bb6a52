"""Choosing each row's next token. Rows with one prompt and one seed get the same random numbers."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lrh_core.models.tokenizer import Tokenizer
from lrh_core.models.values import Sampling

TOP_K = 40
"""Only so many of the likeliest tokens can be drawn, as in GPT-2's published samples."""
_PENALTY_WINDOW = 32
"""How many of the latest tokens the frequency penalty counts: a text of the default length."""
_GRAMMAR_SHARE = 0.25
"""The share of the penalty that a grammar word or a mark gets, since a fluent text repeats those."""
_BLOCK = 64
"""Tokens in each block of the vocabulary, in the search for the likeliest."""


class Sampler:
    """Samples among the likeliest tokens by the Gumbel-max rule.

    The noise belongs to the token, not to its rank, so two rows write the same word until an edit gives them a
    reason to differ.
    """

    def __init__(
        self, prompts: Sequence[tuple[int, ...]], sampling: Sampling, tokenizer: Tokenizer, seeds: Sequence[int] = ()
    ) -> None:
        seeds = seeds or [sampling.seed] * len(prompts)
        self._prompts = [(seed, *prompt) for seed, prompt in zip(seeds, prompts, strict=True)]
        self._sampling = sampling
        self._tokenizer = tokenizer
        self._rng = np.random.default_rng()
        # Each prompt's generator is kept as it stood before every step, since some rows come to a step later.
        self._rng_states = {prompt: {0: np.random.PCG64(prompt).state} for prompt in set(self._prompts)}

    def choose(self, logits: Tensor, rows: Sequence[int], written: Sequence[Sequence[int]]) -> list[int]:
        """These `rows` have all `written` equally much."""
        step = len(written[0])
        if self._sampling.frequency_penalty and step:
            recent = torch.tensor([own[-_PENALTY_WINDOW:] for own in written], device=logits.device)
            logits = logits - self._sampling.frequency_penalty * repeats(
                recent, self._tokenizer.families, logits.shape[1]
            )
        if self._sampling.logit_bias:
            tokens, biases = zip(*self._sampling.logit_bias, strict=True)
            logits = logits.clone()
            logits[:, list(tokens)] += logits.new_tensor(biases)
        if self._sampling.temperature == 0:
            return logits.argmax(dim=-1).tolist()
        top_logits, top_tokens = (each.cpu() for each in likeliest(logits, TOP_K))
        prompts = [self._prompts[row] for row in rows]
        by_prompt = {prompt: self._uniform(prompt, step, logits.shape[1]) for prompt in set(prompts)}
        uniform = [by_prompt[prompt][tokens] for prompt, tokens in zip(prompts, top_tokens.numpy(), strict=True)]
        gumbel = -(-torch.from_numpy(np.stack(uniform)).log()).log()
        winners = (top_logits / self._sampling.temperature + gumbel).argmax(dim=1, keepdim=True)
        return top_tokens.gather(1, winners)[:, 0].tolist()

    def _uniform(self, prompt: tuple[int, ...], step: int, count: int) -> np.ndarray:
        self._rng.bit_generator.state = self._rng_states[prompt][step]
        uniform = self._rng.random(count, dtype=np.float32)
        self._rng_states[prompt][step + 1] = self._rng.bit_generator.state
        return uniform


def likeliest(logits: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """As `topk`, but sooner: the best tokens all lie in the blocks whose own best are highest."""
    rows, vocabulary = logits.shape
    if vocabulary % _BLOCK:
        logits = functional.pad(logits, (0, -vocabulary % _BLOCK), value=-torch.inf)
    highest = logits.reshape(rows, -1, _BLOCK).amax(dim=2)
    blocks = highest.topk(min(count, highest.shape[1])).indices
    tokens = (_BLOCK * blocks[..., None] + torch.arange(_BLOCK, device=logits.device)).flatten(1)
    scores, places = logits.gather(1, tokens).topk(min(count, vocabulary))
    return scores, tokens.gather(1, places).clamp(max=vocabulary - 1)


def repeats(written: Tensor, families: np.ndarray, vocabulary: int) -> Tensor:
    """`[row, vocabulary]`: how often each token has been written, in any form. One with no family counts for less."""
    known = torch.from_numpy(np.pad(families, (0, vocabulary), constant_values=-1)[:vocabulary]).to(written)
    family = torch.where(known < 0, torch.arange(vocabulary).to(written), known)
    weights = torch.where(known[written] < 0, _GRAMMAR_SHARE, 1.0)
    return weights.new_zeros(len(written), vocabulary).scatter_add_(1, family[written], weights).index_select(1, family)
