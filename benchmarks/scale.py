"""2,000 short rows against 20,000, each read, probed and projected in a process of its own."""

import multiprocessing
import os
import random
import tempfile
from concurrent.futures import ProcessPoolExecutor

import psutil

from benchmarks.measuring import SHARED, peak_memory, row, seconds, table
from lrh_core import api
from lrh_core.data.inference.build import dataset_from_rows
from lrh_core.data.load import load_dataset
from lrh_core.models.hub.downloads import download_steps
from lrh_core.models.model_pool import load_steps
from lrh_core.runtime.steps import finish


def run(name: str) -> None:
    table("Large files")
    results = []
    for count in (2_000, 20_000):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            results.append(pool.submit(_measure, name, count).result())
    (small, _), (large, memory) = results
    measured = f"**{large / small:.1f}×**: {large:.0f} s against {small:.0f} s"
    row("Reading and probing 20,000 short rows against 2,000", measured, "about 10×", large / small <= 11)
    row("Peak memory with 20,000, projections included", f"**{memory:.2f} GB**", "under 4 GB", memory < 4)


def _measure(name: str, count: int) -> tuple[float, float]:
    """Each row is six words drawn from one review, with that review's label."""
    reviews = load_dataset(SHARED / "reviews" / "yelp_labelled.txt")
    draws = random.Random(0)
    labelled = [(text.split(), str(label)) for text, label in zip(reviews.texts, reviews.labels, strict=True)]
    rows = [(" ".join(draws.choices(words, k=6)), label) for words, label in draws.choices(labelled, k=count)]
    data = dataset_from_rows("words", rows)
    with tempfile.TemporaryDirectory() as os.environ["LRH_HOME"], peak_memory(psutil.Process()) as peak:
        finish(load_steps(finish(download_steps(name))))
        taken = seconds(lambda: api.probe(data, model=name))
        for method in ("pca", "direction", "umap"):
            api.project(data, method=method, model=name)
        return taken, peak()
