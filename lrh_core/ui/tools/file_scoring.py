"""Scoring every row of a visitor's unlabelled file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from lrh_core.data.cells import counted, listed
from lrh_core.data.inference.layout import guess_text
from lrh_core.data.limits import SAMPLE_ROWS
from lrh_core.data.readers.table import Table, read_lines, read_table
from lrh_core.export.scored import scored_rows
from lrh_core.export.tables import to_csv
from lrh_core.export.workbooks import fits_xlsx, to_xlsx
from lrh_core.tools.estimate import reading_seconds
from lrh_core.tools.read.scoring import Scored, score_texts
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import controls, text
from lrh_core.ui.data import concept_card, upload
from lrh_core.ui.session import state
from lrh_core.ui.shell import jobs, selection
from lrh_core.ui.tools import probe_details
from lrh_core.views import sentences

_SHOWN = 8


@dataclass(eq=False)
class _File:
    name: str
    content: bytes = field(repr=False)
    encoding: str | None = None
    lines: bool | None = None
    sheet: str | None = None
    header: bool | None = None
    column: str | None = None

    def change(self, **changes: Any) -> None:
        """The column is guessed anew, unless it is what changes."""
        vars(self).update({"column": None} | changes)


def show(study: Study) -> None:
    files: list[_File] = state.lasting("to-score", list)

    def received() -> None:
        file = st.session_state["unlabelled"]
        files[:] = [_File(file.name, file.getvalue())] if file else []

    upload.uploader("a column of texts. It needs no labels.", "unlabelled", received)
    if not files:
        return
    [file] = files
    table, column = _read(file)
    texts = table.column(column)
    if len(texts) > SAMPLE_ROWS:
        seconds = reading_seconds(study.model.name, study.model, texts)
        text.small(f"{len(texts):,} rows take roughly {text.duration(seconds)}.")
    report = jobs.wait("probe", Study.probe, study)
    layer = selection.layer(report.best_layer)
    probe_details.trust(report, layer)
    scored = jobs.wait("score", score_texts, study, layer, texts)
    text.box("good", _summary(scored), f"{counted(len(texts), 'row')} of {file.name}.", "verdict")
    for sentence in sentences.cut_texts(scored.cut):
        text.small(sentence)
    added: dict[str, Sequence[Any]] = {"guess": scored.guesses} | (
        {"confidence": scored.confidences} if any(scored.confidences) else {}
    )
    first = [(own, *(_rounded(values[at]) for values in added.values())) for at, own in enumerate(texts[:_SHOWN])]
    text.table(("Text", *map(str.title, added)), first, "The first rows, scored")
    _downloads(table, added)
    text.small(
        "The probe must choose, even for a text that has nothing to do with the concept. On texts unlike its "
        "examples it can be both confident and wrong, so check a few by eye."
    )


def _downloads(table: Table, added: Mapping[str, Sequence[object]]) -> None:
    rows = partial(scored_rows, table, added)

    def as_csv() -> bytes:
        first, *rest = rows(typed=False)
        return to_csv(first, rest)

    fits = state.remember("fits-xlsx", table, lambda: fits_xlsx(list(rows(typed=False))))
    with st.container(horizontal=True, vertical_alignment="center"):
        if fits:
            text.file_button("Every row, scored", "scored.xlsx", lambda: to_xlsx(rows(typed=True)), type="primary")
        text.file_button("As CSV" if fits else "Every row, scored", "scored.csv", as_csv)
    if not fits:
        text.small("There is no Excel file, since a text or the table is longer than Excel can hold.")


def _read(file: _File) -> tuple[Table, str]:
    """The table and its column of texts, with the controls that change them."""

    def bound(name: str, value: object, **also: None) -> dict[str, Any]:
        return state.widget(f"score-{name}", value, lambda new: file.change(**{name: new}, **also))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        upload.encoding_choice(file.content, "score-encoding", file.encoding, lambda new: file.change(encoding=new))
        if file.name.lower().endswith(".txt"):
            lines = b"\t" not in file.content if file.lines is None else file.lines
            controls.toggle("Each line is one text", **bound("lines", lines))
            if lines:
                table = state.remember(
                    "score-lines", (file, file.encoding), lambda: read_lines(file.content, file.encoding)
                )
                return table, table.columns[0]
        options: dict[str, Any] = {"sheet": file.sheet, "header": file.header, "encoding": file.encoding}
        table = state.remember("score-table", (file, options), lambda: read_table(file.content, file.name, **options))
        if len(table.sheets) > 1:
            controls.selectbox("Sheet", table.sheets, **bound("sheet", table.sheet, header=None))
        column = file.column or state.remember("score-guess", table, lambda: guess_text(table))
        controls.selectbox("Texts", table.columns, **bound("column", column))
        controls.toggle("A row names the columns", **bound("header", table.has_header))
    if table.notes:
        text.small(" ".join(table.notes))
    concept_card.dropped(table.dropped)
    return table, column


def _summary(scored: Scored) -> str:
    guesses = [guess for guess in scored.guesses if guess is not None]
    empty = len(scored.guesses) - len(guesses)
    blank = f" No guess for {counted(empty, 'row')} without a text." if empty else ""
    if isinstance(guesses[0], str):
        return f"{listed([f'{name}: {count:,}' for name, count in Counter(guesses).most_common()])}.{blank}"
    numbers = np.array(guesses)
    return f"The guesses run from {numbers.min():.3g} to {numbers.max():.3g}.{blank}"


def _rounded(value: str | float | None) -> str:
    return f"{value:.3g}" if isinstance(value, float) else value or ""
