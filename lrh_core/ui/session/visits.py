"""Visitors' work, which outlasts their connection. Each is known by a secret that only its own tab holds."""

import secrets
import threading
import time
from dataclasses import dataclass, field
from typing import Any

KEPT_HOURS = 4

_lock = threading.Lock()
_visits: dict[str, tuple["Visit", float]] = {}


@dataclass(eq=False)
class Visit:
    secret: str = field(default_factory=secrets.token_urlsafe)
    work: dict[str, Any] = field(default_factory=dict)

    @property
    def has_work(self) -> bool:
        return any(self.work.values())


def resume(secret: str) -> Visit:
    """The visit that this secret belongs to, or else a new one."""
    with _lock:
        _forget_old()
        return _visits[secret][0] if secret in _visits else Visit()


def keep(visit: Visit) -> None:
    with _lock:
        _forget_old()
        if visit.has_work:
            _visits[visit.secret] = visit, time.time()


def _forget_old() -> None:
    for secret, (_, last_seen) in list(_visits.items()):
        if time.time() - last_seen > KEPT_HOURS * 3600:
            del _visits[secret]
