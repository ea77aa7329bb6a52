"""A visitor's own pictures, sounds or vectors, which they may add a few at a time."""

import io
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath

import streamlit as st

from lrh_core.data.cells import clean_cell, counted, listed, quoted
from lrh_core.data.dataset import Dataset
from lrh_core.data.inference import folders, labelling, whole_table
from lrh_core.data.limits import MAX_UPLOAD_MEGABYTES
from lrh_core.data.media.examples import Medium
from lrh_core.data.media.kinds import VECTOR
from lrh_core.data.readers import archives
from lrh_core.data.readers.collection import Collection, read_collection
from lrh_core.data.source import Changes, File
from lrh_core.errors import LabError
from lrh_core.ui.blocks import controls, text
from lrh_core.ui.session import state
from lrh_core.ui.shell import concepts

WAY = "Pictures or sounds"
_SOURCES = ("Files", "Camera", "Microphone")


@dataclass(eq=False)
class _Gathered:
    name: str
    collection: Collection = field(default_factory=Collection)
    columns: dict[str, str] = field(default_factory=dict)
    """The label and the group, once the visitor has chosen them."""


def suits(name: str, content: bytes) -> bool:
    return PurePosixPath(name).suffix.lower() in archives.MEDIA_SUFFIXES or archives.holds_media(io.BytesIO(content))


def hand_over(name: str, content: bytes) -> None:
    """For a file that was dropped where tables go."""
    st.session_state["way-in"] = WAY
    st.session_state["handed-over"] = [(name, content)]


def dataset() -> Dataset | None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        source = st.segmented_control("From", _SOURCES, default="Files", required=True, key="media-source")
        hint = "Leave it empty if folders, names or a table tell the classes."
        label = st.text_input(
            "Put what I add in the class", placeholder="cats", help=hint, width=260, key="media-class"
        )
    if source == "Files":
        asked = (
            f"A ZIP of up to {MAX_UPLOAD_MEGABYTES} MB with a folder for each class, or several files at once. "
            "A table of labels may go with them, or with a .npy file of vectors."
        )
        arrived = controls.arrivals(
            controls.file_uploader, asked, "own", accept_multiple_files=True, max_upload_size=MAX_UPLOAD_MEGABYTES
        )
    elif label.strip():
        arrived = controls.captured(source == "Camera", "own")
    else:
        text.box("note", "First type the name of a class, such as “thumbs up”.")
        arrived = []
    if arrived := [*st.session_state.pop("handed-over", []), *arrived]:
        with text.guarded(), st.spinner("Reading the files…"):
            _add(arrived, clean_cell(label).replace("/", "-").replace("\\", "-").lstrip("."))
    return _built(_gathered()[0]) if _gathered() else None


def _gathered() -> list[_Gathered]:
    return state.lasting("gathered", list)


def _add(arrived: Sequence[tuple[str, bytes]], label: str) -> None:
    """A ZIP that has its own classes is a new concept. All else joins what is there."""
    entries = []
    title = ""
    for name, content in arrived:
        if archives.holds_media(io.BytesIO(content)):
            inside = archives.in_zip(zipfile.ZipFile(io.BytesIO(content)))
            stem = clean_cell(PurePosixPath(name).stem)
            if folders.by_folder([each.name for each in inside]):
                label = ""
            title = "" if label else stem
            entries += [replace(each, name=f"{stem}/{each.name}") for each in inside] if len(arrived) > 1 else inside
        elif name.lower().endswith(".zip"):
            raise LabError(f"{quoted(name)} is damaged, or has no pictures or sounds inside. Pack it again.")
        else:
            entries.append(archives.given(name, content))
    if label:
        entries = [replace(each, name=f"{label}/{PurePosixPath(each.name).name}") for each in entries]
    read = read_collection(archives.within_limits(iter(entries)))
    if title and len(arrived) == 1 and _gathered() and _gathered()[0].collection.files:
        _gathered().clear()
    if not _gathered():
        _gathered().append(_Gathered(concepts.free_name(title or "My examples")))
    [gathered] = _gathered()
    grown = gathered.collection + read
    examples = [found for _, found in grown.files if isinstance(found, Medium)]
    archives.check_collection(
        sum(each.kind != VECTOR for each in examples), sum(len(each.content) for each in examples)
    )
    if read.tables:
        gathered.columns.clear()
    gathered.collection = grown


def _built(gathered: _Gathered) -> Dataset | None:
    collection = gathered.collection
    with st.container(horizontal=True, vertical_alignment="center"):
        places = Counter(PurePosixPath(name).parent.name for name, _ in collection.files)
        within = listed([f"{count:,} in {quoted(name)}" for name, count in places.items() if name], most=4)
        text.small(f"So far: {counted(len(collection.files), 'file')}. {within}")
        st.button("Start afresh", type="tertiary", on_click=_gathered().clear)
    if len(places) == 1 and "" not in places and not collection.tables and st.session_state.get("media-class"):
        text.box("note", "Now type another class, and add some examples of it. Each class needs five or more.")
        return None
    file = state.remember("labelled", collection, lambda: labelling.labelled(collection))
    guess = labelling.guess(file, **gathered.columns)
    _choose_columns(gathered, file, guess.layout.label, guess.layout.group)
    if guess.question and not gathered.columns:
        text.box("warning", guess.question, test_id="question")
        st.button("This is right", type="primary", on_click=partial(gathered.columns.update, label=guess.layout.target))
        return None
    known = concepts.own().get(gathered.name)
    if gathered.name in concepts.newly_revised() and known and known.source and known.source.file == file:
        return known  # It was corrected or relabelled on another page.
    return state.remember(
        "built-media",
        (gathered, file, guess.layout),
        lambda: whole_table.build(file, guess.layout, gathered.name, Changes()),
    )


def _choose_columns(gathered: _Gathered, file: File, label: str | None, group: str | None) -> None:
    def choose(role: str, column: str) -> None:
        gathered.columns[role] = column
        concepts.newly_revised().discard(gathered.name)

    assert file.media
    columns = [name for name in whole_table.read(file).columns if name != file.media.column]
    if len(columns) > 1:
        with st.container(horizontal=True):
            controls.selectbox(
                "Labels", columns, width=220, **state.widget("media-label", label, partial(choose, "label"))
            )
            controls.selectbox(
                "Keep together",
                ["", *columns],
                format_func=lambda name: name or "(nothing)",
                help="Examples that share a value, such as a speaker, are never used to test each other.",
                width=220,
                **state.widget("media-group", group or "", partial(choose, "group")),
            )
