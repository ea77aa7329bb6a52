"""Read, erase and compare."""

from collections.abc import Sequence
from dataclasses import dataclass

from lrh_core.api.studies import Data, Watch, dataset, study_of
from lrh_core.errors import LabError, require_one_of
from lrh_core.methods.erasure.evaluation import Erasure
from lrh_core.methods.probing.capacity import Combined, Kept
from lrh_core.methods.probing.transfer import Transfer
from lrh_core.models.hub.catalog import DEFAULT_MODEL
from lrh_core.runtime.steps import finish
from lrh_core.tools.compare import run as comparing
from lrh_core.tools.erase import patching
from lrh_core.tools.erase.run import Erasing
from lrh_core.tools.read import attribution, scoring
from lrh_core.tools.read import run as reading


@dataclass(frozen=True)
class Token:
    text: str
    reading: float
    turn: int


@dataclass(frozen=True)
class Read:
    layer: int
    ends: tuple[str, str]
    tokens: tuple[Token, ...]
    turns: tuple[float, ...]


@dataclass(frozen=True)
class Anatomy:
    layer: int
    promoted: tuple[str, ...]
    suppressed: tuple[str, ...]
    heads: tuple[attribution.Part, ...]
    neurons: tuple[attribution.Part, ...]


def read(
    data: Data,
    text: str,
    *,
    conversation: bool = False,
    towards: str | None = None,
    layer: int | None = None,
    shuffled: bool = False,
    model: str = DEFAULT_MODEL,
    progress: Watch = None,
) -> Read:
    """Each token's reading along the probe's direction, and each turn's mean."""
    study = study_of(data, model, progress)
    found = finish(reading.read(study, text, towards, conversation, shuffled), progress)
    layer = finish(study.layer(layer), progress)
    tokens = (
        Token(piece, value, at)
        for at, turn in enumerate(found.turns)
        for piece, value in zip(turn.pieces, turn.readings[layer].tolist(), strict=True)
    )
    return Read(layer, found.ends, tuple(tokens), tuple(float(turn.mean[layer]) for turn in found.turns))


def score(
    data: Data,
    texts: Sequence[str],
    *,
    layer: int | None = None,
    method: str = "logistic",
    pooling: str = "mean",
    model: str = DEFAULT_MODEL,
    progress: Watch = None,
) -> scoring.Scored:
    """The probe's guess for each new text."""
    study = study_of(data, model, progress, pooling, method)
    return finish(scoring.score_texts(study, layer, (texts,) if isinstance(texts, str) else tuple(texts)), progress)


def anatomy(
    data: Data,
    *,
    towards: str | None = None,
    layer: int | None = None,
    model: str = DEFAULT_MODEL,
    progress: Watch = None,
) -> Anatomy:
    """The words that the direction favours, and the heads and neurons that write it."""
    study = study_of(data, model, progress)
    layer = finish(study.layer(layer), progress)
    words = finish(attribution.words(study, towards, layer), progress)
    parts = finish(attribution.parts(study, towards, layer), progress)
    return Anatomy(layer, words.promoted, words.suppressed, parts.heads, parts.neurons)


def erase(
    data: Data,
    *,
    method: str = "leace",
    layer: int | None = None,
    model: str = DEFAULT_MODEL,
    seed: int = 0,
    progress: Watch = None,
) -> Erasure:
    """Held-out scores before and after erasing, beside a random direction."""
    study = study_of(data, model, progress, seed=seed)
    return finish(Erasing(study, finish(study.layer(layer), progress), method).scores(), progress)


def patch(
    data: Data, target: str, source: str, *, kind: str = "state", model: str = DEFAULT_MODEL, progress: Watch = None
) -> patching.Patched:
    """How far each of the source's states, copied into the target, moves the next word."""
    return finish(patching.patch(study_of(data, model, progress), target, source, kind), progress)


def transfer(
    datasets: Sequence[Data],
    *,
    layer: int | None = None,
    method: str = "logistic",
    pooling: str = "mean",
    model: str = DEFAULT_MODEL,
    seed: int = 0,
    progress: Watch = None,
) -> Transfer:
    """Train on each dataset, and test on each."""
    if isinstance(datasets, str) or len(datasets) < 2:
        raise LabError("Give at least two datasets: one to train on and one to test on.")
    every = tuple(map(dataset, datasets))
    return finish(
        comparing.transfer(study_of(every[0], model, progress, pooling, method, seed), every, layer), progress
    )


def compare(
    data: Data,
    what: str,
    *,
    others: Sequence[Data] = (),
    layer: int | None = None,
    method: str = "logistic",
    pooling: str = "mean",
    model: str = DEFAULT_MODEL,
    progress: Watch = None,
) -> comparing.Angles | Kept | Combined:
    """Cosines between "concepts", "layers" or "methods"; or scores with few directions "kept" or layers "combined"."""
    require_one_of("comparison", what, (*comparing.ANGLES, "kept", "combined"))
    study = study_of(data, model, progress, pooling, method)
    if what == "kept":
        return finish(comparing.kept(study, layer), progress)
    if what == "combined":
        return finish(comparing.combined(study), progress)
    return finish(comparing.angles(study, what, (study.dataset, *map(dataset, others)), layer), progress)
