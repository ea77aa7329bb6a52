"""What the lessons' computations are checked against: stock transformers, scikit-learn and NumPy.

A random control is drawn again from the seed, in the order in which the lesson draws it.
"""

import warnings
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from scipy.special import logsumexp
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit, StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoTokenizer

from tests import plain

SEED = 0
GOOD = ("good", "great", "wonderful", "excellent", "nice")
BAD = ("bad", "poor", "terrible", "awful", "boring")


@dataclass
class Pass:
    """Each array is `[layer or block, text, position, ...]`, padded on the right."""

    states: np.ndarray
    heads: np.ndarray
    neurons: np.ndarray
    lengths: np.ndarray

    @property
    def own(self):
        """`[text, position]`: neither the start token nor padding."""
        positions = np.arange(self.states.shape[2])
        return (positions > 0) & (positions < self.lengths[:, None])

    @property
    def last(self):
        return self.at_last(self.states)

    @property
    def mean(self):
        return self.pooled(self.states)

    def at_last(self, values):
        return values[:, np.arange(len(self.lengths)), self.lengths - 1]

    def pooled(self, values):
        return values.mean(axis=2, where=self.own[..., None])

    def median_norm(self, layer):
        return np.median(np.linalg.norm(self.states[layer][self.own], axis=1))


class Llama:
    def __init__(self, folder):
        self.module = plain.stock(folder).requires_grad_(False)
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.blocks = self.module.model.layers
        self.unembedding = self.module.lm_head.weight.numpy()
        self.width = self.module.config.hidden_size

    def save(self, folder):
        self.module.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        return str(folder)

    def encode(self, text):
        return self.tokenizer.encode(text, add_special_tokens=False)

    def tokens(self, text):
        return [self.tokenizer.bos_token_id, *self.encode(text)]

    def first_tokens(self, words):
        return [self.encode(f" {word}")[0] for word in words]

    def spelt(self, token):
        if token in self.tokenizer.all_special_ids:
            return "(end)"
        return self.tokenizer.decode([token]).rstrip("\ufffd") or "(part of a character)"

    def read(self, texts, edit=None):
        """Texts are strings or tokens. `edit(layer, states)` changes `[text, position, width]` in place."""
        rows = [torch.tensor(self.tokens(text) if isinstance(text, str) else text) for text in texts]
        states = []
        heads = []
        neurons = []

        def visit(layer, _, __, output):
            if edit:
                edit(layer, output.numpy())
            states.append(output.numpy().copy())

        def keep(kept, _, inputs):
            kept.append(inputs[0].numpy())

        with ExitStack() as hooks:
            for layer, site in enumerate([self.module.model.embed_tokens, *self.blocks]):
                hooks.enter_context(site.register_forward_hook(partial(visit, layer)))
            for block in self.blocks:
                hooks.enter_context(block.self_attn.o_proj.register_forward_pre_hook(partial(keep, heads)))
                hooks.enter_context(block.mlp.down_proj.register_forward_pre_hook(partial(keep, neurons)))
            self.module.model(pad_sequence(rows, batch_first=True), use_cache=False)
        return Pass(np.stack(states), np.stack(heads), np.stack(neurons), np.array([len(row) for row in rows]))

    def pushed(self, texts, vectors, positions):
        """The last states, after adding `vectors[layer]` at each text's `[text, count]` positions."""
        rows = np.arange(len(texts))[:, None]

        def push(layer, states):
            if layer in vectors:
                states[rows, positions] += np.atleast_2d(vectors[layer])[:, None]

        return self.read(texts, push).last[-1]

    def patched(self, texts, layer, positions, vectors):
        """The last states, after replacing one token's state in each text."""

        def patch(at, states):
            if at == layer:
                states[np.arange(len(texts)), positions] = vectors

        return self.read(texts, patch).last[-1]

    def jacobian(self, text, layer, position):
        """`[from, to]`: of the last state by one token's state, from autograd."""
        nudges = torch.zeros(self.width, self.width, requires_grad=True)
        tokens = torch.tensor([self.tokens(text)] * self.width)
        chosen = (torch.arange(tokens.shape[1]) == position)[:, None]
        finals = []
        with (
            self.blocks[layer - 1].register_forward_hook(lambda _, __, output: output + chosen * nudges[:, None]),
            self.blocks[-1].register_forward_hook(lambda _, __, output: finals.append(output[:, -1])),
        ):
            self.module.model(tokens, use_cache=False)
        return torch.autograd.grad(finals[0].trace(), nudges)[0].numpy().T

    def normed(self, states):
        return self.module.model.norm(torch.tensor(states, dtype=torch.float32)).numpy()

    def logits(self, states):
        return self.normed(states) @ self.unembedding.T

    def log_odds(self, states, words=GOOD, against=BAD):
        logits = self.logits(states)
        ours, theirs = (logsumexp(logits[..., self.first_tokens(side)], axis=-1) for side in (words, against))
        return ours - theirs

    def teach_head(self, states, tokens):
        """Plants an ability: afterwards each of these last states predicts its token."""
        normed = self.normed(states).astype(float)
        _, sizes, axes = np.linalg.svd(normed, full_matrices=False)
        whitening = axes.T / (sizes + 0.01 * sizes[0]) * np.sqrt(len(normed))
        learner = LogisticRegression(C=10, fit_intercept=False, max_iter=500)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # So many classes look like numbers.
            learner.fit(normed @ whitening, tokens)
        self.unembedding[learner.classes_] = learner.coef_ @ whitening.T


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def mean_difference(values, labels):
    """Of `[..., example, width]`, from class 0 to class 1."""
    return values[..., labels == 1, :].mean(axis=-2) - values[..., labels == 0, :].mean(axis=-2)


