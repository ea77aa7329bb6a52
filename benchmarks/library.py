"""Train and test the library's directions, ship those that steer, and list the others in `left_out.txt`.

It computes in bfloat16, which takes a third of the time on a processor that has instructions for it. The results are
served to the model in float32. What is up to date is kept, so an interrupted run goes on where it stopped.

If the prior's file is missing, the prior is learned again, and so are all the subjects.
"""

import multiprocessing
import os
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import repeat

import numpy as np

from benchmarks.measuring import markdown
from benchmarks.prior import learn
from lrh_core.data import library
from lrh_core.data.dataset import OTHERS
from lrh_core.data.typed import from_library
from lrh_core.models.language import LanguageModel, download
from lrh_core.runtime import shipped as store
from lrh_core.runtime.steps import Steps, finish
from lrh_core.runtime.tasks import task
from lrh_core.tools.steer import prior, shipped, tasks
from lrh_core.tools.steer.ascent import Vectors
from lrh_core.tools.steer.evidence import STEERS, WEAK, Effect
from lrh_core.tools.steer.options import Options
from lrh_core.tools.steer.request import Request
from lrh_core.tools.steer.self_distillation import from_nothing
from lrh_core.tools.steer.steering import SELF_DISTILLED, Steering
from lrh_core.tools.steer.verdicts import points
from lrh_core.tools.steer.words import steering_along

_USUAL_TOP = 0.8
"""Of a subject's fluent range."""


def run(name: str) -> None:
    """To try again with one that was left out, take its line from that file."""
    model = finish(download(name))
    subjects = [entry for entry in library.entries() if not entry.is_style]
    outdated = [] if prior.FILE.exists() else subjects
    unmade = [entry for entry in library.entries() if entry in outdated or not _stored_effect(entry, model)]
    os.environ["OMP_NUM_THREADS"] = "1"  # A concept on each core is quicker than all the cores on one.
    spawning = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as os.environ["LRH_HOME"], ProcessPoolExecutor(mp_context=spawning) as pool:
        if outdated:
            trained = zip(subjects, pool.map(_from_nothing, subjects, repeat(model)), strict=True)
            pushes = {entry.title: _push(steering) for entry, steering in trained}
            prior.store(learn(_in_bfloat16(model), pushes), model)
        for entry, (steering, effect) in zip(unmade, pool.map(_make, unmade, repeat(model)), strict=True):
            print(entry.title, effect.verdict, points(effect.shift), effect.safe_range, flush=True)
            if effect.verdict in (STEERS, WEAK):
                _ship(entry, model, steering, effect)
            else:
                with library.LEFT_OUT.open("a", encoding="utf-8") as file:
                    print(entry.title, file=file)
        effects = {entry: _stored_effect(entry, model) for entry in library.candidates()}
    counts = Counter((entry.kind, effect.verdict if effect else "left out") for entry, effect in effects.items())
    print(markdown(("Kind", "Verdict", "Concepts"), ((*key, str(count)) for key, count in sorted(counts.items()))))


def _request(entry: library.Entry, model: LanguageModel) -> Request:
    return Request(model, from_library(entry), Options(steer_method="trained"))


def _stored_effect(entry: library.Entry, model: LanguageModel) -> Effect | None:
    call = shipped.calls(_request(entry, model))["effect"]
    return call.stored() if store.place(call.key) else None


def _in_bfloat16(model: LanguageModel) -> LanguageModel:
    return LanguageModel(replace(model.files, precision="bfloat16"))


@task("benchmark.library.from_nothing", version=1)
def _subject(model: LanguageModel, title: str) -> Steps[Steering]:
    return (yield from from_nothing(model, [title], (OTHERS, title), ()))


def _from_nothing(entry: library.Entry, model: LanguageModel) -> Steering:
    """The long way, which the prior is learned from and which measures a little better than a start from it."""
    return finish(_subject(_in_bfloat16(model), entry.title))


def _push(steering: Steering) -> Vectors:
    return _USUAL_TOP * np.stack([direction.vector for direction in steering.directions])


def _corrected(entry: library.Entry, model: LanguageModel) -> Steering:
    plain = _from_nothing(entry, model)
    shared = prior.prior_for(model, [entry.title], ())
    vectors = _push(plain) + (shared.correction if shared else 0)
    corrected = finish(steering_along(model, vectors, plain.layers, SELF_DISTILLED, plain.ends))
    return replace(corrected, associates=plain.associates)


def _make(entry: library.Entry, model: LanguageModel) -> tuple[Steering, Effect]:
    """The vectors are rounded to float16 before they are tested, which halves their files."""
    setup = _request(entry, _in_bfloat16(model)).setup
    trained = finish(tasks.direction(setup)) if entry.is_style else _corrected(entry, setup.model)
    rounded = (replace(each, vector=each.vector.astype(np.float16).astype(np.float32)) for each in trained.directions)
    steering = replace(trained, directions=tuple(rounded))
    return steering, finish(tasks.effect(replace(setup, given=steering)))


def _ship(entry: library.Entry, model: LanguageModel, steering: Steering, effect: Effect) -> None:
    calls = shipped.calls(_request(entry, model))
    results = {
        f"{shipped.folder(from_library(entry))}/{part}": (calls[part].key, calls[part].entry(result))
        for part, result in (("steering", steering), ("effect", effect))
    }
    store.write(results, {model.name: model.revision})
