"""How likely a model finds texts, and which way a push would change that. Texts are tokens, without the start token."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from lrh_core.errors import LabError
from lrh_core.models.text.batches import TOKEN_BUDGET
from lrh_core.models.text.runner import Runner
from lrh_core.runtime import memory
from lrh_core.runtime.steps import Progress, Steps

Texts = Sequence[Sequence[int]]
Pushes = Mapping[int, Float[np.ndarray, " width"]]
"""By layer, what is added at every token but the start token. A gradient has the same form."""
Scores = Float[np.ndarray, " vocabulary"]

_PREFERENCE_SHARPNESS = 2.0


class Likelihoods:
    def __init__(self, model: Runner) -> None:
        model.require_writing()
        self._model = model

    def next_tokens(self, texts: Texts) -> Scores:
        """The probability of each next token, averaged over the texts."""
        logits = self._logits(texts, [len(text) for text in texts])
        return logits.softmax(dim=1).mean(dim=0).cpu().numpy()

    def after(self, context: Sequence[int], prompts: Texts, endings: Texts) -> Steps[Float[np.ndarray, " text"]]:
        """Each ending's log-probability after the context and its prompt. The context is cut to fit, from the left."""
        texts = [[*prompt, *ending] for prompt, ending in zip(prompts, endings, strict=True)]
        context = self._fitted(context, texts)
        sequences = [[self._model.tokens.start, *context, *text][-self._model.info.context :] for text in texts]
        totals = np.zeros(len(texts))
        done = 0
        for batch in self._model.batches(sequences, len(context) + max(TOKEN_BUDGET, 2 * len(context))):
            # In a batch of one row the context comes first, and needs no logits.
            skipped = max(0, len(context) - 1) if len(batch.tokens) == 1 else 0
            logits = self._model.run(batch, head=batch.tokens.shape[1] - skipped).flatten(0, 1)
            for text, places in zip(batch.texts, batch.places, strict=True):
                if ending := list(endings[text]):
                    before = places[-len(ending) - 1 : -1] - skipped
                    totals[text] = float(_log_probabilities(logits[before], ending).sum())
            done += len(batch.texts)
            yield Progress("Reading the results", done / len(texts))
        return totals

    def logit_gradient(self, texts: Texts, weights: Scores, pushes: Pushes) -> Pushes:
        """Of a weighted sum of next tokens' logits above the vocabulary's mean, at every position."""
        centred = torch.from_numpy(weights - weights.mean()).float().to(self._model.network.device)
        return self._gradient(pushes, lambda pushed: (self._logits(texts, 1, pushed) @ centred).mean())

    def distillation_gradient(self, texts: Texts, context: Sequence[int], tilt: Scores, pushes: Pushes) -> Pushes:
        """Of agreement with a teacher: the unpushed model after `context`, with `tilt` added to its logits."""
        context = self._fitted(context, texts)
        wanted = self._logits([[*context, *text] for text in texts], 1 + len(context))
        wanted = wanted.add(torch.from_numpy(tilt).to(wanted)).softmax(dim=1)

        def objective(pushed: Mapping[int, Tensor]) -> Tensor:
            """It has the gradient of the negative cross-entropy, with fewer tables of logits held at once."""
            logits = self._logits(texts, 1, pushed)
            return wanted.sub_(logits.detach().softmax(dim=1)).flatten() @ logits.flatten() / len(logits)

        return self._gradient(pushes, objective)

    def preference_gradient(self, wanted: Texts, unwanted: Texts, pushes: Pushes) -> Pushes:
        """Of the wanted texts' mean log-probability, plus the log-odds that each is preferred to its unwanted one."""
        texts = [*wanted, *unwanted]

        def objective(pushed: Mapping[int, Tensor]) -> Tensor:
            logits = self._logits([text[:-1] for text in texts], 1, pushed)
            logs = _log_probabilities(logits, [token for text in texts for token in text[1:]])
            means = torch.stack([part.mean() for part in logs.split([len(text) - 1 for text in texts])])
            chosen, rejected = means.chunk(2)
            return (torch.nn.functional.logsigmoid(_PREFERENCE_SHARPNESS * (chosen - rejected)) + chosen).mean()

        return self._gradient(pushes, objective)

    def _fitted(self, context: Sequence[int], texts: Texts) -> Sequence[int]:
        room = self._model.info.context - 1 - max(map(len, texts))
        return context[max(0, len(context) - room) :]

    def _logits(self, texts: Texts, first: int | Sequence[int], pushes: Mapping[int, Tensor] | None = None) -> Tensor:
        """`[place, vocabulary]`: text after text, each from its `first` position on. The start token is at 0."""
        firsts = np.broadcast_to(first, len(texts))
        parts = []
        places: dict[int, np.ndarray] = {}
        offset = 0
        for batch in self._model.batches([[self._model.tokens.start, *text] for text in texts]):
            parts.append(self._model.run(batch, head=0, pushes=pushes).flatten(0, 1))
            places |= {text: offset + at[firsts[text] :] for text, at in zip(batch.texts, batch.places, strict=True)}
            offset += len(parts[-1])
        logits = parts[0] if len(parts) == 1 else torch.cat(parts)
        return logits[np.concatenate([places[text] for text in range(len(texts))])]

    def _gradient(self, pushes: Pushes, objective: Callable[[Mapping[int, Tensor]], Tensor]) -> Pushes:
        memory.trim()
        device = self._model.network.device
        pushed = {layer: torch.tensor(push).float().to(device).requires_grad_() for layer, push in pushes.items()}
        try:
            gradients = torch.autograd.grad(objective(pushed), list(pushed.values()))
        except (RuntimeError, NotImplementedError) as error:
            raise LabError(
                f"{self._model.info.name} cannot be run backwards here, which this way of finding a direction needs. "
                "Steer by the difference of means, or choose another model."
            ) from error
        return {layer: gradient.cpu().numpy() for layer, gradient in zip(pushed, gradients, strict=True)}


def _log_probabilities(logits: Tensor, tokens: Sequence[int]) -> Tensor:
    return -torch.nn.functional.cross_entropy(logits, torch.tensor(tokens, device=logits.device), reduction="none")
