"""A dataset from whatever the user named: a built-in concept, a file, a folder or a saved dataset."""

import difflib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from lrh_core.data.answer_previews import unanswered
from lrh_core.data.cells import LABEL_LENGTH, clean_cell, fold, names, quoted
from lrh_core.data.concepts import BUILT_IN, CONCEPTS, SPEAKER_CONCEPTS, load_concept
from lrh_core.data.dataset import Dataset
from lrh_core.data.file_settings import FileSettings
from lrh_core.data.inference.scales import reorder
from lrh_core.data.interpretation import read
from lrh_core.data.local_files import collect, has_media, labels_beside, read_file, with_labels
from lrh_core.data.readers.collection import FileCollection
from lrh_core.data.saved.datasets import DATASETS, from_saved_file, load_saved_dataset
from lrh_core.data.source import File
from lrh_core.data.typed import PREFIX, typed_concept
from lrh_core.errors import LabError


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
    labels: str | Path | Sequence[str | Path] | None = None,
    vector_columns: str | Sequence[str] | None = None,
    ignore_columns: str | Sequence[str] | None = None,
    separator: str | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    zip_encoding: str | None = None,
) -> Dataset:
    """Load labelled examples: a file or a folder, a saved dataset, a built-in concept, or words of your own.

    The keyword arguments apply to files only, and each is taken from the content if it is left out. A column goes by
    its heading, or by its number from 1.

    Args:
        source: A string is tried as a path, a saved dataset's name, a built-in concept, and a typed concept such as
            "word:pirates", in that order. A `Path` is always a file or a folder.
        text_column: The column of texts; or for pictures and sounds, of their files' names.
        label_column: The column of labels.
        group_column: Rows with the same value here are never tested against each other. "" for no groups.
        pair_column: The second column of texts, in a table of contrasting pairs.
        sheet: A workbook's sheet.
        numeric: Whether the labels are amounts and not classes.
        header: Whether a row names the columns.
        encoding: A text file's encoding, such as "cp1252".
        prompt_column: One or more columns to put before each text. "" for none.
        one_vs_rest: The label or code to tell from all the others.
        class_order: Every class, from the low end of the direction to the high end.
        labels: One or more tables of labels for pictures, sounds or vectors. "" for none.
        vector_columns: The columns that make each row's ready vector, such as "dim*". () for all that hold numbers.
        ignore_columns: Columns to leave out of the vectors.
        separator: What stands between several codes in a cell. "" if each cell is one label.
        missing: Labels that stand for no answer, such as -99.
        zip_encoding: The encoding of the names in a ZIP, such as "cp866".

    Returns:
        A `Dataset`, whose `notes` say what was guessed, and whose `dropped` are the rows that were left out. One for
        typed words has no texts, since each analysis has its model write them.

    Raises:
        LabError: If the files cannot be read, or can be read in several ways. The message then asks, and names the
            option for each answer.

    Example:
        >>> print(lab.load_dataset("sentiment").counts)
    """
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    if isinstance(source, str):
        on_disk = os.path.isfile(path) or (source and has_media(path))  # noqa: PTH113 (is_file raises on a long name)
        if not on_disk and (named := _by_name(source)) is not None:
            return named
    given = collect(path)
    if given is None:
        content = read_file(path)
        if saved := from_saved_file(content, path.name):
            return saved
        given = FileCollection(tables=(File(path.name, content),))
    collections, label_tables = with_labels(given, _several(labels) or labels_beside(path))
    settings = FileSettings(
        zip_encoding=zip_encoding,
        labels=label_tables,
        encoding=encoding,
        sheet=sheet,
        header=header,
        text_column=text_column,
        pair_column=pair_column,
        prompt_column=_several(prompt_column),
        vector_columns=_several(vector_columns),
        ignore_columns=_several(ignore_columns) or (),
        label_column=label_column,
        numeric=numeric,
        separator=separator and separator.replace(r"\n", "\n"),
        one_vs_rest=one_vs_rest,
        missing=_several(missing),
        group_column=group_column,
    )
    interpretation = read(collections, settings)
    if interpretation.questions:
        raise unanswered(interpretation)
    dataset = interpretation.build(path.resolve().name if path.is_dir() else path.stem)
    return reorder(dataset, class_order) if class_order else dataset


def _several(given: object) -> tuple[str, ...] | None:
    if given is None:
        return None
    return tuple(map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))


def _by_name(source: str) -> Dataset | None:
    saved = DATASETS.names()
    name = " ".join(clean_cell(source).split())
    similar = [name] if name in saved else [each for each in saved if fold(each) == fold(name)]
    if len(similar) == 1:
        return load_saved_dataset(similar[0])
    if not similar and fold(name) in BUILT_IN:
        return load_concept(fold(name))
    if not similar and source[: len(PREFIX)].lower() == PREFIX:
        return typed_concept(source[len(PREFIX) :])
    if name and (os.path.lexists(source) or Path(source).suffix or len(Path(source).parts) > 1):
        return None
    close = similar or difflib.get_close_matches(name[:LABEL_LENGTH], [*BUILT_IN, *saved])
    hint = (
        f"Did you mean {names(close, 'or')}?"
        if close
        else f"The concepts are {', '.join((*CONCEPTS, *SPEAKER_CONCEPTS))}."
    )
    raise LabError(
        f"There is no file, built-in concept or saved dataset called {quoted(source)}. {hint} "
        f"For a concept of your own, put {PREFIX} before its name."
    )
