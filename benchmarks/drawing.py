"""Steering pictures from animals to vehicles, by a judge that the app never uses."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

import lrh_core as lab
from benchmarks import public_media
from benchmarks.measuring import row, table
from lrh_core.data.dataset import Dataset
from lrh_core.data.media.pictures import read_picture
from lrh_core.runtime.steps import Progress

_NOISES = 24


def run(_: str) -> None:
    with tempfile.TemporaryDirectory() as os.environ["LRH_HOME"]:
        scratch = Path(os.environ["LRH_HOME"])
        data = lab.load_dataset(public_media.pictures(scratch / "pictures", range(40, 90), two_classes=True))
        start = time.perf_counter()
        first = lab.draw(data, scratch / "out")
        table("Steering pictures")
        row(
            "Direction, first strip and verdict",
            f"{time.perf_counter() - start:.0f} s; {first.verdict}, {first.safe_range}",
        )
        _time_a_strip(data, scratch / "out")
        judge, score = public_media.vehicle_judge(scratch)
        row(f"The outside judge, {public_media.OUTSIDE_JUDGE}", f"{score:.0%} of real pictures right")

        def shares(strengths: tuple[float, ...], random: bool) -> np.ndarray:
            runs = lab.draw(
                data, scratch / "out", pictures=_NOISES, strengths=strengths, random_direction=random, seed=100
            ).runs
            drawn = [read_picture("", Path(run.image).read_bytes()) for run in runs]
            return (judge(drawn) > 0).reshape(_NOISES, -1).mean(axis=0)

        low, high = shares(first.safe_range, False)
        row("Vehicles at the two ends", f"{low:.0%} and {high:.0%}", "15% and 80%", low <= 0.15 and high >= 0.8)
        low, high = shares(first.safe_range, True)
        row("With random directions", f"{low:.0%} and {high:.0%}", "under 25 points apart", abs(high - low) < 0.25)


def _time_a_strip(data: Dataset, out: Path) -> None:
    times = []

    def note(_: Progress) -> None:
        times.append(time.perf_counter() - start)

    start = time.perf_counter()
    lab.draw(data, out, seed=1, progress=note)
    whole = time.perf_counter() - start
    row("Another strip of 11", f"{whole:.1f} s; three passes in {times[3]:.1f} s", "about 20 s", whole < 22)
