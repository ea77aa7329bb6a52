"""What the model links with typed words, and the quick direction that a gradient gives for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lrh_core.methods.directions import Direction, unit
from lrh_core.methods.edits import Edit
from lrh_core.models.hooks import LogProbs
from lrh_core.models.language import LanguageModel
from lrh_core.models.objectives import WeightedLogits
from lrh_core.models.values import Case, Prompt, Sampling
from lrh_core.runtime.steps import Progress, Steps, part
from lrh_core.runtime.tasks import task
from lrh_core.tools import cues
from lrh_core.tools.steer.ascent import Vectors
from lrh_core.tools.steer.means import candidates
from lrh_core.tools.steer.prior import prior_for
from lrh_core.tools.steer.slider_limit import find_limit
from lrh_core.tools.steer.steering import GRADIENT, GRADIENT_WITH_PRIOR, Steering

QUESTIONS = (
    "Words related to {}:",
    "Topic: {}\nKeywords:",
    "When I think of {}, I think of",
    "An article about {}. The",
    "A story about {}: it was full of",
    "This text is about {}, and the",
    "Everything about {}, such as",
    "Things to do with {}: the",
)
_VAGUE = ("things", "life", "this subject", "people", "the world", "work")
"""What the model answers for these is what it would answer for any word."""
ASSOCIATES = 40
OWN_SHARE = 0.25
"""Of the aim, for the typed words themselves. With more the model parrots them, and with less it strays."""
_DEPTH = (0.55, 0.85)
"""The stretch of the model's depth that is steered, where there is no prior."""
_LIMIT_WITH_PRIOR = 0.9
"""Its texts are best at about 0.72, which is the last position that the fluent range can reach."""
_TOKENS = 32
"""The most that is read of an opening."""
_STAGE = "Finding a direction for your words"


@dataclass(frozen=True, eq=False)
class Lexicon:
    """What the model links with a word."""

    aim: np.ndarray
    """Weights for the vocabulary, which add up to 1."""
    associates: tuple[str, ...]


def prepare(model: LanguageModel) -> Steps[None]:
    """What every word needs, so that the first one waits no longer than the rest."""
    yield from usual_answers(model)
    yield from _ordinary(model)
    yield from part(model.generate([Prompt("The")], [()], Sampling(tokens=1)), "Getting ready to write")


@task("steer.words.lexicon", version=2)
def lexicon(model: LanguageModel, word: str) -> Steps[Lexicon]:
    tokenizer = yield from model.tokenizer()
    usual = yield from usual_answers(model)
    probabilities = yield from _answers(model, word)
    lift = np.log(probabilities + 1e-30) - np.log(usual + 1e-6)
    score = np.sqrt(probabilities) * np.maximum(0, lift - min(2, lift.max() - 0.5))
    likeliest = [token for token in np.argsort(-score, kind="stable")[:400].tolist() if score[token]]
    spelt = {token: text for token in likeliest if (text := tokenizer.word(token))}
    spelt = spelt or dict.fromkeys(likeliest, "")
    stems = tuple(piece.casefold()[:5].removesuffix("s") for piece in word.split() if len(piece) > 3 or piece == word)
    typed = [token for token, text in spelt.items() if text.casefold().startswith(stems)]
    linked = [token for token in spelt if token not in typed][:ASSOCIATES]
    aim = np.zeros_like(score)
    for tokens, share in ((typed[:3], OWN_SHARE), (linked, 1 - OWN_SHARE)):
        aim[tokens] = share * score[tokens] / score[tokens].sum()
    associates = {spelt[token].casefold(): spelt[token] for token in reversed(linked[:10]) if spelt[token]}
    return Lexicon(aim=aim / aim.sum(), associates=tuple(reversed(associates.values())))


def by_gradient(
    model: LanguageModel, words: Sequence[str], ends: tuple[str, str], layers: tuple[int, ...]
) -> Steps[Steering]:
    """Along the gradient. Where there is a prior, the gradient gives only what is particular to the word."""
    info = yield from model.require_writer()
    associates = (yield from lexicon(model, words[-1])).associates
    if prior := prior_for(model, words, layers):
        layers = trained_layers(info.blocks)
        vectors = prior.guess((yield from gradients(model, words, layers))) + prior.correction
        steering = yield from steering_along(model, vectors, layers, GRADIENT_WITH_PRIOR, ends)
        return replace(steering, associates=associates, limit=_LIMIT_WITH_PRIOR)
    layers = layers or candidates(info.blocks, (_DEPTH,))[0]
    steering = yield from steering_along(model, (yield from gradients(model, words, layers)), layers, GRADIENT, ends)
    prompts = [Prompt(text) for text in cues.openings("choosing")]
    limit = yield from part(find_limit(model, steering, prompts), _STAGE, 0.5, 1)
    return replace(steering, associates=associates, limit=limit)


