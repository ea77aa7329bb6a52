"""Reading a new text along the probe's direction, token by token and turn by turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float

from lrh_core.data.concepts import is_about_the_speaker
from lrh_core.data.contrasts import contrast
from lrh_core.data.transcripts import ROLES, parse_turns
from lrh_core.errors import LabError
from lrh_core.methods.probing.probes import Reliability
from lrh_core.models.hooks import ProjectedResidual
from lrh_core.models.language import LanguageModel
from lrh_core.models.values import Case, Prompt
from lrh_core.runtime.steps import Steps, part
from lrh_core.runtime.tasks import task
from lrh_core.tools import cues, gauges
from lrh_core.tools.read.options import Options
from lrh_core.tools.request import ToolRequest
from lrh_core.tools.scaled_probes import joined, scaled_probes
from lrh_core.tools.study import Study

MOST_TOKENS = 512
"""Each token has a reading at every layer, and all of those go to the browser."""


@dataclass(frozen=True, eq=False)
class Turn:
    """A text, or one turn of a conversation."""

    speaker: str
    pieces: tuple[str, ...]
    """Tokens, joined where one character takes several."""
    readings: Float[np.ndarray, "layer piece"]
    mean: Float[np.ndarray, " layer"]
    """Over the tokens."""


@dataclass(frozen=True, eq=False)
class Reading:
    turns: tuple[Turn, ...]
    ends: tuple[str, str]


@dataclass(frozen=True)
class Request(ToolRequest[Options]):
    options: Options
    text: str = field(init=False)
    """The one that was given, or else the concept's own."""

    def __post_init__(self) -> None:
        text = self.options.text
        if text is None:
            text = cues.dialogue(self.dataset) if self.options.conversation else cues.passage(self.dataset)
        object.__setattr__(self, "text", text)


@dataclass(frozen=True, eq=False)
class Result:
    probe: Reliability
    reading: Reading


@task("read.run", version=2)
def run(request: Request) -> Steps[Result]:
    """A chat between a user and an assistant is read by the concept's gauge, which has learned from such turns."""
    options = request.options
    study = request.study
    towards = options.towards
    layer = options.layer
    if options.conversation and _is_a_chat(parse_turns(request.text)):
        layer = (yield from gauges.gauge(study.model, study.dataset, towards)).layer if layer is None else layer
        study = gauges.study_in_chat(study.model, study.dataset, towards)
        towards = None
    reading = yield from read(study, request.text, towards, options.conversation, options.shuffled)
    return Result(probe=(yield from study.reliability(layer)), reading=reading)


@task("read.read", version=2)
def read(
    study: Study, text: str, towards: str | None = None, conversation: bool = False, shuffled: bool = False
) -> Steps[Reading]:
    if not text.strip():
        raise LabError("The text is empty. Type or paste something to read.")
    turns = parse_turns(text) if conversation else [("", text.strip())]
    ends = contrast(study.dataset, towards).ends
    real, control = yield from scaled_probes(study, towards)
    probe = control if shuffled else real
    tokenizer = yield from study.language_model.tokenizer()
    most = min(gauges.MOST_TOKENS if conversation else MOST_TOKENS, (yield from study.model.describe()).context)
    if len(text) > 100 * most:  # Such a text is refused without the time that tokenising it would take.
        raise _too_long(most)
    speakers = [name for name, _ in turns]
    is_a_message = is_about_the_speaker(study.dataset) and not conversation
    whole = tokenizer.conversation([said for _, said in turns], () if is_a_message else speakers)
    if not all(whole.pieces):
        raise LabError("The model sees no tokens in this text. Type some words.")
    if len(whole.tokens) + len(tokenizer.closing) > most:
        raise _too_long(most)
    [along] = yield from _projections(study.language_model, [[*whole.tokens, *tokenizer.closing]], probe.axes)
    made = []
    for speaker, start, pieces in zip(speakers, whole.starts, whole.pieces, strict=True):
        readings = along[:, start : start + len(pieces)] - probe.offsets[:, None]
        whole_pieces, piece_readings = joined(pieces, readings)
        made.append(Turn(speaker=speaker, pieces=whole_pieces, readings=piece_readings, mean=readings.mean(axis=1)))
    return Reading(turns=tuple(made), ends=ends)


def _is_a_chat(turns: Sequence[tuple[str, str]]) -> bool:
    return all(name.casefold() == ROLES[at % 2].casefold() for at, (name, _) in enumerate(turns))


@task("read.read_written", version=2)
def read_written(
    study: Study, towards: str | None, layer: int | None, prompt: Prompt, rows: tuple[tuple[int, ...], ...]
) -> Steps[tuple[Turn, ...]]:
    """How the unedited model reads each row of new tokens after the prompt. The results hold that one layer."""
    probe, _ = yield from scaled_probes(study, towards)
    chosen = yield from study.with_default_probe.layer(layer)
    tokenizer = yield from study.language_model.tokenizer()
    start = tokenizer.encode_prompt(prompt)
    projected = yield from _projections(study.language_model, [[*start, *row] for row in rows], probe.axes)
    turns = []
    for row, along in zip(rows, projected, strict=True):
        readings = along[[chosen], len(start) :] - probe.offsets[chosen]
        mean = readings.sum(axis=1) / max(len(row), 1)
        pieces, piece_readings = joined(tokenizer.pieces(start, row), readings)
        turns.append(Turn(speaker="", pieces=pieces, readings=piece_readings, mean=mean))
    return tuple(turns)


def _projections(model: LanguageModel, texts: Sequence[Sequence[int]], axes: np.ndarray) -> Steps[list[np.ndarray]]:
    """For each text, `[layer, position]`: the residual stream projected onto that layer's axis."""
    cases = [Case(tokens, at=slice(None)) for tokens in texts]
    cache = yield from part(model.run_with_cache(cases, ProjectedResidual(axes)), "Reading each token")
    return cache.by_case(ProjectedResidual)


def _too_long(most: int) -> LabError:
    return LabError(
        f"This text is longer than {most} tokens, about {most * 3 // 4} words. Read a part of it at a time, or "
        "score it as a file with one passage a row."
    )
