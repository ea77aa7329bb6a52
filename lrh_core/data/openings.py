"""Texts that begin alike."""

from bisect import bisect
from collections.abc import Iterable
from itertools import pairwise


def shared_openings(texts: Iterable[str]) -> dict[str, int]:
    """For each distinct text, the most characters at its start that it has in common with any other."""
    shared = dict.fromkeys(sorted(set(texts)), 0)
    for one, other in pairwise(list(shared)):
        shared[other] = _common_length(one, other)
        shared[one] = max(shared[one], shared[other])
    return shared


def _common_length(one: str, other: str) -> int:
    return bisect(range(1, len(one) + 1), False, key=lambda length: not other.startswith(one[:length]))