def gradients(model: LanguageModel, words: Sequence[str], layers: Sequence[int]) -> Steps[Vectors]:
    """The push that most raises the logits of the words that go with the high end, over those of the low one."""
    info = yield from model.require_writer()
    tokenizer = yield from model.tokenizer()
    lexicons = yield from _lexicons(model, words)
    yield Progress(_STAGE, 0.3)
    aim = np.sum([sign * linked.aim for sign, linked in lexicons.items()], axis=0)
    openings = yield from _shortened(model, cues.openings("training"))
    cases = [Case((tokenizer.start, *tokens), at=slice(1, None)) for tokens in openings]
    no_push = [Edit(layer, np.zeros(info.width)) for layer in layers]
    found = yield from model.gradient(cases, WeightedLogits(aim), no_push)
    yield Progress(_STAGE, 0.4)
    return np.stack([gradient.vector for gradient in found])


def trained_layers(blocks: int) -> tuple[int, ...]:
    """Every layer that llama.cpp can steer, but the last."""
    return tuple(range(2, blocks)) or (blocks,)


def steering_along(
    model: LanguageModel, vectors: Vectors, layers: Sequence[int], algorithm: str, ends: tuple[str, str]
) -> Steps[Steering]:
    """Each direction takes its scale and its zero from ordinary text."""
    ordinary = yield from _ordinary(model)
    directions = tuple(
        Direction(
            vector=vector.astype(np.float32),
            offset=float(vector @ ordinary.centres[layer]),
            scale=float(ordinary.norms[layer]),
            layer=layer,
            model=model.name,
            method=algorithm,
            ends=ends,
        )
        for layer, vector in zip(layers, map(unit, vectors), strict=True)
    )
    return Steering(directions)


@dataclass(frozen=True, eq=False)
class _Ordinary:
    """Each layer's mean residual stream and median token norm, on text about nothing in particular."""

    centres: np.ndarray
    norms: np.ndarray


@task("steer.words.ordinary", version=1)
def _ordinary(model: LanguageModel) -> Steps[_Ordinary]:
    [activations] = yield from part(model.encode(cues.ordinary()[:6], ["mean"]), _STAGE, 0.4, 0.5)
    return _Ordinary(centres=np.mean(activations.values[:], axis=1), norms=activations.norms)


def usual_answers(model: LanguageModel) -> Steps[np.ndarray]:
    answers = []
    for vague in _VAGUE:
        answers.append((yield from _answers(model, vague)))
    return np.mean(answers, axis=0)


@task("steer.words.answers", version=1)
def _answers(model: LanguageModel, word: str) -> Steps[np.ndarray]:
    """The probability of each next token, averaged over the questions about the word."""
    info = yield from model.require_writer()
    tokenizer = yield from model.tokenizer()
    yield Progress(_STAGE, 0.1)
    room = info.context - 1
    questions = tokenizer.encode([question.format(word) for question in QUESTIONS])
    cases = [Case((tokenizer.start, *question[-room:])) for question in questions]
    cache = yield from part(model.run_with_cache(cases, LogProbs()), _STAGE, 0.1, 0.1)
    return np.exp(cache[LogProbs]).mean(axis=0)


def _lexicons(model: LanguageModel, words: Sequence[str]) -> Steps[dict[int, Lexicon]]:
    """By the sign of the push that aims at each."""
    lexicons = {}
    for sign, word in zip((-1, 1)[-len(words) :], words, strict=True):
        lexicons[sign] = yield from lexicon(model, word)
    return lexicons


def _shortened(model: LanguageModel, texts: Sequence[str]) -> Steps[list[list[int]]]:
    """Each text's first tokens, and no more than half of a short context."""
    info = yield from model.describe()
    tokenizer = yield from model.tokenizer()
    return [tokens[: min(_TOKENS, info.context // 2)] for tokens in tokenizer.encode(texts)]
