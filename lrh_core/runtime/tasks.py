"""`@task`: computing each thing once, however many ask for it and whenever they do."""

import functools
import inspect
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Generator
from typing import Any, ParamSpec, TypeVar

from lrh_core.runtime import cache, cluster
from lrh_core.runtime.steps import Progress, Steps

P = ParamSpec("P")
T = TypeVar("T")

_MEMORY_BYTES = 150_000_000
_LARGE_BYTES = 50_000_000

_lock = threading.RLock()
_recent: OrderedDict[str, tuple[Any, int]] = OrderedDict()
_under_way: weakref.WeakValueDictionary[str, "_Work"] = weakref.WeakValueDictionary()


def task(function: Callable[P, Steps[T]], version: Callable[[], object] = tuple) -> Callable[P, "Call[T]"]:
    """Make a function of plain values cached, shared between visitors, stoppable and runnable on a cluster.

    A call's key is a hash of the function's name, its `version` and its arguments. A dataset counts by its content.
    """
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> Call[T]:
        bound = signature.bind(*arguments, **options)
        bound.apply_defaults()
        key = cache.key(function.__module__, function.__qualname__, version(), bound.arguments)
        work = functools.partial(function, *arguments, **options)
        return Call(key, functools.partial(cluster.run, work) if cluster.address() else work)

    return call


class Call(Generator[Progress, None, T]):
    """A task's result: from memory, from disk, from work already under way, or else computed.

    Everyone who waits for a result helps to advance it, and it is dropped when the last of them leaves.
    """

    def __init__(self, key: str, compute: Callable[[], Steps[T]]) -> None:
        self.key = key
        self._steps = _join(key, compute)

    def stored(self) -> T | None:
        return cache.fetch(self.key)

    def store(self, result: T) -> None:
        """Keep a result that other work has given on the way."""
        cache.store(self.key, result)

    def send(self, value: None) -> Progress:
        return self._steps.send(value)

    def throw(self, *error: Any) -> Progress:
        return self._steps.throw(*error)


def _join(key: str, compute: Callable[[], Steps[T]]) -> Steps[T]:
    cache.note_use(key)
    with _lock:
        if key in _recent:
            _recent.move_to_end(key)
            return _recent[key][0]
        work = _under_way.get(key)
        if work is None or work.error:
            work = _under_way[key] = _Work(_obtain(key, compute))
    while progress := work.advance():
        yield progress
    return work.result


def forget() -> None:
    """Empty the memory. What is on disk stays."""
    with _lock:
        _recent.clear()


def _obtain(key: str, compute: Callable[[], Steps[T]]) -> Steps[T]:
    value = cache.fetch(key)
    if value is None:
        value = yield from compute()
        cache.store(key, value)
    with _lock:
        _recent[key] = value, cache.size_of(value)
        # The newest large value stays whatever its size: the next request is likely to need it.
        spared = next((name for name in reversed(_recent) if _recent[name][1] > _LARGE_BYTES), key)
        total = sum(size for _, size in _recent.values()) - _recent[spared][1]
        for name in [name for name in _recent if name not in (spared, key)]:
            if total <= _MEMORY_BYTES:
                break
            total -= _recent.pop(name)[1]
    return value


class _Work:
    def __init__(self, steps: Steps[Any]) -> None:
        self._steps: Steps[Any] | None = steps
        self._lock = threading.Lock()
        self.result: Any = None
        self.error: BaseException | None = None

    def advance(self) -> Progress | None:
        """Take one step. None means that the result is there."""
        with self._lock:
            if self.error:
                raise self.error
            try:
                return next(self._steps) if self._steps else None
            except StopIteration as end:
                self.result = end.value
                self._steps = None
                return None
            except BaseException as error:
                self.error = error
                raise
