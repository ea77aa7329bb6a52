"""The files that a browser needs to run the model, checked against the model itself."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from lrh_core.errors import LabError
from lrh_core.methods.directions import unit
from lrh_core.methods.edits import Edit
from lrh_core.methods.quantisation import Quantised, quantise
from lrh_core.models.hooks import Residual, TopTokens
from lrh_core.models.text.browser import graphs
from lrh_core.models.text.recorder import run_with_cache
from lrh_core.models.text.runner import Runner
from lrh_core.models.values import BATCH_TOKENS, Case, Exported
from lrh_core.runtime.steps import Progress, Steps, part

_LOCAL = {"local_files_only": True, "trust_remote_code": False}
_STAGE = "Exporting the model for the browser"
_BLOCKS_A_GRAPH = 3
_LEAST_COSINE = 0.99
_LEAST_AGREEMENT = 0.9
"""Rounding to 8 bits gives about 0.999 and 97%. A wrong graph gives far less."""
_JACOBIAN_ROWS_AT_ONCE = 16
_SAMPLE = 512


def export(runner: Runner, texts: Sequence[str]) -> Steps[Exported]:
    """The check reads `texts`. The browser checks its own tokens for them, and its next token for the first."""
    yield Progress(_STAGE, 0)
    module = _plain_copy(runner)
    info = runner.info
    starts = range(1, info.blocks + 1, _BLOCKS_A_GRAPH)
    groups = [range(first, min(first + _BLOCKS_A_GRAPH, info.blocks + 1)) for first in starts]
    tokens = [runner.tokenizer.to_tokens(text) for text in texts]
    importance = _mean_square_inputs(module, [token for own in tokens for token in own][: min(info.context, _SAMPLE)])
    head = quantise(module.lm_head.weight.numpy(), importance[module.lm_head])
    is_tied = torch.equal(module.base_model.embed_tokens.weight, module.lm_head.weight)
    embedding = head if is_tied else quantise(module.base_model.embed_tokens.weight.numpy())
    files = {graphs.HEAD_TABLE: head.to_bytes(), "head.onnx": graphs.head_graph(module, head)}
    if not is_tied:
        files["embedding.table"] = embedding.to_bytes()
    for number, layers in enumerate(groups):
        yield Progress(_STAGE, 0.6 * number / len(groups))
        files[f"blocks-{number}.onnx"] = graphs.blocks_graph(module, layers, importance)
    settings = {
        "width": info.width,
        "blocks": info.blocks,
        "context": info.context,
        "groups": list(map(list, groups)),
        "keyValueHeads": module.config.num_key_value_heads,
        "frequencies": module.base_model.rotary_emb.inv_freq.tolist(),
        "start": runner.tokenizer.start,
        "stops": sorted(token for token in runner.stop_tokens if token is not None),
    }
    del module, importance
    cosine, agreement, logits = yield from _compare(runner, _Exported(files, embedding, settings), tokens)
    if not (cosine >= _LEAST_COSINE and agreement >= _LEAST_AGREEMENT):
        raise LabError(
            f"The browser's copy of {info.name} disagrees with the model: their states have a cosine of {cosine:.3f}, "
            f"and their next tokens agree for {agreement:.0%}. Choose a model such as SmolLM2, or pass --no-live."
        )
    likeliest = int(logits.argmax())
    settings["check"] = {"texts": list(texts), "tokens": tokens, "token": likeliest, "logit": float(logits[likeliest])}
    files |= {"model.json": json.dumps(settings).encode(), "tokenizer.json": _tokenizer(runner)}
    return Exported(files=files, cosine=cosine, agreement=agreement)


def jacobians(runner: Runner, cases: Sequence[Sequence[int]], layers: Sequence[int]) -> Steps[np.ndarray]:
    """`[layer, push, state]`: how the mean state that the output head reads changes with a push at each layer.

    Every token but the first is pushed and counted, as in a typed word's gradient.
    """
    module = _plain_copy(runner, attn_implementation="eager")
    width = runner.info.width
    longest = max(map(len, cases))
    tokens = torch.tensor([[*case, *[case[0]] * (longest - len(case))] for case in cases])
    counted = torch.tensor([[0 < at < len(case) for at in range(longest)] for case in cases])
    pushes = torch.zeros(len(layers), width, requires_grad=True)
    for push, layer in zip(pushes, layers, strict=True):
        block = module.base_model.layers[layer - 1]
        block.register_forward_hook(lambda _, __, state, push=push: state + counted[..., None] * push)
    mean_state = module.base_model(tokens, use_cache=False).last_hidden_state[counted].mean(dim=0)
    rows: list[torch.Tensor] = []
    for basis in torch.eye(width).split(_JACOBIAN_ROWS_AT_ONCE):
        yield Progress("Getting typed words ready for the browser", len(rows) * _JACOBIAN_ROWS_AT_ONCE / width)
        rows += torch.autograd.grad(mean_state, pushes, basis, retain_graph=True, is_grads_batched=True)
    return torch.cat(rows).permute(1, 2, 0).numpy()


def _plain_copy(runner: Runner, **options: str) -> Any:
    """The loaded model's weights have been merged and packed."""
    module = AutoModelForCausalLM.from_pretrained(
        runner.files.folder, dtype=torch.float32, weights_only=True, **options, **_LOCAL
    )
    return module.eval().requires_grad_(False)


