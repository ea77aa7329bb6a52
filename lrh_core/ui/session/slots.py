"""The engine's slots that one visitor's page holds. A new job in a slot cancels the one before it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from lrh_core.runtime.local.client import Job
from lrh_core.runtime.local.queue import Urgency


@dataclass
class Slots:
    """A slot is named after its task, so no page chooses a name, and two parts of a page cannot share a slot."""

    taken: dict[str, Job[Any] | None] = field(default_factory=dict)
    """The slots of this run of the page, each with its job once that has been asked for."""
    awaited: list[Job[Any]] = field(default_factory=list)
    """The jobs of this run that have no progress bar, and were not finished when they were asked for."""
    stopped: dict[str, Job[Any]] = field(default_factory=dict)
    """The jobs that the visitor stopped. They do not start again unasked."""
    installing: set[str] = field(default_factory=set)
    """The slots whose job waits for an optional part, which the visitor has agreed to install."""

    def take(self, task: Callable[..., Any], urgency: Urgency = Urgency.NOW) -> str:
        """A slot that nothing else in this run has. The same call gets the same slot in the next run."""
        names = (f"{_name(task)}:{urgency.name.lower()}:{number}" for number in count(1))
        slot = next(name for name in names if name not in self.taken)
        self.taken[slot] = None
        return slot

    def holding(self, job: Job[Any]) -> str:
        """The slot in which this run last asked for the job."""
        return next(slot for slot, held in reversed(self.taken.items()) if held is job)

    def stopped_of(self, task: Callable[..., Any]) -> list[str]:
        """The slots in which the visitor stopped a job of this task."""
        return [slot for slot in self.stopped if slot.startswith(f"{_name(task)}:")]


def _name(task: Callable[..., Any]) -> str:
    return f"{task.__module__}.{task.__qualname__}"
