"""The default model's results for the built-in concepts, as `benchmarks/shipping.py` stored them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from lrh_core.data.concepts import load_concept
from lrh_core.models.hub.catalog import DEFAULT_MODEL
from lrh_core.models.hub.files import ModelFiles
from lrh_core.models.language import LanguageModel
from lrh_core.runtime import cache
from lrh_core.runtime.tasks import Call
from lrh_core.tools.steer import run as steer
from lrh_core.tools.steer.finding import concept_steering


def request(concept: str, model: LanguageModel | None = None) -> steer.Request:
    """By default for the revision that was shipped, whose files need not be here."""
    if model is None:
        revision = next(cache.SHIPPED.glob("[0-9a-f]*/*.npz")).parent.name
        model = LanguageModel(ModelFiles(DEFAULT_MODEL, Path(), revision, blocks=None, chats=True))
    return steer.default_request(steer.Setup(model, load_concept(concept), method="auto"))


def calls(asked: steer.Request) -> list[Call[Any]]:
    """Every task that the Steer page starts from."""
    return [
        steer.directions(asked.setup),
        steer.texts(asked),
        steer.effect(asked.setup),
        steer.texts(replace(asked, random=True)),
        concept_steering(asked.study, method="auto"),
    ]


def result(asked: steer.Request) -> steer.Result:
    directions, texts, effect, *_ = calls(asked)
    stored: list[Any] = [call.stored() for call in (directions, texts, effect)]
    return steer.Result(stored[0][0], stored[1], stored[2])
