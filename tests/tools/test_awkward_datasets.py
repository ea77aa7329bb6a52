"""The least and the oddest data that the check-up lets through must work everywhere, or get advice."""

import json
from contextlib import suppress
from dataclasses import asdict, replace

import pytest

from lrh_core.data.concepts import load_concept
from lrh_core.data.dataset import Dataset
from lrh_core.errors import LabError
from lrh_core.export.pictures import to_svg
from lrh_core.runtime.steps import finish
from lrh_core.tools import cues
from lrh_core.tools.compare import charts as comparing_charts
from lrh_core.tools.compare import run as comparing
from lrh_core.tools.compare.verdicts import transfer_verdict
from lrh_core.tools.erase import charts as erasing_charts
from lrh_core.tools.erase import patching
from lrh_core.tools.erase.run import Erasing
from lrh_core.tools.erase.verdicts import erasure_verdict
from lrh_core.tools.read import attribution, scoring
from lrh_core.tools.read import charts as reading_charts
from lrh_core.tools.read import run as reading

TEXTS = load_concept("topic").texts
DATASETS = [
    Dataset("fewest", TEXTS[:10], ["a\x0b<b>", "\"']\\"] * 5, ["a\x0b<b>", "\"']\\"]),
    Dataset("lopsided", TEXTS[:100], ["rare"] * 5 + ["usual"] * 95, ["rare", "usual"]),
    Dataset("many", TEXTS[:60], [str(at % 12) for at in range(60)], [str(at) for at in range(12)]),
    Dataset("few numbers", TEXTS[:10], [1e9 * at for at in range(10)]),
    Dataset("mostly zero", TEXTS[:20], [0.0] * 19 + [1.0]),
    Dataset("two labels a text", TEXTS[:10] * 2, ["a"] * 10 + ["b"] * 10, ["a", "b"]),
]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("layer", [0, 3])
@pytest.mark.parametrize("data", DATASETS, ids=lambda data: data.name)
def test_reading_erasing_and_comparing(study, data, layer):
    study = replace(study, dataset=data)
    both = (data, DATASETS[0])
    json.dumps([*map(asdict, finish(study.probe()).layers), asdict(finish(comparing.combined(study)))], allow_nan=False)
    figures = [reading_charts.heatmap(finish(reading.read(study, cues.passage(data))))]
    assert finish(scoring.score_texts(study, layer, ("Hello",))).guesses[0] is not None
    for method in ("mean", "leace"):
        erasing = Erasing(study, layer, method)
        erased = finish(erasing.scores())
        moved = finish(comparing.transfer(study, both, layer))
        json.dumps([asdict(erased), asdict(moved), asdict(finish(erasing.perplexities()))], allow_nan=False)
        assert all((*erasure_verdict(erased), *transfer_verdict(moved)))
    figures += [
        erasing_charts.probes(erased, curved=False),
        erasing_charts.pictures(finish(erasing.pictures()), data)[1],
        erasing_charts.recovery(finish(erasing.recovery()), layer, data.numeric),
        comparing_charts.transfer(moved),
        comparing_charts.angles(finish(comparing.angles(study, "methods", (), layer)), "methods"),
        comparing_charts.kept(finish(comparing.kept(study, layer)), data.numeric),
        comparing_charts.combined(finish(comparing.combined(study)), data.numeric),
    ]
    if layer:
        with suppress(LabError):
            parts = finish(attribution.parts(study, None, layer))
            figures.append(reading_charts.writers(parts.heads, "head", parts.head_luck))
        with suppress(LabError):
            figures.append(
                erasing_charts.patches(finish(patching.patch(study, *cues.pair(data), "direction")), "direction")
            )
        assert all("<path" in to_svg(figure) for figure in figures)
