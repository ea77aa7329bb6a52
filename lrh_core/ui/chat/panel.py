"""The gauges beside the chat: which of the chosen ones are ready, and what the others wait for."""

from dataclasses import dataclass
from typing import Any

from lrh_core.models.language import LanguageModel
from lrh_core.tools import gauges
from lrh_core.tools.chat import view
from lrh_core.tools.gauges import Concept, Gauge
from lrh_core.ui.session.chats import GaugeName
from lrh_core.ui.shell import chat_gauges, jobs


@dataclass(frozen=True, eq=False)
class Slot:
    """One gauge's place in the panel."""

    name: GaugeName
    concept: Concept
    gauge: Gauge | None = None
    problem: str = ""
    job: int | None = None
    """The number of the job that is making it."""

    @property
    def id(self) -> str:
        return chat_gauges.id_of(self.name)

    @property
    def title(self) -> str:
        title = gauges.title_of(self.concept.dataset)
        return f"{title}: {self.name.towards}" if self.name.towards else title

    @property
    def card(self) -> dict[str, Any]:
        if self.gauge:
            return view.card(self.id, self.title, self.gauge)
        return {"id": self.id, "title": self.title, "ready": False, "problem": self.problem, "job": self.job}


def slots(model: LanguageModel) -> list[Slot]:
    """Start on every gauge that is not ready. Each gives way to an answer."""
    made = []
    for name in chat_gauges.chosen():
        concept = chat_gauges.concept_of(name)
        job, problem = jobs.in_background(gauges.gauge, model, *concept, patient=True)
        made.append(
            Slot(name, concept, gauge=job.result if job else None, problem=problem, job=job.number if job else None)
        )
    return made
