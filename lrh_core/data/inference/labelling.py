"""A collection's table of labels: its own, or one made from its folders or its files' names."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from lrh_core.data.cells import counted, fold, loose, names, quoted
from lrh_core.data.inference import folders, whole_table
from lrh_core.data.inference.columns import profile
from lrh_core.data.inference.layout import Guess, guess_layout
from lrh_core.data.limits import KEPT_SIDE, MAX_SECONDS
from lrh_core.data.media.examples import Media, Medium
from lrh_core.data.media.kinds import PICTURE, SOUND, VECTOR
from lrh_core.data.readers.archives import tidy_path
from lrh_core.data.readers.collection import ROW_MARK, Collection
from lrh_core.data.source import File
from lrh_core.data.vocabulary import QUANTITY
from lrh_core.errors import LabError

NAMES = "file_name"
_OURS = "files.json"
_USUAL_TABLES = ("metadata", "labels")
_MOST_CODES = 20
_HOW = "Put each class in a folder of its own, or add a table called metadata.csv with the columns file_name and label."

Files = Mapping[str, Medium | str]


def labelled(collection: Collection) -> File:
    """The table, with the examples that it names."""
    files, notes = _of_one_kind(collection)
    naming = [(table, column) for table in collection.tables if (column := _column_of_names(table, files))]
    if not naming and collection.tables and any(ROW_MARK in name for name in files):
        return with_table(_row_by_row(collection.tables, files), files, notes)
    if unused := [table.name for table in collection.tables if table not in dict(naming)]:
        notes.append(f"No column of {names(unused)} names these files, so no labels were taken from there.")
    if naming:
        return _by_tables(naming, files, notes)
    if columns := folders.by_folder(list(files)):
        notes.insert(0, "Each folder is a class.")
    elif columns := folders.by_name(list(files)):
        notes.insert(0, "There are no folders to go by, so the first part of each file's name is its class.")
    else:
        raise LabError(" ".join(["Nothing says which class each file belongs to, or there is only one.", _HOW, *notes]))
    return with_table(columns, files, notes)


def guess(file: File, **given: Any) -> Guess:
    """As `guess_layout`, whose options these are. Groups are never guessed from folders."""
    assert file.media
    table = whole_table.read(file)
    chosen = {"group": ""} if file.name == _OURS else {}
    chosen |= {name: value for name, value in given.items() if value is not None}
    found = guess_layout(table, **chosen | {"text": file.media.column, "pair": None, "prompts": ()})  # type: ignore[arg-type]
    if not found.layout.label:
        raise LabError(f"The table has no column of labels. {_HOW}")
    if found.layout.numeric and given.get("numeric") is None:
        column = profile(table, found.layout.target)
        whole = all(cell.isdigit() for cell in table.column(column.name) if cell)
        if whole and column.distinct <= _MOST_CODES and not column.words & QUANTITY:
            return replace(found, layout=replace(found.layout, numeric=False))
    return found


def with_table(columns: Mapping[str, Sequence[str]], files: Files, notes: Sequence[str]) -> File:
    """These columns have a cell for each file."""
    every = {NAMES: list(files), **columns}
    records = [dict(zip(every, row, strict=True)) for row in zip(*every.values(), strict=True)]
    return File(_OURS, json.dumps(records).encode(), media=_media(files, NAMES, notes))


def _media(files: Files, column: str, notes: Sequence[str]) -> Media:
    items = tuple(replace(found, name=name) for name, found in files.items() if isinstance(found, Medium))
    faults = tuple((name, found) for name, found in files.items() if isinstance(found, str))
    if not items:
        raise LabError(f"No example could be read. {quoted(faults[0][0], 100)} {faults[0][1]}.")
    return Media(items, column, faults, tuple(notes))


def _of_one_kind(collection: Collection) -> tuple[Files, list[str]]:
    """A few of another kind, such as an album's cover, are left aside."""
    if not collection.files:
        raise LabError("There are no pictures, sounds or vectors here. If it is a folder of tables, choose one file.")
    items = _media(dict(collection.files), NAMES, ()).items
    kinds = Counter(item.kind for item in items)
    kind, count = kinds.most_common(1)[0]
    if count < 0.8 * len(items):
        mixed = " and ".join(counted(number, each.name) for each, number in kinds.items())
        raise LabError(f"There are {mixed}, and a model reads one kind. Keep them apart.")
    if kind == VECTOR and len(widths := {len(item.raw()) for item in items if item.kind == kind}) > 1:
        raise LabError(f"Some vectors have {min(widths):,} numbers and some {max(widths):,}. Make them all alike.")
    strays = {item.name for item in items if item.kind != kind}
    notes = []
    if aside := [*collection.others, *sorted(strays)]:
        notes.append(f"Skipped, as no {kind.name}: {names(aside, most=5)}.")
    if kind == SOUND and (long := sum(item.size > MAX_SECONDS for item in items if item.kind == kind)):
        notes.append(f"Of {counted(long, 'long sound')}, only the first {MAX_SECONDS} seconds are used.")
    if kind == PICTURE and any(item.size > 2 * KEPT_SIDE**2 for item in items):
        notes.append(f"Large pictures are used at {KEPT_SIDE} pixels across. Your files are not changed.")
    return {name: found for name, found in collection.files if name not in strays}, notes


