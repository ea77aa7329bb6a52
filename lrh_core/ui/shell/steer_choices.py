"""What the visitor has chosen for steering, as the analysis takes it. Nothing here draws anything."""

from dataclasses import dataclass

from lrh_core.export.saved_directions import SavedDirection
from lrh_core.models.values import Prompt, Sampling
from lrh_core.tools.cues import suggested_prompts
from lrh_core.tools.steer.run import MixedConcept, Request, Setup
from lrh_core.tools.steer.steering import Intervention
from lrh_core.tools.study import Study
from lrh_core.ui.session import state
from lrh_core.ui.shell import concepts, selection


@dataclass(frozen=True)
class Exchange:
    message: str
    answer: str
    push: str
    """How the answer was steered, in words."""


def exchanges() -> list[Exchange]:
    """The chat so far."""
    return state.lasting("exchanges", list)


def prompt(study: Study) -> Prompt:
    settings = state.settings()
    chat = settings.chat and study.model.chats
    text = suggested_prompts(study.dataset, chat)[0] if settings.prompt is None else settings.prompt.strip()
    return Prompt(text, chat, tuple(said for one in exchanges() if chat for said in (one.message, one.answer)))


def layers(study: Study) -> tuple[int, ...]:
    settings = state.settings()
    blocks = study.model.blocks
    if blocks is not None and max(settings.layers, default=0) > blocks:
        state.notices().append(f"This model has layers 0 to {blocks}. The layers that measure best are steered.")
        settings.layers = ()
    return tuple(sorted(settings.layers))


def mix() -> tuple[tuple[str, float, str | None], ...]:
    """Less any concept or class that only a link knows of."""
    settings = state.settings()
    there = concepts.available(name for name, _, _ in settings.mix)
    settings.mix = tuple(
        (name, strength, towards if towards in concepts.dataset(name).classes else None)
        for name, strength, towards in settings.mix
        if name in there
    )
    return settings.mix


def request(study: Study, saved: SavedDirection | None) -> Request:
    settings = state.settings()
    setup = Setup(
        study.model,
        study.dataset,
        selection.towards(study.dataset),
        layers(study),
        Intervention(settings.mode, settings.positions),
        tuple(MixedConcept(concepts.dataset(name), strength, towards) for name, strength, towards in mix() if strength),
        saved.steering if saved else None,
    )
    return Request(
        setup, prompt(study), Sampling(settings.tokens, settings.temperature, settings.seed), settings.random
    )
