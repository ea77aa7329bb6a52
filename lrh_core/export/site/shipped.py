"""The tasks that only a website needs. Their results come with the app, so that a site builds in a minute or two."""

from typing import Any

from lrh_core.data.typed import concept_named
from lrh_core.export.site import contents
from lrh_core.models.language import LanguageModel
from lrh_core.runtime.tasks import Call
from lrh_core.tools.read import run as read
from lrh_core.tools.steer import shipped, showcase
from lrh_core.tools.study import Study


def calls(concept: str, model: LanguageModel) -> dict[str, Call[Any]]:
    """The coloured example on the concept's page, and the texts for its further prompts on Home."""
    data = concept_named(concept)
    found: dict[str, Call[Any]] = {"read": read.run(read.Request.of(Study(model, data)))}
    further = contents.steer_requests(contents.Request(), model, data)[1:] if concept in showcase.CHIPS else []
    for number, asked in enumerate(further, start=2):
        own = shipped.calls(asked)
        found |= {f"{part}-{number}": own[part] for part in ("texts", "control", "marks", "control-marks")}
    return found
