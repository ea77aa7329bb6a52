"""Home, as the app and the website both show it. It brings in no chart, since those are slow to import."""

from lrh_core.models.hub.catalog import title
from lrh_core.tools.steer.request import Request
from lrh_core.tools.steer.run import Result
from lrh_core.tools.steer.slider_data import slider
from lrh_core.tools.steer.verdicts import steering_verdict
from lrh_core.views.blocks import Note, Widget

TITLE = "Language models hold concepts as directions"
LEAD = "Find a concept's direction inside a model, push the model along it, and what it writes changes. Try it:"
IDEA = (
    "When a language model reads a sentence, it turns it into a long list of numbers: a point in a space. "
    "Sentences that differ in one idea, such as sad and happy, tend to differ by the same step in that space, "
    "and that shared direction is called a **linear representation**."
)
CHIPS = ("sentiment", "word:Shakespearean English", "word:Pirate talk", "word:Legalese", "word:volcanoes", "word:Paris")
"""The first has two ends, which the guide needs. The others are the library's."""
PICTURE_CHIP = "Pictures"


def view(request: Request, result: Result) -> tuple[Widget, Note]:
    assert result.effect and result.steering
    headline, reason = steering_verdict(result.effect, result.steering.ends)
    return slider(request, result), Note(
        f"{headline} {reason} {title(request.model.name)} wrote these texts beforehand."
    )
