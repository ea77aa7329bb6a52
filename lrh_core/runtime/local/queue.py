"""A fair queue: visitors take short turns, so that no job holds up anyone else's for long."""

import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from lrh_core.errors import explain
from lrh_core.extras import MissingExtra
from lrh_core.runtime.steps import Steps

TURN_SECONDS = 0.25

Report = Callable[[str, int, Any], None]
"""Told ("progress", job, Progress), ("done", job, result), ("lacks", job, extra) or ("failed", job, message)."""


class Urgency(IntEnum):
    NOW = 0
    PATIENT = 1
    """Waits while its own visitor has something more urgent. One turn counts for all who wait for it."""
    IDLE = 2
    """Waits while anyone has."""


@dataclass(eq=False)
class _Entry:
    number: int
    steps: Steps[Any]
    urgency: Urgency


class FairQueue:
    def __init__(self, report: Report, clock: Callable[[], float] = time.monotonic) -> None:
        self._report = report
        self._clock = clock
        self._visitors: dict[str, deque[_Entry]] = {}  # In the order of their turns.
        self._used = 0.0

    def __len__(self) -> int:
        return sum(map(len, self._visitors.values()))

    def add(self, number: int, visitor: str, steps: Steps[Any], urgency: Urgency = Urgency.NOW) -> None:
        """The first step is taken at once, so that work already under way is joined before anyone can cancel it."""
        entry = _Entry(number, steps, urgency)
        if self._advance(entry):
            self._visitors.setdefault(visitor, deque()).appendleft(entry)

    def join(self, number: int, visitor: str, urgency: Urgency = Urgency.NOW) -> None:
        """Spend this visitor's turns on someone else's job too, so that what many wait for comes sooner."""
        if held := self._holders(number):
            self._visitors.setdefault(visitor, deque()).appendleft(_Entry(number, held[0][1].steps, urgency))

    def leave(self, number: int, visitor: str) -> None:
        """Undo one `add` or `join`. The job goes on in the turns of the others who hold it."""
        for holder, entry in self._holders(number):
            if holder == visitor:
                self._remove(holder, entry)
                return

    def cancel(self, number: int) -> None:
        for visitor, entry in self._holders(number):
            self._remove(visitor, entry)
            entry.steps.close()

    def step(self) -> None:
        """Take one step of the job whose turn it is."""
        visitor, entries = next(iter((self._waiting() or self._visitors).items()))
        entry = min(entries, key=lambda entry: entry.urgency)
        start = self._clock()
        if not self._advance(entry):
            self.cancel(entry.number)
        self._used += self._clock() - start
        if visitor not in self._visitors:
            self._used = 0.0
        elif self._used >= TURN_SECONDS:
            self._used = 0.0
            if entry in entries:
                entries.remove(entry)
                entries.append(entry)
            served = []
            if entry.urgency > Urgency.NOW:  # Or a crowd's background work would starve one person's prompt.
                served = [holder for holder, _ in self._holders(entry.number) if self._next(holder) is entry.steps]
            for holder in [*served, visitor]:
                self._visitors[holder] = self._visitors.pop(holder)

    @property
    def visitors(self) -> int:
        """How many are waiting for something."""
        return len(self._waiting())

    def places(self) -> dict[int, int]:
        """For each job, how many visitors have their turn first. Idle work has no place."""
        return {
            entry.number: place
            for place, entries in reversed(list(enumerate(self._waiting().values())))
            for entry in entries
            if entry.urgency < Urgency.IDLE
        }

    def _next(self, visitor: str) -> Steps[Any]:
        return min(self._visitors[visitor], key=lambda entry: entry.urgency).steps

    def _holders(self, number: int) -> list[tuple[str, _Entry]]:
        held = ((visitor, entry) for visitor, entries in self._visitors.items() for entry in entries)
        return [(visitor, entry) for visitor, entry in held if entry.number == number]

    def _waiting(self) -> dict[str, deque[_Entry]]:
        return {
            visitor: entries
            for visitor, entries in self._visitors.items()
            if any(entry.urgency < Urgency.IDLE for entry in entries)
        }

    def _remove(self, visitor: str, entry: _Entry) -> None:
        self._visitors[visitor].remove(entry)
        if not self._visitors[visitor]:
            del self._visitors[visitor]

    def _advance(self, entry: _Entry) -> bool:
        """Whether the job has more to do."""
        try:
            progress = next(entry.steps)
        except StopIteration as end:
            self._report("done", entry.number, end.value)
        except MissingExtra as error:
            self._report("lacks", entry.number, error.name)
        except Exception as error:
            self._report("failed", entry.number, explain(error, logging.getLogger(__name__)))
        else:
            self._report("progress", entry.number, progress)
            return True
        return False