def _mean_square_inputs(module: Any, tokens: Sequence[int]) -> dict[Any, np.ndarray]:
    """For each linear layer. A few inputs are far larger than the rest, so rounding their weights costs the most."""
    found = {}

    def note(layer: Any, inputs: tuple[torch.Tensor]) -> None:
        found[layer] = inputs[0][0].square().mean(dim=0).numpy()

    for layer in module.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.register_forward_pre_hook(note)
    module(torch.tensor([tokens]), use_cache=False)
    return found


def _tokenizer(runner: Runner) -> bytes:
    """Without its control tokens, so that a visitor who types one has it spelt out, as in the app."""
    tokenizer = AutoTokenizer.from_pretrained(runner.files.folder, **_LOCAL)
    if not tokenizer.is_fast:
        raise LabError(f"The tokenizer of {runner.info.name} cannot run in a browser. Pass --no-live.")
    described = json.loads(tokenizer.backend_tokenizer.to_str())
    described["added_tokens"] = [token for token in described["added_tokens"] if not token["special"]]
    return json.dumps(described).encode()


class _Exported:
    """The exported files, run as `assets/ui/live/worker/network.js` runs them."""

    def __init__(self, files: dict[str, bytes], embedding: Quantised, settings: dict[str, Any]) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._embedding = embedding.widened
        self._settings = settings
        count = len(settings["groups"])
        self._blocks = [
            onnxruntime.InferenceSession(files[f"blocks-{number}.onnx"], options) for number in range(count)
        ]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name in ("head.onnx", graphs.HEAD_TABLE):
                Path(folder, name).write_bytes(files[name])
            self._head = onnxruntime.InferenceSession(Path(folder, "head.onnx"), options)

    def states(self, tokens: Sequence[int], push: Edit) -> np.ndarray:
        """`[layer, position, width]`. The last token is pushed, and is read from the cache of the others."""
        settings = self._settings
        empty = np.zeros((1, settings["keyValueHeads"], 0, 2 * len(settings["frequencies"])), np.float32)
        past: dict[str, np.ndarray] = {}
        pieces = []
        for start, stop in ((0, len(tokens) - 1), (len(tokens) - 1, len(tokens))):
            angles = np.outer(np.arange(start, stop), settings["frequencies"])[None].astype(np.float32)
            lengths = {"last": np.array([stop - 1], np.int32), "total": np.array(stop, np.int32)}
            states = [self._embedding[list(tokens[start:stop])][None]]
            for session, layers in zip(self._blocks, settings["groups"], strict=True):
                given = {"residual": states[-1], "cos": np.cos(angles), "sin": np.sin(angles), **lengths}
                for layer in layers:
                    given[f"push.{layer}"] = push.vector[None, None] * np.float32(start > 0 and layer == push.layer)
                    given |= {f"past_{kind}.{layer}": past.get(f"{kind}.{layer}", empty) for kind in ("keys", "values")}
                names = [output.name for output in session.get_outputs()]
                past |= dict(zip(names, session.run(names, given), strict=True))
                states += [past[f"state.{layer}"] for layer in layers]
            pieces.append(np.concatenate(states))
        return np.concatenate(pieces, axis=1)

    def logits(self, states: np.ndarray) -> np.ndarray:
        return self._head.run(["logits"], {"residual": states})[0]


def _compare(runner: Runner, copy: _Exported, texts: Sequence[Sequence[int]]) -> Steps[tuple[float, float, np.ndarray]]:
    """The worst layer's mean cosine of centred states, the share of equal next tokens, and the first text's logits."""
    info = runner.info
    no_push = Edit(layer=1, vector=np.zeros(info.width, np.float32))
    logits = copy.logits(copy.states(texts[0], no_push)[-1, -1:])[0]
    middle = (info.blocks + 1) // 2
    length = np.linalg.norm(copy.states(texts[0], no_push)[middle, -1])
    vector = 0.3 * length * unit(np.random.default_rng(0).standard_normal(info.width))
    push = Edit(layer=middle, vector=vector.astype(np.float32), start=-1)
    cases = [Case(tokens, [push], at=slice(1, None)) for tokens in texts]
    reading = run_with_cache(runner, cases, [Residual(range(info.blocks + 1)), TopTokens(1)], None, BATCH_TOKENS)
    expected = yield from part(reading, _STAGE, 0.6, 0.7)
    found = []
    for done, tokens in enumerate(texts):
        yield Progress(_STAGE, 0.7 + 0.3 * done / len(texts))
        found.append(copy.states(tokens, push)[:, 1:])
    states = np.concatenate(found, axis=1)
    ours, theirs = (each - each.mean(axis=1, keepdims=True) for each in (states, expected[Residual]))
    cosines = np.sum(ours * theirs, axis=2) / np.linalg.norm(ours, axis=2) / np.linalg.norm(theirs, axis=2)
    agreement = np.mean(copy.logits(states[-1]).argmax(axis=1) == expected[TopTokens][:, 0])
    return float(cosines.mean(axis=1).min()), float(agreement), logits
