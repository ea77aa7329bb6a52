"""A probe in plain words: a headline and its reason."""

from lrh_core.methods.probing import probes
from lrh_core.views.sentences import figure


def probe_verdict(report: probes.ProbeReport) -> tuple[str, str]:
    score, words, chance = (figure(value, report) for value in (report.score, report.word_baseline, report.chance))
    reads = f"scores {score} (R², where 1 is perfect)" if report.method == "ridge" else f"gets {score} right"
    seen = f"On examples it never saw, the probe {reads}."
    if report.verdict == probes.CLEAR:
        return "Clearly there.", f"{seen} Counting words gets {words}, and guessing gets {chance}."
    if report.verdict == probes.WORDS:
        return "No better than counting words.", (
            f"{seen} That beats guessing ({chance}), but counting words with no model at all gets {words}, "
            "so the probe may only be spotting words."
        )
    return "Not found.", (
        f"{seen} With these examples that cannot be told from guessing ({chance}). "
        "More examples or a larger model may find it."
    )
