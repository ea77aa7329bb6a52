"""A dataset from whatever the user named: a built-in concept, a file, a folder or a saved dataset."""

import difflib
import os
import stat
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lrh_core.data.cells import clean_cell, fold, loose, names, quoted
from lrh_core.data.collecting import collect, has_media
from lrh_core.data.concepts import CONCEPTS, MEDIA_CONCEPTS, RESERVED, load_concept
from lrh_core.data.dataset import Dataset
from lrh_core.data.inference import labelling, whole_table
from lrh_core.data.inference import vector_columns as vectors
from lrh_core.data.inference.layout import guess_layout
from lrh_core.data.inference.scales import reorder
from lrh_core.data.limits import MAX_BYTES
from lrh_core.data.readers.grid import check_size
from lrh_core.data.saved.datasets import DATASETS, OPENING, from_saved_file, load_saved_dataset
from lrh_core.data.source import Changes, File
from lrh_core.data.typed import PREFIX, typed_concept
from lrh_core.errors import LabError

_FLAGS = {"numeric": "--numeric or --no-numeric", "one_vs_rest": "--one-vs-rest"}


def load_dataset(
    source: str | Path,
    *,
    text_column: str | int | None = None,
    label_column: str | int | None = None,
    group_column: str | int | None = None,
    pair_column: str | int | None = None,
    sheet: str | None = None,
    numeric: bool | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    prompt_column: str | int | Sequence[str | int] | None = None,
    one_vs_rest: str | None = None,
    class_order: Sequence[str] | None = None,
    labels: str | Path | None = None,
    vector_columns: str | Sequence[str] | None = None,
) -> Dataset:
    """A string is tried as a file or folder, a saved dataset and a concept, built in or typed; a Path is always a file.

    The options apply to files only. Where the columns or the sheet are ambiguous, the error asks.
    """
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    if isinstance(source, str):
        if source in RESERVED:
            return load_concept(source)
        if not (os.path.isfile(path) or (source and has_media(path))):  # noqa: PTH113 (is_file raises on a long name)
            named = _by_name(source)
            if named is not None:
                return named
    roles: dict[str, Any] = {"label": label_column, "group": group_column}
    options: dict[str, Any] = roles | {"numeric": numeric, "one_vs_rest": one_vs_rest}
    if collection := collect(path, None if labels is None else Path(labels).expanduser()):
        tables = (replace(each, sheet=sheet, header=header, encoding=encoding) for each in collection.tables)
        file = labelling.labelled(replace(collection, tables=tuple(tables)))
    elif labels is not None:
        raise LabError("A separate table of labels goes with pictures, sounds or a .npy file. Leave it out.")
    else:
        content = read_file(path)
        if saved := from_saved_file(content, path.name):
            return saved
        file = _table_file(File(path.name, content, sheet, header, encoding), text_column, label_column, pair_column)
        table = whole_table.read(file)
        if vector_columns is not None or (text_column is None and pair_column is None and vectors.likely(table)):
            wanted = [vector_columns] if isinstance(vector_columns, str) else vector_columns or ()
            file = vectors.as_vectors(table, wanted, **roles)
            options |= {role: table.find(column) for role, column in roles.items() if column}
    table = whole_table.read(file)
    if file.media:
        guess = labelling.guess(file, **options)
    else:
        prompts = [prompt_column] if isinstance(prompt_column, str | int) else prompt_column
        guess = guess_layout(table, text=text_column, pair=pair_column, prompts=prompts, **options)
    if guess.question and len(table.columns) > 1:
        flags = " and ".join(_FLAGS.get(field, f"--{field}-column") for field in guess.about)
        paired = " For two columns of contrasting texts, use --text-column and --pair-column."
        raise LabError(
            f"{guess.question} Choose with {flags}.{'' if file.media or set(guess.about) <= set(_FLAGS) else paired}"
        )
    dataset = whole_table.build(file, guess.layout, path.resolve().name if path.is_dir() else path.stem, Changes())
    return reorder(dataset, class_order) if class_order else dataset


def _table_file(file: File, *named: str | int | None) -> File:
    """With a header, if the user knows its first row as names."""
    table = whole_table.read(file)
    headings = {loose(str(column)) for column in named if column and not str(column).isdigit()}
    if file.header is None and not table.has_header and headings & {loose(cell[:200]) for cell in table.rows[0]}:
        file = replace(file, header=True)
        table = whole_table.read(file)
    if table.rival_sheets:
        sheets = names([str(table.sheet), *table.rival_sheets], "or", 20)
        raise LabError(f"Which sheet holds the examples: {sheets}? Choose with --sheet.")
    return file


def _by_name(source: str) -> Dataset | None:
    saved = DATASETS.names()
    name = " ".join(clean_cell(source).split())
    similar = [name] if name in saved else [each for each in saved if fold(each) == fold(name)]
    if len(similar) == 1:
        return load_saved_dataset(similar[0])
    if not similar and fold(name) in (*CONCEPTS, *MEDIA_CONCEPTS):
        return load_concept(fold(name))
    if not similar and source[: len(PREFIX)].lower() == PREFIX:
        return typed_concept(source[len(PREFIX) :])
    if name and (os.path.lexists(source) or Path(source).suffix or len(Path(source).parts) > 1):
        return None
    close = similar or difflib.get_close_matches(name[:200], [*CONCEPTS, *MEDIA_CONCEPTS, *saved])
    hint = f"Did you mean {names(close, 'or')}?" if close else f"The concepts are {', '.join(CONCEPTS)}."
    raise LabError(
        f"There is no file, built-in concept or saved dataset called {quoted(source)}. {hint} "
        f"For a concept of your own, put {PREFIX} before its name."
    )


def read_file(path: Path) -> bytes:
    shown = quoted(path, 200)
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise LabError(f"{shown} is a folder. Choose one file inside it.")
        if path.suffix != ".json":
            check_size(status.st_size)
        with path.open("rb") as file:
            if not file.peek().startswith(OPENING):  # A saved dataset has its pictures inside, and may be larger.
                check_size(status.st_size)
            return file.read() if stat.S_ISREG(status.st_mode) else file.read(MAX_BYTES + 1)  # A pipe has no size.
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise LabError(f"There is no file {shown}. Check its name and its folder.") from None
    except OSError as error:
        raise LabError(
            f"{shown} could not be read ({error.strerror}). "
            "Close it in other programs, and check that you are allowed to open it."
        ) from error
