"""Fine-tuning by low-rank adapters on the states between layers. The model's own weights stay as they are."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lrh_core.errors import LabError
from lrh_core.methods.edits import Edit
from lrh_core.models.text.transformer import Transformer
from lrh_core.runtime.steps import Progress, Steps

Texts = Sequence[Sequence[int]]
"""As tokens, with the start token."""
_READING_RATE = 0.02


class Adapter:
    """At each of its layers, a state x gains x · readsᵀ · writes. It starts by changing nothing."""

    def __init__(self, transformer: Transformer, layers: Sequence[int], rank: int, seed: int) -> None:
        self._model = transformer
        self.layers = tuple(layers)
        shape = len(layers), rank, transformer.info.width
        first = np.random.default_rng(seed).standard_normal(shape), np.zeros(shape)
        self._reads, self._writes = (
            torch.tensor(each, dtype=torch.float32, device=transformer.network.device, requires_grad=True)
            for each in first
        )

    def apply(self, positions: Tensor, layer: int, state: Tensor) -> Tensor:
        if layer not in self.layers:
            return state
        at = self.layers.index(layer)
        return state + (positions > 0)[..., None] * (state @ self._reads[at].T @ self._writes[at])

    def edits(self) -> tuple[Edit, ...]:
        reads, writes = (each.detach().cpu().numpy().copy() for each in (self._reads, self._writes))
        return tuple(
            Edit(layer, 0 * read[0], reads=read, writes=-write)
            for layer, read, write in zip(self.layers, reads, writes, strict=True)
        )

    def logs(self, texts: Texts, places: slice) -> Tensor:
        """`[place, vocabulary]`: the next token's log-probabilities, text after text."""
        by_text: dict[int, Tensor] = {}
        for batch in self._model.batches(texts):
            length = batch.tokens.shape[1]
            paths = [path[places] for path in batch.places]
            columns = np.unique(np.concatenate(paths) % length)
            logits = self._model.run(
                batch, edits=self, head=torch.tensor(columns).to(self._reads.device), learning=True
            )
            rows = np.concatenate(paths)
            logs = logits[rows // length, np.searchsorted(columns, rows % length)].log_softmax(dim=1)
            by_text |= dict(zip(batch.texts, logs.split(list(map(len, paths))), strict=True))
        return torch.cat([by_text[text] for text in range(len(texts))])

    def surprise(self, texts: Texts) -> Tensor:
        wanted = torch.tensor([token for text in texts for token in text[1:]], device=self._reads.device)
        return functional.nll_loss(self.logs(texts, np.s_[:-1]), wanted)

    def mistakes(self, texts: Texts, labels: Sequence[int], right: np.ndarray) -> Tensor:
        """Cross-entropy among the tokens `labels`, after each text."""
        logs = self.logs(texts, np.s_[-1:])[:, list(labels)]
        return functional.cross_entropy(logs, torch.tensor(right, device=logs.device))

    def drift(self, texts: Texts, before: Tensor) -> Tensor:
        """The KL divergence from earlier `logs` of every place."""
        return functional.kl_div(self.logs(texts, np.s_[1:]), before, reduction="batchmean", log_target=True)

    def train(self, loss: Callable[[int], Tensor], steps: int, stride: float) -> Steps[None]:
        """By Adam. A step changes what it writes by about `stride` of a state's length."""
        rates = (self._reads, _READING_RATE), (self._writes, stride / self._reads.shape[2] ** 0.5)
        optimiser = torch.optim.Adam([{"params": [weights], "lr": rate} for weights, rate in rates], betas=(0.7, 0.95))
        for step in range(steps):
            yield Progress("Fine-tuning", step / steps)
            optimiser.zero_grad()
            try:
                loss(step).backward()
            except (RuntimeError, NotImplementedError) as error:
                raise LabError(
                    f"{self._model.info.name} cannot be run backwards here, so it cannot be fine-tuned. "
                    "Choose a model such as SmolLM2."
                ) from error
            optimiser.step()
