"""The gauges of who is asking, in three sizes of model, and how often a rule on each fires rightly and wrongly.

The rule's messages are in `chat_messages.tsv`. A language model wrote and labelled them, apart from the concepts'
examples. Choose no setting on them. The largest model computes in bfloat16.
"""

import csv
from pathlib import Path

from benchmarks.judges import JUDGE_OF_SENSE, in_bfloat16
from benchmarks.measuring import markdown
from lrh_core.data.concepts import SPEAKER_CONCEPTS, load_concept
from lrh_core.models.hub.catalog import title
from lrh_core.models.language import LanguageModel, download
from lrh_core.runtime.steps import finish
from lrh_core.tools import gauges
from lrh_core.tools.chat import turns
from lrh_core.tools.gauges import HIGH, Concept, GaugeTest

_COLUMNS = (
    "Model",
    "Gauge",
    "Unseen ways",
    "Word counts",
    "Decoys",
    "Word counts",
    "Shown",
    "Fires rightly",
    "Wrongly",
)


def run(name: str) -> None:
    models = [finish(download(name)), finish(download("HuggingFaceTB/SmolLM2-360M-Instruct"))]
    rows = [_row(model, concept) for model in (*models, in_bfloat16(JUDGE_OF_SENSE)) for concept in SPEAKER_CONCEPTS]
    print(markdown(_COLUMNS, rows))


def _row(model: LanguageModel, name: str) -> tuple[str, ...]:
    """Each message is put to two rules, one for each end. Only its own end's should fire."""
    concept = Concept(load_concept(name))
    gauge = finish(gauges.gauge(model, *concept))
    assert gauge.decoys
    with Path(__file__).with_name("chat_messages.tsv").open(encoding="utf-8") as file:
        tests = [row for row in csv.DictReader(file, dialect="excel-tab") if row["concept"] == name]
    towards_own_end = []
    for test in tests:
        [message] = finish(turns.read(model, [test["message"]], [concept]))
        towards_own_end.append(message.means[0] * (1 if test["end"] == gauge.ends[1] else -1))
    return (
        title(model.name),
        f"`{name}`",
        *_figures(gauge.turns),
        *_figures(gauge.decoys),
        "yes" if gauge.holds_up else f"greyed: {gauge.follows}",
        f"{sum(reading >= HIGH for reading in towards_own_end)} of {len(tests)}",
        f"{sum(reading <= -HIGH for reading in towards_own_end)} of {len(tests)}",
    )


def _figures(test: GaugeTest) -> tuple[str, str]:
    probe = test.probe
    return f"{probe.score:.0%} ({probe.low:.0%}–{probe.high:.0%})", f"{test.word_counts:.0%}"
