"""Scoring every row of a visitor's unlabelled file."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from lrh_core.data.inference.layout import guess_text
from lrh_core.data.limits import SAMPLE_ROWS
from lrh_core.data.readers.table import Table, read_lines, read_table
from lrh_core.export.scored import scored_rows
from lrh_core.tools.estimate import reading_seconds
from lrh_core.tools.read import scoring
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import controls, tables, text
from lrh_core.ui.data import concept_card, upload
from lrh_core.ui.session import state
from lrh_core.ui.shell import results, selection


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


def show(study: Study, heading: str) -> None:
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
        seconds = reading_seconds(study.model.name, study.language_model, texts)
        text.small(f"{len(texts):,} rows take roughly {text.duration(seconds)}.")
    text.minor_heading(file.name)
    result = results.show(scoring.Request(study, texts, selection.layer()), heading)
    tables.downloads("Every row, scored", "scored", partial(scored_rows, table, result.scored.columns), table)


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
