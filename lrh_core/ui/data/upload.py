"""A visitor's file, the guess about its columns, and the question where that guess is unsure."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from lrh_core.data.cells import clean_cell, names
from lrh_core.data.dataset import Dataset
from lrh_core.data.inference import labelling, vector_columns, whole_table
from lrh_core.data.inference.layout import Guess, guess_layout
from lrh_core.data.limits import MAX_BYTES
from lrh_core.data.readers.encoding import ENCODINGS
from lrh_core.data.readers.table import Table, is_text_file
from lrh_core.data.source import Changes, File, Layout
from lrh_core.errors import LabError
from lrh_core.ui.blocks import controls, text
from lrh_core.ui.data import own_media, upload_choices
from lrh_core.ui.session import state
from lrh_core.ui.shell import concepts
from lrh_core.views.sentences import shortened

_PREVIEW_ROWS = 4
_PREVIEW_COLUMNS = 12
_WHERE: dict[tuple[str, ...], str] = {("one_vs_rest",): "Choose it under “Look for”."}


@dataclass(eq=False)
class _Upload:
    """It outlasts the uploader, which forgets its file when the visitor leaves the page."""

    file: File
    concept: str
    """What its examples are called."""
    layout: Layout | None = None
    """What the visitor chose or confirmed."""
    as_vectors: bool | None = None
    vector_label: str | None = None

    changes: dict[File, Changes] = field(default_factory=dict)
    """What they did on other pages, for each way of reading the file."""

    def reread(self, **options: Any) -> None:
        self.file = replace(self.file, **options)
        self.layout = self.vector_label = None

    def catch_up(self) -> None:
        if self.concept in concepts.newly_revised():
            concepts.newly_revised().remove(self.concept)
            if (source := concepts.own()[self.concept].source) and source.file == self.file:
                self.layout = source.layout
                self.changes[self.file] = source.changes

    def choose(self, layout: Layout) -> None:
        self.layout = layout


def uploader(needs: str, key: str, received: Callable[[], None]) -> None:
    label = f"A spreadsheet, CSV, text, JSON or Parquet file of up to {MAX_BYTES >> 20} MB, with {needs}"
    # Except on Windows, the widget counts a megabyte as a million bytes. Its own statement of the limit is hidden.
    controls.file_uploader(label, key=key, on_change=received, max_upload_size=MAX_BYTES // 10**6 + 1)


def encoding_choice(content: bytes, key: str, chosen: str | None, changed: Callable[[str | None], None]) -> None:
    if is_text_file(content) and not content.isascii():
        controls.selectbox(
            "Encoding",
            ("", *ENCODINGS),
            format_func=lambda name: ENCODINGS.get(name, "Automatic"),
            help="How the file stores its letters. Change this if accents or other scripts look wrong.",
            width=220,
            **state.widget(key, chosen or "", lambda new: changed(new or None)),
        )


def dataset() -> Dataset | None:
    uploads: list[_Upload] = state.lasting("upload", list)

    def received() -> None:
        file = st.session_state["file"]
        uploads.clear()
        if file and own_media.suits(file.name, file.getvalue()):
            own_media.hand_over(file.name, file.getvalue())
        elif file:
            uploads.append(_Upload(File(file.name, file.getvalue()), _concept_name(file.name, file.getvalue())))
            concepts.newly_revised().update({uploads[0].concept} & concepts.own().keys())

    uploader("a column of texts and a column of labels", "file", received)
    if not uploads:
        return None
    [upload] = uploads
    upload.catch_up()
    file = upload.file
    changes = upload.changes.get(file, Changes())
    try:
        with st.spinner("Reading the file…"):
            table = whole_table.read(file, changes.added)
            guess = state.remember("guess", file, lambda: guess_layout(whole_table.read(file)))
    except LabError as error:
        if file.encoding or "encoding" in str(error):
            _encoding(upload)
        raise
    if vector_columns.possible(table):
        if upload.as_vectors is None:
            upload.as_vectors = vector_columns.likely(table)
        chosen = state.widget("as-vectors", upload.as_vectors, partial(setattr, upload, "as_vectors"))
        if controls.toggle("Use the columns of numbers as ready vectors, with no model", **chosen):
            return _vectors(upload, table)
    question = None if upload.layout else _question(table, guess)
    layout = upload.layout or guess.layout
    with st.container(border=True):
        text.small(f"How {file.name} is read. Change anything that is wrong.")
        if question:
            text.box("warning", f"{question} {_WHERE.get(guess.about, 'Check the choices below.')}", test_id="question")
        _controls(upload, table, layout)
        if question:
            st.button("These are right", type="primary", on_click=upload.choose, args=(layout,))
        _preview(table, layout)
    if question:
        return None
    return state.remember(
        "built", (upload, file, layout, changes), lambda: whole_table.build(file, layout, upload.concept, changes)
    )


def _vectors(upload: _Upload, table: Table) -> Dataset:
    def build() -> Dataset:
        file = vector_columns.as_vectors(table, label=upload.vector_label)
        return whole_table.build(
            file, labelling.guess(file, label=upload.vector_label).layout, upload.concept, Changes()
        )

    place = st.container()
    label = upload.vector_label
    try:
        built = state.remember("built-vectors", (upload, upload.file, label), build)
        label = whole_table.source_of(built).layout.label
    finally:
        with place:
            chosen = state.widget("vector-label", label, partial(setattr, upload, "vector_label"))
            controls.selectbox("Labels", table.columns, width=260, **chosen)
    return built


def _concept_name(filename: str, content: bytes) -> str:
    """Another file of the same name does not replace the first."""
    given: dict[tuple[str, bytes], str] = state.lasting("upload-names", dict)
    stem = clean_cell(filename.rpartition(".")[0] or filename)
    return given.setdefault((stem, hashlib.sha256(content).digest()), concepts.free_name(stem))


def _question(table: Table, guess: Guess) -> str | None:
    if table.rival_sheets:
        return f"Which sheet holds the examples: {names([str(table.sheet), *table.rival_sheets], 'or')}?"
    return guess.question if len(table.columns) > 1 else None


def _controls(upload: _Upload, table: Table, layout: Layout) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", key="columns"):
        if len(table.sheets) > 1:
            sheet = state.widget("sheet", table.sheet, lambda new: upload.reread(sheet=new, header=None))
            controls.selectbox("Sheet", table.sheets, **sheet)
        upload_choices.columns(table, layout, upload.choose)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        upload_choices.prompts(table, layout, upload.choose)
        _encoding(upload)
        if not table.source.names:
            header = state.widget("header", table.has_header, lambda new: upload.reread(header=new))
            controls.toggle("A row names the columns", **header)


def _encoding(upload: _Upload) -> None:
    encoding_choice(upload.file.content, "encoding", upload.file.encoding, lambda new: upload.reread(encoding=new))


def _preview(table: Table, layout: Layout) -> None:
    used = {layout.text, layout.label, layout.pair, layout.group}
    shown = [at for at, name in enumerate(table.columns) if at < _PREVIEW_COLUMNS or name in used]
    rows = ([shortened(row[at], 120) for at in shown] for row in table.rows[:_PREVIEW_ROWS])
    text.table([shortened(table.columns[at], 60) for at in shown], rows, "The file's first rows")
