"""Probe's verdict on typed words, made-up and real. Choose no setting on these words.

Every example is written to `made_up.tsv` in the current folder, to be read.
"""

import csv
from pathlib import Path

from benchmarks.measuring import markdown
from lrh_core.data.typed import of_words
from lrh_core.methods.probing.probes import CLEAR, ProbeReport
from lrh_core.models.language import LanguageModel, download
from lrh_core.runtime.steps import finish
from lrh_core.tools.examples import examples
from lrh_core.tools.study import Study

MADE_UP = (
    *("blorptangle", "zibbernog", "quorvex", "snarfwick", "wuggleton"),
    *("thrandle", "mivvox", "krellish", "oombrata", "pelgrum"),
)
MADE_UP_PAIR = "mivvox vs thrandle"
REAL = ("dinosaurs", "coffee", "loneliness", "justice", "legal jargon", "summer vs winter")
SEEN = ("flurbix", "volcanoes")
"""These two were looked at while the procedure was designed."""


def run(name: str) -> None:
    model = finish(download(name))
    reports = {}
    with Path("made_up.tsv").open("w", encoding="utf-8", newline="") as file:
        for words in (*SEEN, *REAL, *MADE_UP, MADE_UP_PAIR):
            study = study_of(model, words)
            csv.writer(file, "excel-tab").writerows(zip(study.dataset.labels, study.dataset.texts, strict=True))
            reports[words] = finish(study.probe())
    rows = [_row(words, report) for words, report in reports.items()]
    print(markdown(("Typed", "Probe", "Counting words", "The bar", "Verdict"), rows))
    for title, group in (("made-up words", MADE_UP), ("real concepts", REAL)):
        print(f"Clearly there: {sum(reports[words].verdict == CLEAR for words in group)} of {len(group)} {title}")


def study_of(model: LanguageModel, words: str) -> Study:
    return Study(model, finish(examples(model, of_words(words, tuple(words.split(" vs "))))))


def _row(words: str, report: ProbeReport) -> tuple[str, ...]:
    assert report.made_up
    scores = report.score, report.word_baseline, report.made_up.bar
    return words, *(f"{score:.0%}" for score in scores), report.verdict