def random_basis(width, rank, seed=SEED):
    """Orthonormal `[rank, width]`."""
    return np.linalg.qr(np.random.default_rng(seed).standard_normal((width, rank))).Q.T


def random_folds(count):
    return np.random.default_rng(SEED).permutation(count) % 5


def grouped_folds(dataset):
    folds = np.empty(len(dataset.texts), dtype=int)
    splitter = StratifiedGroupKFold(5, shuffle=True, random_state=SEED)
    for fold, (_, tested) in enumerate(splitter.split(folds, dataset.targets, dataset.split_groups)):
        folds[tested] = fold
    return folds


def probe():
    return make_pipeline(StandardScaler(), LogisticRegression(C=0.01, class_weight="balanced", tol=1e-6))


def probe_direction(values, labels):
    scaler, learner = probe().fit(values, labels)
    return learner.coef_[0] / scaler.scale_


def word_counter():
    return make_pipeline(CountVectorizer(token_pattern=r"\w+|[^\w\s]"), LogisticRegression(class_weight="balanced"))


def held_out(learner, inputs, targets, folds, method="predict"):
    return cross_val_predict(learner, inputs, targets, cv=PredefinedSplit(folds), method=method)


def ridge_map(source, target):
    """Ridge on standardised columns, with the penalty of least generalised cross-validation error."""
    source = source.astype(float)
    scaled = StandardScaler().fit_transform(source)
    variances = np.linalg.svd(scaled, compute_uv=False) ** 2

    def error(penalty):
        residuals = target - Ridge(penalty).fit(scaled, target).predict(scaled)
        freedom = len(source) - 1 - np.sum(variances / (variances + penalty))
        return np.sum(residuals**2) / freedom**2

    penalty = min(len(source) * np.logspace(-3, 3, 13), key=error)
    return make_pipeline(StandardScaler(), Ridge(penalty)).fit(source, target)


def slopes(fitted):
    """`[from, to]`, of a `ridge_map`."""
    scaler, ridge = fitted
    return (ridge.coef_ / scaler.scale_).T


def named(figures, expected):
    return {name: figures[name] for name in expected}
