"""Compute the results that come with the app, in `assets/results`, and print their table for docs/findings.md."""

import os
import shutil
import tempfile
from pathlib import Path

from benchmarks.measuring import markdown
from lrh_core.data.concepts import CONCEPTS
from lrh_core.models.language import download
from lrh_core.runtime import cache
from lrh_core.runtime.steps import finish
from lrh_core.tools.steer import shipped
from lrh_core.tools.steer.verdicts import points

_COLUMNS = ("Concept", "Picked", "Layers", "Fluent range", "Shift", "Random", "Asking", "Verdict")


def run(name: str) -> None:
    model = finish(download(name))
    folder = cache.SHIPPED
    rows = []
    with tempfile.TemporaryDirectory() as os.environ["LRH_HOME"]:
        cache.SHIPPED = Path(os.environ["LRH_HOME"], "nothing")
        made = Path(os.environ["LRH_HOME"], "results", model.revision)
        made.mkdir(parents=True)
        for concept in CONCEPTS:
            request = shipped.request(concept, model)
            for call in shipped.calls(request):
                finish(call)
                shutil.copyfile(cache.folder() / f"{call.key}.npz", made / f"{call.key}.npz")
            result = shipped.result(request)
            effect = result.effect
            assert effect
            layers = ", ".join(map(str, result.steering.layers))
            shifts = map(points, (effect.shift, effect.control_shift, effect.asked_shift))
            safe_range = "{:+g} to {:+g}".format(*effect.safe_range)
            rows.append((concept, result.steering.method, layers, safe_range, *shifts, effect.verdict))
            print(*rows[-1], result.steering.rivals, flush=True)
        for earlier in folder.glob("[0-9a-f]*"):
            shutil.rmtree(earlier)
        shutil.copytree(made, folder / made.name)
    print(markdown(_COLUMNS, rows))
