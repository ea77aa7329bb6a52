"""A lesson's pictures, its control, and its verdict beside the paper's figure."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from lrh_core.lessons.lesson import NOT_REPLICATED, PARTLY, REPLICATED, RULE, Caption, Lesson, filled
from lrh_core.lessons.othello.game import Board
from lrh_core.lessons.shared.records import Training
from lrh_core.ui.blocks import figures, text
from lrh_core.ui.lessons import board
from lrh_core.ui.shell import jobs
from lrh_core.views.blocks import Figure, Table, Tone

_VERDICTS: dict[str, tuple[Tone, str]] = {
    REPLICATED: ("good", "Replicated."),
    PARTLY: ("warning", "Partly replicated."),
    NOT_REPLICATED: ("note", "Not replicated."),
}


def show(lesson: Lesson, result: Any, predicted: int | None) -> None:
    numbers = lesson.figures(result)
    pictures = lesson.draw(result)
    _pictures([caption for caption in lesson.captions if not caption.control], pictures, numbers)
    text.heading("The control")
    text.plain(filled(lesson.control, numbers))
    _pictures([caption for caption in lesson.captions if caption.control], pictures, numbers)

    text.heading("The verdict")
    verdict = lesson.verdict(result)
    tally = lesson.tally(result)
    tone, headline = _VERDICTS[verdict]
    message = (
        f"{sum(check.passes(numbers) for check in lesson.rule)} of {len(lesson.rule)} tests passed. {tally}".strip()
    )
    if predicted is not None:
        held = (predicted == lesson.prediction.answer) == (verdict != NOT_REPLICATED)
        message += f" Your prediction, “{lesson.prediction.options[predicted]}”, {'held' if held else 'did not hold'}."
    text.box(tone, message, headline, "verdict")
    columns = {
        "Test": [check.claim for check in lesson.rule],
        "Needs": [check.needed for check in lesson.rule],
        "Average" if tally else "Measured": [check.marked(numbers) for check in lesson.rule],
    } | ({"Each seed": lesson.by_seed(result)} if tally else {})
    text.table(list(columns), zip(*columns.values(), strict=True), "The rule")
    text.small(RULE + (" It compares the cause with its control, whichever you chose to watch." if lesson.live else ""))
    beside = {"The paper": lesson.paper, "Here": filled(lesson.ours, numbers), "What differs": lesson.differs}
    for column, (name, said) in zip(st.columns(3, border=True), beside.items(), strict=True):
        column.markdown(f"**{name}**  \n{said}")


def watch(lesson: Lesson, training: Training) -> None:
    """The training so far. Once it is stopped it can be scrubbed through and downloaded."""
    stopped = jobs.stopped("lesson")
    drawn = lesson.pictures.watch(training, stopped)
    for column, (name, figure) in zip(st.columns(len(drawn), gap="medium"), drawn.items(), strict=True):
        with column:
            figures.show(name, figure, growing=not stopped)


def _pictures(captions: Sequence[Caption], pictures: Mapping[str, Any], numbers: Mapping[str, float]) -> None:
    rows: list[list[Caption]] = []
    for caption in captions:
        if caption.picture in pictures:
            rows[-1:] = [[*rows[-1], caption]] if caption.beside and rows else [*rows[-1:], [caption]]
    for row in rows:
        leads = [filled(caption.text, numbers) for caption in row]
        if len(row) > 2 and leads[0]:  # The columns are too narrow for it, and it speaks for them all.
            text.small(leads[0])
            leads[0] = ""
        for column, caption, lead in zip(st.columns(len(row), gap="medium"), row, leads, strict=True):
            with column:
                _picture(caption.picture, pictures[caption.picture], lead)


def _picture(name: str, picture: Any, lead: str) -> None:
    if isinstance(picture, Figure):
        figures.show(name, picture, lead)
        return
    with st.container(gap="xsmall"):
        if isinstance(picture, Table):
            text.minor_heading(picture.title)
        if lead:
            text.small(lead)
        if isinstance(picture, Board):
            board.show(picture)
        else:
            figures.draw([picture])
