"""A loaded language model. It takes and returns plain values, and no call changes what a later one gives."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from lrh_core.methods.activations import Activations
from lrh_core.methods.edits import Edit
from lrh_core.models.hooks import ActivationCache, Hook, OutputHook
from lrh_core.models.objectives import Objective
from lrh_core.models.text import baked, conversation, generation, gradients, pooled_activations, recorder, weights
from lrh_core.models.text.runner import Runner
from lrh_core.models.values import (
    BATCH_TOKENS,
    Case,
    Exported,
    Generation,
    Monitor,
    OutputWeights,
    Prompt,
    Rounding,
    Sampling,
    Trace,
)
from lrh_core.runtime.steps import Steps


class TextBackend(Runner):
    """Each method is that of `LanguageModel`, where it is described."""

    def encode(
        self,
        texts: Sequence[str],
        poolings: Sequence[str],
        edits: Sequence[Edit] = (),
        openings: Sequence[Sequence[int]] = (),
    ) -> Steps[tuple[Activations, ...]]:
        return pooled_activations.encode(self, texts, poolings, edits, openings)

    def run_with_cache(
        self,
        cases: Sequence[Case],
        *hooks: Hook,
        weights: np.ndarray | None = None,
        batch_tokens: int = BATCH_TOKENS,
    ) -> Steps[ActivationCache]:
        return recorder.run_with_cache(self, cases, hooks, weights, batch_tokens)

    def generate(
        self,
        prompts: Sequence[Prompt],
        edits: Sequence[Sequence[Edit]],
        sampling: Sampling,
        leading: int = 0,
        seeds: Sequence[int] = (),
    ) -> Steps[tuple[Generation, ...]]:
        return generation.generate(self, prompts, edits, sampling, leading, seeds)

    def converse(
        self, tokens: Sequence[int], monitor: Monitor, edits: Sequence[Edit] = (), sampling: Sampling | None = None
    ) -> Steps[Trace]:
        return conversation.converse(self, self._prefixes, tokens, monitor, edits, sampling)

    def gradient(self, cases: Sequence[Case], objective: Objective, edits: Sequence[Edit]) -> tuple[Edit, ...]:
        return gradients.gradient(self, cases, objective, edits)

    def unembed(self, states: np.ndarray, *hooks: OutputHook) -> Steps[ActivationCache]:
        return weights.unembed(self, self._output_head, states, hooks)

    def unembedding(self) -> np.ndarray:
        return weights.unembedding(self, self._output_head)

    def output_weights(self, layer: int) -> OutputWeights:
        return weights.output_weights(self, layer)

    def rounding_error(self, texts: Sequence[str]) -> Steps[Rounding]:
        return pooled_activations.rounding_error(self, texts)

    def save_baked(self, pushes: Sequence[Edit], texts: Sequence[str], folder: Path) -> Steps[float]:
        return baked.save(self, pushes, texts, folder)

    def export_for_browser(self, texts: Sequence[str]) -> Steps[Exported]:
        from lrh_core.models.text.browser import export  # Only a website's builder needs ONNX in memory.

        return export.export(self, texts)

    def jacobians(self, texts: Sequence[Sequence[int]], layers: Sequence[int]) -> Steps[np.ndarray]:
        from lrh_core.models.text.browser import export

        return export.jacobians(self, texts, layers)

    @cached_property
    def _prefixes(self) -> conversation.PrefixCache:
        return conversation.PrefixCache()

    @cached_property
    def _output_head(self) -> weights.OutputHead:
        return weights.find_output_head(self)
