"""Timing, memory, and the table that the figures go into."""

import statistics
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def spread(values: Sequence[float], unit: str = "s", digits: int = 1) -> str:
    median, late = np.percentile(values, [50, 95])
    return f"median {median:.{digits}f} {unit}, 95th percentile {late:.{digits}f} {unit}"


def row(work: str, measured: str, target: str = "", met: bool | None = None) -> None:
    """Print one row of a Markdown table."""
    print(f"| {work} | {measured} | {target} | {'' if met is None else 'met' if met else '**missed**'} |", flush=True)


def table(title: str) -> None:
    print(f"\n### {title}\n\n| Work | Measured | Target | |\n|---|---|---|---|", flush=True)


def markdown(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (columns, ["---"] * len(columns), *rows))


def rewrite(page: str, name: str, content: str) -> None:
    """Replace what stands between the two comments of that name in a page of the docs."""
    path = Path(__file__).resolve().parents[1] / "docs" / page
    mark = f"<!-- {name} -->"
    before, _, after = path.read_text("utf-8").split(mark)
    path.write_text(f"{before}{mark}\n{content}\n{mark}{after}", "utf-8")


@contextmanager
def peak_memory(root: psutil.Process, shares: list[str] | None = None) -> Iterator[Callable[[], float]]:
    """Gives the most gigabytes that the process and its children have held together, sampled five times a second.

    `shares` is kept filled with what each held at that moment.
    """
    peak = 0
    stop = threading.Event()

    def watch() -> None:
        nonlocal peak
        while not stop.wait(0.2):
            with suppress(psutil.Error):
                held = [one.memory_info() for one in (root, *root.children(recursive=True))]
                if shares is not None and sum(one.rss for one in held) > peak:
                    shares[:] = (f"{one.rss / 1e9:.2f} ({getattr(one, 'shared', 0) / 1e9:.2f})" for one in held)
                peak = max(peak, sum(one.rss for one in held))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield lambda: peak / 1e9
    finally:
        stop.set()