def _matches(table: File, cells: Sequence[str], files: Files) -> dict[str, str]:
    """The file that each cell names: by its path from the table, or by any ending of it that no other file has."""
    endings = defaultdict(set)
    for name in files:
        parts = fold(name).split("/")
        for ending in ("/".join(parts[at:]) for at in range(len(parts))):
            endings[ending].add(name)
            endings[ending.rpartition(".")[0]].add(name)
    beside = PurePosixPath(table.name).parent
    dropped_loose = not any("/" in name for name in files)
    matched = {}
    for cell in filter(None, cells):
        path = tidy_path(cell[:1000])
        tries = [{str(beside / path)} & files.keys(), endings.get(fold(path), set())]
        if dropped_loose:
            tries.append(endings.get(fold(path.rpartition("/")[2]), set()))
        if found := next((each for each in tries if len(each) == 1), None):
            matched[cell] = next(iter(found))
    return matched


def _column_of_names(file: File, files: Files) -> str | None:
    usual = PurePosixPath(file.name).stem.lower() in _USUAL_TABLES
    try:
        table = whole_table.read(file)
    except LabError as error:
        if usual:
            raise LabError(f"In {quoted(file.name, 100)}: {error}") from None
        return None
    likely = [name for name in table.columns if loose(name) == loose(NAMES)] or table.columns[:20]
    found = {name: len(_matches(file, table.column(name), files)) for name in likely}
    best = max(found, key=found.__getitem__)
    if loose(best) == loose(NAMES) and not found[best] and not any(ROW_MARK in name for name in files):
        raise LabError(
            f"{quoted(file.name, 100)} names files such as {quoted(table.column(best)[0], 100)}, and none is here. "
            "Give each file's path from the table's own folder."
        )
    return best if found[best] >= (1 if loose(best) == loose(NAMES) else len(table.rows) / 2) and found[best] else None


def _by_tables(naming: Sequence[tuple[File, str]], files: Files, notes: list[str]) -> File:
    """One table stays as it is. Several, or one that leaves the labels to the folders, are put together anew."""
    rows: list[tuple[str, dict[str, str]]] = []
    for file, column in naming:
        table = whole_table.read(file)
        matched = _matches(file, table.column(column), files)
        for row in table.rows:
            cells = dict(zip(table.columns, row, strict=True))
            rows.append((matched.get(cells[column], cells[column]), cells))
    if unlisted := sorted(files.keys() - {name for name, _ in rows}):
        notes.append(
            f"The table does not list {counted(len(unlisted), 'file')}, so not used: {names(unlisted, most=3)}."
        )
    absent = "is not among the files, or several have that name"
    by_folder = folders.by_folder([name for name, _ in rows]).get(folders.LABEL)
    if any(profile(table, name).label_rank > 1 for name in table.columns):
        by_folder = None
    if len(naming) == 1 and not by_folder:
        named = {cells[column]: files.get(name, absent) for name, cells in rows}
        return replace(file, media=_media(named, column, notes))
    if len(by_name := dict(rows)) < len(rows):
        raise LabError(f"Some files are listed twice in {names([file.name for file, _ in naming])}. List each once.")
    headings = {heading: None for _, cells in rows for heading in cells if heading not in dict(naming).values()}
    columns = {heading: [cells.get(heading, "") for cells in by_name.values()] for heading in headings}
    if by_folder:
        columns[folders.LABEL] = by_folder
        notes.insert(0, "Each folder is a class.")
    return with_table(columns, {name: files.get(name, absent) for name in by_name}, notes)


def _row_by_row(tables: Sequence[File], files: Files) -> dict[str, Sequence[str]]:
    """For a matrix of vectors, whose table has a row for each of its rows."""
    if len(tables) > 1:
        raise LabError(f"Which table holds the labels: {names([each.name for each in tables], 'or')}? Keep only that.")
    table = whole_table.read(tables[0])
    for header in (not table.has_header,) if abs(len(table.rows) - len(files)) == 1 else ():
        table = whole_table.read(replace(tables[0], header=header))
    if len(table.rows) != len(files):
        raise LabError(
            f"There are {len(files):,} vectors, and {quoted(tables[0].name)} has "
            f"{counted(len(whole_table.read(tables[0]).rows), 'row')}. Give it one row for each, in the same order."
        )
    return {f"{name}'" if name == NAMES else name: table.column(name) for name in table.columns}
