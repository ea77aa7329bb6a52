"""Many files as examples. One that cannot be read is named, and the rest are read all the same."""

import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np

from lrh_core.data.cells import quoted
from lrh_core.data.limits import MAX_BYTES, MAX_UNPACKED_BYTES, MAX_WIDTH
from lrh_core.data.media import pictures, sounds
from lrh_core.data.media.examples import Medium, ReadyVector, Unreadable
from lrh_core.data.media.kinds import PICTURE, SOUND, Kind
from lrh_core.data.readers.archives import MEDIA_SUFFIXES, READ_ERRORS, Entry, check_collection
from lrh_core.data.readers.grid import check_shape, check_size
from lrh_core.data.source import File
from lrh_core.errors import LabError

_TABLES = (".csv", ".tsv", ".jsonl", ".json", ".xlsx", ".xls", ".ods", ".parquet")
_LABEL_ARRAYS = ("y", "label", "labels", "target", "targets")
ROW_MARK = " #"
"""Stands between a matrix's name and a row's number, in that row's name."""


@dataclass(frozen=True)
class Collection:
    files: tuple[tuple[str, Medium | str], ...] = ()
    """By name, each example or what is wrong with it."""
    tables: tuple[File, ...] = ()
    others: tuple[str, ...] = ()

    def __add__(self, more: "Collection") -> "Collection":
        """What is given twice counts once. Another file of a name that is taken gets a number."""
        files = dict(self.files)
        taken = Counter[str]()
        for name, found in more.files:
            path = PurePosixPath(name)
            free = name
            while free in files and _content(files[free]) != _content(found):
                taken[name] += 1
                free = str(path.with_stem(f"{path.stem} ({taken[name] + 1})"))
            files[free] = replace(found, name=free) if isinstance(found, Medium) else found
        tables = {table.name: table for table in (*self.tables, *more.tables)}
        return Collection(tuple(files.items()), tuple(tables.values()), (*self.others, *more.others))


def read_collection(entries: Sequence[Entry]) -> Collection:
    files: list[tuple[str, Medium | str]] = []
    tables = []
    others = []
    held = 0
    for entry in entries:
        try:
            if entry.suffix == ".npy" and PurePosixPath(entry.name).stem.lower() in _LABEL_ARRAYS:
                tables.append(_labels(entry))
            elif entry.suffix in MEDIA_SUFFIXES:
                found = list(_examples(entry))
                files += found
                held += sum(len(_content(each)) for _, each in found)  # Decoded, an MP3 is several times as large.
                check_shape(len(files))
                check_collection(0, held)
            elif entry.suffix in _TABLES:
                check_size(entry.size)
                tables.append(File(entry.name, _bytes(entry, MAX_BYTES)))
            else:
                others.append(entry.name)
        except Unreadable as fault:
            if entry.suffix not in MEDIA_SUFFIXES or entry.suffix == ".npy":
                raise LabError(f"{quoted(entry.name, 100)} {fault}.") from None
            files.append((entry.name, str(fault)))
    return Collection() + Collection(tuple(files), tuple(tables), tuple(others))


def read_one(name: str, content: bytes, kind: Kind) -> Medium:
    if kind not in (PICTURE, SOUND):
        raise LabError("A ready vector has no parts to read. To guess new ones, add them to the table with no label.")
    try:
        return (pictures.read_picture if kind == PICTURE else sounds.read_clip)(name, content)
    except Unreadable as fault:
        raise LabError(f"{quoted(name, 100)} {fault}.") from None


def vectors(names: Iterable[str], matrix: np.ndarray) -> Iterator[tuple[str, Medium | str]]:
    for name, row in zip(names, matrix, strict=True):
        try:
            yield name, ReadyVector.of(name, row.astype(np.float64))
        except Unreadable as fault:
            yield name, str(fault)


def _content(found: Medium | str) -> bytes | str:
    return found.content if isinstance(found, Medium) else found


def _examples(entry: Entry) -> Iterable[tuple[str, Medium | str]]:
    if entry.suffix != ".npy":
        read = pictures.read_picture if entry.suffix in pictures.SUFFIXES else sounds.read_clip
        return [(entry.name, read(entry.name, _bytes(entry, MAX_UNPACKED_BYTES)))]
    array = _array(entry)
    if array.dtype.kind not in "fiub" or array.ndim not in (1, 2) or not 2 <= array.shape[-1] <= MAX_WIDTH:
        raise Unreadable(
            f"holds {array.dtype} in the shape {array.shape}. Save numbers, with a row of 2 to {MAX_WIDTH:,} for each "
            "example"
        )
    if array.ndim == 1:
        return vectors([entry.name], array[None])
    check_shape(len(array))
    return vectors((f"{entry.name}{ROW_MARK}{row}" for row in range(1, len(array) + 1)), array)


def _labels(entry: Entry) -> File:
    array = _array(entry).squeeze()
    if array.ndim != 1:
        raise Unreadable(f"has the shape {array.shape}. Save one label for each example")
    check_shape(len(array))
    return File(f"{entry.name}.json", json.dumps([{"label": label} for label in array.astype(str).tolist()]).encode())


def _array(entry: Entry) -> np.ndarray:
    try:
        return np.lib.format.read_array(io.BytesIO(_bytes(entry, MAX_UNPACKED_BYTES)), allow_pickle=False)
    except (ValueError, EOFError, MemoryError):
        raise Unreadable("is damaged, or holds Python objects. Save a plain array with numpy.save") from None


def _bytes(entry: Entry, limit: int) -> bytes:
    if entry.size > limit:
        raise Unreadable(f"is over the limit of {limit >> 20} MB. Save a smaller copy")
    try:
        return entry.read()
    except READ_ERRORS:
        raise Unreadable("could not be read. Copy or pack it again") from None
