"""The other tools, each doing the same work in its own documented way. They are installed apart, in .venv-peers."""

import json
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks import apart

PEERS = ("repeng==0.4.0", "steering-vectors==0.12.2", "transformer-lens==4.5.0")
"""Installed without their dependencies, since their pins on NumPy and transformers clash with ours."""
_NEEDED = ("beartype", "datasets", "einops", "fancy-einsum", "gguf", "jaxtyping", "typeguard", "wandb")

Reader = Callable[[Sequence[str], int], object]
"""Takes texts and a batch size, and gets one vector for each text and layer."""


def install() -> None:
    apart.install("peers", _NEEDED, PEERS)
    vars(np)["float_"] = np.float64  # repeng was written for NumPy 1.


def stock(name: str) -> tuple[Any, Any]:
    tokenizer = AutoTokenizer.from_pretrained(name)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval(), tokenizer


def repeng_reader(name: str) -> Reader:
    from repeng.extract import batched_get_hiddens

    model, tokenizer = stock(name)
    layers = list(range(model.config.num_hidden_layers))
    return lambda texts, size: batched_get_hiddens(model, tokenizer, list(texts), layers, size)


def steering_vectors_reader(name: str) -> Reader:
    from steering_vectors import extract_activations

    model, tokenizer = stock(name)
    return lambda texts, size: extract_activations(
        model, tokenizer, list(zip(texts[::2], texts[1::2], strict=True)), batch_size=size
    )


def transformer_lens_reader(name: str) -> Reader:
    from transformer_lens.model_bridge import TransformerBridge

    model = TransformerBridge.boot_transformers(name, device="cpu", dtype=torch.float32)
    wanted = [f"blocks.{block}.hook_out" for block in range(model.cfg.n_layers)]

    @torch.inference_mode()
    def read(texts: Sequence[str], size: int) -> object:
        caches = (
            model.run_with_cache(list(texts[at : at + size]), names_filter=wanted, return_type=None)[1]
            for at in range(0, len(texts), size)
        )
        return [torch.stack([cache[hook][:, -1] for hook in wanted]) for cache in caches]

    return read


def plain_reader(name: str) -> Reader:
    model, tokenizer = stock(name)

    @torch.inference_mode()
    def read(texts: Sequence[str], size: int) -> object:
        pooled = []
        for at in range(0, len(texts), size):
            batch = tokenizer(list(texts[at : at + size]), padding=True, return_tensors="pt")
            mask = batch["attention_mask"][..., None]
            states = model(**batch, output_hidden_states=True).hidden_states
            pooled.append(torch.stack([(state * mask).sum(1) / mask.sum(1) for state in states]))
        return pooled

    return read


READERS = {
    "repeng": repeng_reader,
    "steering-vectors": steering_vectors_reader,
    "TransformerLens": transformer_lens_reader,
    "plain transformers": plain_reader,
}


def repeng_writer(name: str, vectors: dict[int, np.ndarray]) -> Callable[[str, float, int], object]:
    """`vectors` go by block number, from 0."""
    from repeng import ControlModel, ControlVector

    model, tokenizer = stock(name)
    controlled = ControlModel(model, list(vectors))
    control = ControlVector(model.config.model_type, vectors)

    def write(prompt: str, strength: float, tokens: int) -> object:
        controlled.set_control(control, strength)
        return generate(controlled, tokenizer, prompt, tokens)

    return write


def generate(model: Any, tokenizer: Any, prompt: str, tokens: int) -> object:
    sampling = {"do_sample": True, "temperature": 0.7, "top_k": 40, "pad_token_id": tokenizer.eos_token_id}
    inputs = tokenizer(prompt, return_tensors="pt")
    return model.generate(**inputs, min_new_tokens=tokens, max_new_tokens=tokens, **sampling)


def llama_cpp_seconds(model: Path, prompt_tokens: int, rows: int, tokens: int) -> float:
    """By its own clock, with the prompt read once. It neither samples nor steers, which favours it."""
    sizes = ["-npp", str(prompt_tokens), "-ntg", str(tokens), "-npl", str(rows), "-c", "2048", "-pps", "-kvu"]
    command = ["llama-batched-bench", "-m", str(model), "-t", str(torch.get_num_threads()), *sizes]
    output = subprocess.run([*command, "--output-format", "jsonl"], capture_output=True, check=True, text=True)
    return json.loads(next(line for line in (output.stdout + output.stderr).splitlines() if line.startswith("{")))["t"]
