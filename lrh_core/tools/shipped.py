"""The default model before it is downloaded, as far as the shipped results know it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from lrh_core.models.hub.catalog import DEFAULT_MODEL, LISTED
from lrh_core.models.hub.files import AbsentFiles
from lrh_core.models.in_chat import InChat
from lrh_core.models.language import LanguageModel
from lrh_core.runtime import shipped
from lrh_core.runtime.tasks import Call
from lrh_core.tools import examples, made_up
from lrh_core.tools.study import describe


def stand_in() -> LanguageModel | None:
    """A model with no files, whose requests have the keys of the shipped results. None if those are not there.

    Work that needs its weights ends with an offer to download them.
    """
    files = AbsentFiles(
        name=DEFAULT_MODEL,
        folder=Path(),
        revision=shipped.revision(DEFAULT_MODEL),
        blocks=None,
        chats=False,
        known_parameters=LISTED[DEFAULT_MODEL].parameters,
    )
    info = describe(LanguageModel(files)).stored()
    if info is None:
        return None
    shape = info.architecture, info.width
    return LanguageModel(replace(files, blocks=info.blocks, chats=info.chats, known_shape=shape))


def model_calls(model: LanguageModel) -> dict[str, Call[Any]]:
    """The shipped results that belong to no concept, by the name of each one's file in the folder `model`."""
    return {
        "description": describe(model),
        "anything-else": examples.drafts(model, examples.anything_else()),
        **{f"about-{word}": examples.drafts(model, (word,)) for word in made_up.WORDS},
        "made-up-words": made_up.control(model, paired=False),
        "made-up-pairs": made_up.control(model, paired=True),
        "made-up-words-in-chat": made_up.control(InChat(model.files), paired=False),
        "made-up-pairs-in-chat": made_up.control(InChat(model.files), paired=True),
    }
