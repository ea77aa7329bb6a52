"""A Hugging Face language model as a `GenerativeModel`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Float

from lrh_core.data.kinds import TEXT, ExampleKind
from lrh_core.errors import LabError
from lrh_core.methods.activations import Activations
from lrh_core.methods.edits import Edit
from lrh_core.models import model_pool
from lrh_core.models.hooks import ActivationCache, Hook, OutputHook
from lrh_core.models.hub.downloads import download_steps
from lrh_core.models.objectives import Objective
from lrh_core.models.pretrained import Pretrained
from lrh_core.models.protocol import Model
from lrh_core.models.tokenizer import Tokenizer
from lrh_core.models.values import (
    BATCH_TOKENS,
    Case,
    Exported,
    Generation,
    ModelInfo,
    Monitor,
    OutputWeights,
    Prompt,
    Rounding,
    Sampling,
    Trace,
)
from lrh_core.runtime.steps import Steps

if TYPE_CHECKING:
    from lrh_core.models.text.backend import TextBackend


@dataclass(frozen=True)
class LanguageModel(Pretrained):
    """A language model, as a small value that can be sent to another process.

    Five methods run it: `encode`, `run_with_cache`, `generate`, `converse` and `gradient`. The others describe it,
    tokenise for it or read its weights. Each is `Steps`, since the weights load when they are first needed: inside
    other steps write `yield from model.encode(...)`, and elsewhere `finish(model.encode(...))`.
    """

    @property
    def reads(self) -> ExampleKind:
        return TEXT

    def describe(self) -> Steps[ModelInfo]:
        """Its size, and whether it writes and chats."""
        return (yield from self._backend()).info

    def require_writer(self) -> Steps[ModelInfo]:
        """As `describe`, but a model that cannot predict the next token, such as BERT, is refused."""
        backend = yield from self._backend()
        backend.require_writing()
        return backend.info

    def tokenizer(self) -> Steps[Tokenizer]:
        """Its tokenizer. While a job holds this, the model stays loaded, whichever other model is asked for."""
        backend = yield from self._backend()
        return backend.tokenizer.holding(backend)

    def encode(
        self, examples: Sequence[str], poolings: Sequence[str], edits: Sequence[Edit] = ()
    ) -> Steps[tuple[Activations, ...]]:
        """One vector for each text at every layer of the residual stream.

        Args:
            examples: The texts. Long ones are truncated.
            poolings: "mean" over a text's tokens, or its "last" token, or both.
            edits: Made in every text.

        Returns:
            The activations, once for each pooling.

        Example:
            [activations] = finish(model.encode(["I loved it", "I hated it"], ["mean"]))
        """
        backend = yield from self._backend()
        return (yield from backend.encode(examples, poolings, edits))

    def run_with_cache(
        self,
        cases: Sequence[Case],
        *hooks: Hook,
        weights: Float[np.ndarray, "weighting case"] | None = None,
        batch_tokens: int = BATCH_TOKENS,
    ) -> Steps[ActivationCache]:
        """Run texts, each under its own edits, and keep what the hooks read at the positions that each names.

        Texts that begin alike, with the same edits so far, are computed once up to where they part.

        Args:
            cases: The texts as tokens, with their edits and positions.
            hooks: What to read, from `models/hooks.py`. Each kind may be given once. A hook reads after the edits.
            weights: If given, only weighted sums are kept, in float64: each row weighs the cases' means over their
                positions. The rows then stand where the places would.
            batch_tokens: How many tokens one forward pass reads. Fewer take less memory.

        Returns:
            An array for each hook, by the hook's class.

        Example:
            tokens = finish(model.tokenizer()).to_tokens("The capital of France is")
            cache = finish(model.run_with_cache([Case(tokens)], Residual([10]), TopTokens(3)))
            state, likeliest = cache[Residual][0, 0], cache[TopTokens][0]
        """
        backend = yield from self._backend()
        return (yield from backend.run_with_cache(cases, *hooks, weights=weights, batch_tokens=batch_tokens))

    def generate(
        self,
        prompts: Sequence[Prompt],
        edits: Sequence[Sequence[Edit]],
        sampling: Sampling,
        leading: int = 0,
        seeds: Sequence[int] = (),
    ) -> Steps[tuple[Generation, ...]]:
        """Write one text for each prompt, all in one batch. Each is what it would be alone.

        Args:
            prompts: Openings to continue, or messages to answer.
            edits: For each prompt, the edits that steer its text.
            sampling: The length, temperature and seed.
            leading: How many of the first texts someone is watching. They come sooner, and the others later.
            seeds: One for each prompt, in place of the sampling's.

        Returns:
            The new text and tokens of each. The partial results are the texts so far.

        Example:
            prompts = [Prompt("The soup was")] * 2
            plain, steered = finish(model.generate(prompts, [[], [direction.edit(0.5)]], Sampling(tokens=20)))
        """
        backend = yield from self._backend()
        return (yield from backend.generate(prompts, edits, sampling, leading, seeds))

    def converse(
        self, tokens: Sequence[int], monitor: Monitor, edits: Sequence[Edit] = (), sampling: Sampling | None = None
    ) -> Steps[Trace]:
        """Read a conversation along some axes, and write on from it, in the same forward passes.

        The keys and values of the latest conversations are kept, so only what is new in one is read.

        Args:
            tokens: The whole conversation so far.
            monitor: What each token is projected onto. That is always as the unedited model reads the token.
            edits: They steer what is written.
            sampling: How to write. Without it, nothing is written.

        Returns:
            The projections, and what was written. So are the partial results.

        Example:
            tokens = finish(model.tokenizer()).conversation(["Hello", "Hi there"]).tokens
            along = finish(model.converse(tokens, Monitor((10,), direction.vector[None]))).projections[0]
        """
        backend = yield from self._backend()
        return (yield from backend.converse(tokens, monitor, edits, sampling))

    def gradient(self, cases: Sequence[Case], objective: Objective, edits: Sequence[Edit]) -> Steps[tuple[Edit, ...]]:
        """The gradient of an objective with respect to what some edits hold. The weights stay as they are.

        Args:
            cases: The texts as tokens, with the positions whose logits the objective is a function of.
            objective: One from `models/objectives.py`. Higher is better.
            edits: Made in every case, after the case's own.

        Returns:
            For each edit, a copy whose `vector`, `reads` and `writes` hold the gradients of its own.

        Example:
            push = Edit(layer=10, vector=np.zeros(width))
            [gradient] = finish(model.gradient([Case(tokens, at=slice(0, -1))], LogLikelihood(), [push]))
            likelier = replace(push, vector=0.1 * gradient.vector)
        """
        return (yield from self._backend()).gradient(cases, objective, edits)

    def unembed(self, states: Float[np.ndarray, "place width"], *hooks: OutputHook) -> Steps[ActivationCache]:
        """What the model would predict if its last layer held these states: the logit lens."""
        backend = yield from self._backend()
        return (yield from backend.unembed(states, *hooks))

    def unembedding(self) -> Steps[Float[np.ndarray, "vocabulary width"]]:
        """Each token's output vector."""
        return (yield from self._backend()).unembedding()

    def output_weights(self, layer: int) -> Steps[OutputWeights]:
        """The two output projections of the block that gives out this layer, from 1 up."""
        return (yield from self._backend()).output_weights(layer)

    def rounding_error(self, texts: Sequence[str]) -> Steps[Rounding]:
        """How far bfloat16 moves these texts' activations from what float32 gives."""
        backend = yield from self._backend()
        return (yield from backend.rounding_error(texts))

    def save_baked(self, pushes: Sequence[Edit], texts: Sequence[str], folder: Path) -> Steps[float]:
        """Write a copy for plain transformers, whose weights add each push at every token but the first.

        The push is fitted on `texts`, and checked on the last few. The result is how far the copy's log-probabilities
        are from the steered model's, as a share of what steering changes.
        """
        backend = yield from self._backend()
        return (yield from backend.save_baked(pushes, texts, folder))

    def export_for_browser(self, texts: Sequence[str]) -> Steps[Exported]:
        """A Llama-shaped model as ONNX graphs. If they disagree with the model on `texts`, they are refused."""
        backend = yield from self._backend()
        return (yield from backend.export_for_browser(texts))

    def jacobians(
        self, texts: Sequence[Sequence[int]], layers: Sequence[int]
    ) -> Steps[Float[np.ndarray, "layer width width"]]:
        """For a Llama-shaped model: how the mean state that its output head reads changes with a push at each layer."""
        backend = yield from self._backend()
        return (yield from backend.jacobians(texts, layers))

    def _backend(self) -> "Steps[TextBackend]":
        return model_pool.load_steps(self.files)


def download(name: str) -> Steps[LanguageModel]:
    """The language model with this name or folder, downloaded if need be. Any other kind is refused."""
    files = yield from download_steps(name, TEXT.name)
    if files.role != TEXT.name:
        raise LabError(f"This needs a language model, and {name} is not one. Choose another model.")
    return LanguageModel(files)


def language_model(model: Model) -> LanguageModel:
    """The model, or a refusal if it is not a language model."""
    if model.reads != TEXT:
        raise LabError(f"This works on texts, and these examples are {model.reads.name}s. Choose a concept in words.")
    if not isinstance(model, LanguageModel):
        raise LabError(f"This needs a language model, and {model.name} is not one. Choose another model.")
    return model
