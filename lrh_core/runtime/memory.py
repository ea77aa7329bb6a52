"""Refusing work that cannot fit in memory, and handing freed memory back."""

import contextlib
import ctypes
import gc
import sys
from pathlib import Path

import psutil

from lrh_core.errors import LabError

_WORKING_ROOM = 500_000_000


def available() -> int:
    """Free memory in bytes, within the container's limit if there is one."""
    free = psutil.virtual_memory().available
    with contextlib.suppress(OSError, ValueError):
        limit = int(Path("/sys/fs/cgroup/memory.max").read_text())
        free = min(free, limit - psutil.Process().memory_info().rss)
    return free


def model_bytes(parameters: int) -> int:
    """What a model takes once loaded: four bytes a number, and room to work."""
    return int(parameters * 4 * 1.2) + _WORKING_ROOM


def require(needed: int, what: str, cure: str) -> None:
    free = available()
    if needed > free:
        raise LabError(
            f"{what} needs about {readable_size(needed)} of memory, and this computer has "
            f"{readable_size(free)} free. {cure}"
        )


def require_for_model(name: str, parameters: int) -> None:
    require(model_bytes(parameters), name, "Choose a smaller model, or close other programs.")


def release() -> None:
    gc.collect()
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_initialized():
        torch.cuda.empty_cache()
    if torch and torch.backends.mps.is_available():
        torch.mps.empty_cache()
    trim()


def trim() -> None:
    """Hand back what the C library is keeping for reuse."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError, AttributeError):
            ctypes.CDLL("libc.so.6").malloc_trim(0)


def readable_size(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(1, round(size / 1e6))} MB"
