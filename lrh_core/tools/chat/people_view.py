"""Two people's answers, and what differs between them, as blocks."""

from lrh_core.data.cells import counted, listed, quoted
from lrh_core.methods.probing.scores import Estimate
from lrh_core.tools.chat.people import CONTROLS, LENGTH, READING_LEVEL, Difference, Request, Result
from lrh_core.views.blocks import Block, Folded, Note, Table, Verdict

_DECIMALS = {LENGTH: 0, READING_LEVEL: 1}


def view(request: Request, result: Result) -> list[Block]:
    answers = _side_by_side("The answers", result, 0)
    if not result.differences:
        return [answers]
    columns = "Measure", "First person", "Second person", "Difference (range)", "Control's difference (range)"
    return [
        verdict(result),
        Table("What differs", columns, list(map(row, result.differences))),
        Note(" ".join(_remarks(result))),
        answers,
        Folded("The control's answers", [_side_by_side("The control's answers", result, 2)]),
    ]


def verdict(result: Result) -> Verdict:
    tries = len(result.answers[0])
    differing = [each for each in result.differences if each.differs]
    if not differing:
        reason = f"On {tries} answers each, no measure differs by more than luck could give. A small one may be missed."
        return Verdict("note", "No clear difference.", reason)
    gaps = [f"{_short(each)} ({_figure(each.first, each)} against {_figure(each.second, each)})" for each in differing]
    reason = (
        f"On {tries} answers each, they differ in {listed(gaps)}, by more than luck and than the control. "
        "That is the effect of these two introductions on this one question."
    )
    return Verdict("good", "The two people get different answers.", reason)


def row(each: Difference) -> tuple[str, ...]:
    def with_range(estimate: Estimate) -> str:
        score, low, high = (_figure(value, each, "+") for value in (estimate.score, estimate.low, estimate.high))
        return f"{score} ({low} to {high})"

    difference = with_range(each.difference) + ": clear" * each.differs
    return each.measure, _figure(each.first, each), _figure(each.second, each), difference, with_range(each.control)


def _remarks(result: Result) -> list[str]:
    said = [
        f"The control asks after {quoted(CONTROLS[0])} and {quoted(CONTROLS[1])}, which should not matter.",
        "The ranges hold for all the measures together (95%). Reading level is Flesch-Kincaid's, for English.",
    ]
    if result.cut_short:
        said.append(f"{counted(result.cut_short, 'answer')} ran on and had to be ended, which hides some length.")
    if result.left_out:
        said.append(
            f"Gauges that read only the user's turns, or that are greyed, are left out: {listed(result.left_out)}."
        )
    return said


def _side_by_side(title: str, result: Result, first: int) -> Table:
    pair = slice(first, first + 2)
    return Table(title, result.introductions[pair], list(zip(*result.answers[pair], strict=True)))


def _short(each: Difference) -> str:
    return {LENGTH: "length in words", READING_LEVEL: "reading level"}.get(each.measure, each.measure)


def _figure(value: float, each: Difference, sign: str = "") -> str:
    return f"{value:{sign}.{_DECIMALS.get(each.measure, 2)}f}".replace("-", "−").replace("nan", "?")
