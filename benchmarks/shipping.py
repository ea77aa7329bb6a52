"""Compute the results that come with the app, in `assets/results`, and print their table for docs/measurements.md."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from benchmarks.measuring import markdown
from lrh_core.data.concepts import CONCEPTS, SPEAKER_CONCEPTS
from lrh_core.data.typed import concept_named
from lrh_core.export.site import shipped as site
from lrh_core.models.language import LanguageModel, download
from lrh_core.runtime import shipped as store
from lrh_core.runtime.entries import Entry
from lrh_core.runtime.steps import finish
from lrh_core.runtime.tasks import Call
from lrh_core.tools.chat import shipped as chat
from lrh_core.tools.probe import shipped as probe
from lrh_core.tools.project import shipped as project
from lrh_core.tools.shipped import model_calls
from lrh_core.tools.steer import shipped, showcase
from lrh_core.tools.steer.verdicts import points
from lrh_core.tools.study import Study

_COLUMNS = ("Concept", "Picked", "Fluent range", "Shift", "95% range", "Random", "Asking", "Raised logits", "Verdict")


def run(name: str, afresh: bool = False) -> None:
    """A result whose key still holds is taken from what is shipped or cached, unless all are to be made `afresh`."""
    model = finish(download(name))
    concepts = dict.fromkeys([*CONCEPTS, *showcase.CHIPS, *SPEAKER_CONCEPTS])
    with _nothing_stored() if afresh else nullcontext():
        of_model = _unshipped("model", model_calls(model))
        made = {concept: compute(concept, model) for concept in concepts}
        rows = [_row(concept, model) for concept in CONCEPTS]
    for entries in (of_model, *made.values()):
        store.write(entries, {model.name: model.revision})
    print(markdown(_COLUMNS, rows))


def compute(concept: str, model: LanguageModel) -> dict[str, tuple[str, Entry]]:
    """The concept's results that are not shipped as they stand, as `runtime.shipped.write` takes them."""
    study = Study(model, concept_named(concept))
    calls = {}
    if concept not in SPEAKER_CONCEPTS:
        calls = probe.calls(study) | project.calls(study) | shipped.calls(shipped.request(concept, model))
    if concept in (*CONCEPTS, *SPEAKER_CONCEPTS):
        calls |= chat.calls(model, study.dataset)
    folder = shipped.folder(study.dataset)
    for_websites = {} if concept in SPEAKER_CONCEPTS else site.calls(concept, model)
    return _unshipped(folder, calls) | _unshipped(f"site/{folder}", for_websites)


def _unshipped(folder: str, calls: Mapping[str, Call[Any]]) -> dict[str, tuple[str, Entry]]:
    made = {}
    for part, call in calls.items():
        place = store.place(call.key)
        if not (place and place.exists() and call.stored() is not None):
            made[f"{folder}/{part}"] = call.key, call.entry(finish(call))
            print(f"Made {folder}/{part}", flush=True)
    return made


@contextmanager
def _nothing_stored() -> Iterator[None]:
    folder = store.FOLDER
    with tempfile.TemporaryDirectory() as os.environ["LRH_HOME"]:
        store.FOLDER = Path(os.environ["LRH_HOME"], "nothing")
        try:
            yield
        finally:
            store.FOLDER = folder


def _row(concept: str, model: LanguageModel) -> tuple[str, ...]:
    result = shipped.result(shipped.request(concept, model))
    assert result and result.effect and result.steering
    effect = result.effect
    assert effect.asked_shift is not None and effect.boosted_shift is not None
    shift_range = " to ".join(map(points, effect.shift_range))
    controls = map(points, (effect.control_shift, effect.asked_shift, effect.boosted_shift))
    safe_range = "{:+g} to {:+g}".format(*effect.safe_range)
    return (
        concept,
        result.steering.steer_method,
        safe_range,
        points(effect.shift),
        shift_range,
        *controls,
        effect.verdict,
    )
