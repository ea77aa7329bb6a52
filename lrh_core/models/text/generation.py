"""`generate`: one text for each prompt and its edits, all in one batch."""

import functools
from collections.abc import Sequence
from dataclasses import replace

from torch import Tensor

from lrh_core.errors import LabError
from lrh_core.methods.edits import Edit
from lrh_core.models.sentence_ends import sentence_end
from lrh_core.models.text.decode_loop import DecodedTokens, decode
from lrh_core.models.text.runner import Runner
from lrh_core.models.text.sampler import Sampler
from lrh_core.models.text.tensor_edits import RowEdits
from lrh_core.models.tokenizer import Tokenizer
from lrh_core.models.values import Generation, Prompt, Sampling
from lrh_core.runtime import memory
from lrh_core.runtime.steps import Progress, Steps

_FIRST_CHOICES = 8
"""How many of the likeliest first tokens are reported, for the chart of the next word."""
_SMALL_BYTES = 200_000_000
"""For a key-value cache below this size, free memory is not looked up."""


def generate(
    runner: Runner,
    prompts: Sequence[Prompt],
    edits: Sequence[Sequence[Edit]],
    sampling: Sampling,
    leading: int,
    seeds: Sequence[int],
) -> Steps[tuple[Generation, ...]]:
    runner.require_writing()
    encoded = {prompt: _encode(runner, prompt, sampling.tokens) for prompt in dict.fromkeys(prompts)}
    return (yield from write(runner, [encoded[prompt] for prompt in prompts], edits, sampling, leading, seeds))


def write(
    runner: Runner,
    prompt_tokens: Sequence[tuple[int, ...]],
    edits: Sequence[Sequence[Edit]],
    sampling: Sampling,
    leading: int = 0,
    seeds: Sequence[int] = (),
) -> Steps[tuple[Generation, ...]]:
    """When several requests share the network, each one's first rows are written first."""
    longest = max(map(len, prompt_tokens)) + sampling.tokens
    require_room(runner, len(prompt_tokens), longest)
    strategy = runner.check.decoding(longest)
    generations = [Generation(text="", tokens=(), first_choices=())] * len(prompt_tokens)
    ended = [False] * len(prompt_tokens)

    def edits_of(rows: Sequence[int]) -> RowEdits:
        return runner.row_edits([edits[row] for row in rows], [len(prompt_tokens[row]) for row in rows])

    yield Progress("Writing", 0.0)
    choose = Sampler(prompt_tokens, sampling, runner.tokenizer, seeds).choose
    has_ended = ended.__getitem__
    for step in decode(runner.network, prompt_tokens, edits_of, sampling.tokens, choose, strategy, has_ended, leading):
        if not isinstance(step, DecodedTokens):
            done = sum(
                sampling.tokens if over else len(row.tokens) for row, over in zip(generations, ended, strict=True)
            )
            fraction = done / (len(prompt_tokens) * sampling.tokens)
            yield Progress("Writing", fraction, partial=tuple(generations) if done else None, next_step=step)
            continue
        if not generations[step.rows[0]].first_choices:
            choices = _likeliest(runner.tokenizer, [prompt_tokens[row] for row in step.rows], step.logits)
            for row, first_choices in zip(step.rows, choices, strict=True):
                generations[row] = replace(generations[row], first_choices=first_choices)
        for row, token in zip(step.rows, step.chosen, strict=True):
            ended[row] |= token in runner.stop_tokens
            if not ended[row]:
                generations[row], ended[row] = extend(
                    generations[row], token, prompt_tokens[row], runner.tokenizer, sampling
                )
    return tuple(generations)


def extend(
    row: Generation, token: int, prompt: Sequence[int], tokenizer: Tokenizer, sampling: Sampling
) -> tuple[Generation, bool]:
    """The row with its next token, and whether it has ended. What was written before is never taken back."""
    tokens = (*row.tokens, token)
    text = tokenizer.continuation(prompt, tokens)
    is_full = len(tokens) == sampling.tokens
    if sampling.least_tokens is None or len(tokens) <= sampling.least_tokens:
        return replace(row, text=text, tokens=tokens), is_full
    end = sentence_end(text, start=len(row.text), whole=is_full)
    if end is None:
        return replace(row, text=f"{text.rstrip()}…" if is_full else text, tokens=tokens), is_full
    if end == len(row.text):  # This token only showed that the sentence was over.
        return row, True
    return replace(row, text=text[:end], tokens=tokens), True


def _encode(runner: Runner, prompt: Prompt, new_tokens: int) -> tuple[int, ...]:
    context = runner.info.context
    tokens = runner.tokenizer.encode_prompt(prompt)
    if len(tokens) + new_tokens > context:
        raise LabError(
            f"This model holds {context:,} tokens (word pieces) at once. The prompt takes {len(tokens):,} and "
            f"{new_tokens:,} more were asked for. Shorten the prompt or lower the length."
            + (" The chat so far counts too, so you may need to start over." if prompt.history else "")
        )
    return tuple(tokens)


def cache_bytes(runner: Runner, tokens: int) -> int:
    """A row keeps a key and a value, of four bytes a number, for every token at every block."""
    config = runner.network.config
    heads = getattr(config, "num_attention_heads", 1)
    key_value_heads = getattr(config, "num_key_value_heads", None) or heads
    return int(2 * 4 * tokens * runner.info.blocks * runner.info.width * key_value_heads / heads)


def require_room(runner: Runner, rows: int, length: int) -> None:
    size = cache_bytes(runner, rows * length)
    if size > _SMALL_BYTES:
        memory.require(size, f"Writing {rows} texts of {length:,} tokens at once", "Shorten the prompt.")


def _likeliest(
    tokenizer: Tokenizer, prompts: Sequence[tuple[int, ...]], logits: Tensor
) -> list[tuple[tuple[str, float], ...]]:
    """For each row, the likeliest next tokens as a person would read them, with their probabilities."""
    best = logits.softmax(dim=-1).topk(_FIRST_CHOICES)
    label = functools.cache(tokenizer.label)
    rows = []
    for prompt, tokens, probabilities in zip(prompts, best.indices.tolist(), best.values.tolist(), strict=True):
        labels = [label(prompt, token) for token in tokens]
        rows.append(tuple(zip(labels, probabilities, strict=True)))
    return rows
