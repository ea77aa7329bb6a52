"""What comes with the app for a chat with the default model, so that its gauges and handles need no wait."""

from typing import Any

from lrh_core.data.dataset import Dataset
from lrh_core.models.language import LanguageModel
from lrh_core.runtime.tasks import Call
from lrh_core.tools import gauges
from lrh_core.tools.chat import handles
from lrh_core.tools.steer import tasks


def calls(model: LanguageModel, dataset: Dataset) -> dict[str, Call[Any]]:
    """By the name of each one's file in the concept's folder."""
    setup = handles.setup(model, gauges.Concept(dataset))
    return {
        "gauge": gauges.gauge(model, dataset),
        "direction": tasks.direction(setup),
        "chat-range": handles.fluent_range(setup),
    }
