"""The control with no direction at all: the logits of each end's words are raised while the model writes."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lrh_core.data.contrasts import contrast
from lrh_core.data.dataset import Dataset
from lrh_core.models.language import LanguageModel
from lrh_core.runtime.steps import Steps
from lrh_core.tools.steer import words

LogitBias = tuple[tuple[int, float], ...]
_BOOST = 5.0
"""With less, the words seldom come. With more, hardly any text makes sense."""
_WORDS = 40
_MOST_EXAMPLES = 200
_MOST_CHARACTERS = 500


def boosts(model: LanguageModel, dataset: Dataset, towards: str | None) -> Steps[tuple[LogitBias, LogitBias]]:
    """For the low end and the high one. A typed word's words are those that the model links with it."""
    between = contrast(dataset, towards)
    if dataset.words:
        linked: list[LogitBias] = [()]
        for word in between.ends[-len(dataset.words) :]:
            linked.append(_raised(np.flatnonzero((yield from words.lexicon(model, word)).aim).tolist()))
        return linked[-2], linked[-1]
    tokenizer = yield from model.tokenizer()

    def counts(side: int) -> Counter[int]:
        """In how many of this end's examples each token stands."""
        rows = np.flatnonzero(between.sides == side)[:_MOST_EXAMPLES]
        encoded = tokenizer.encode([f" {dataset.texts[row][:_MOST_CHARACTERS]}" for row in rows])
        return Counter(token for tokens in encoded for token in dict.fromkeys(tokens))

    def telling(own: Counter[int], other: Counter[int]) -> LogitBias:
        """Only tokens that are words, or close to it, since a raised comma or "the" wrecks any text."""
        only_own = [token for token, _ in own.most_common() if token not in other and tokenizer.word(token)]
        return _raised(only_own[:_WORDS])

    low, high = counts(0), counts(1)
    return telling(low, high), telling(high, low)


def _raised(tokens: Sequence[int]) -> LogitBias:
    return tuple((token, _BOOST) for token in tokens)
