"""A table whose columns of numbers are ready vectors."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np

from lrh_core.data.cells import counted, fold, names
from lrh_core.data.inference import labelling
from lrh_core.data.inference.columns import Profile, profile
from lrh_core.data.inference.layout import Column, could_be_label
from lrh_core.data.numbers import is_number, read_numbers
from lrh_core.data.readers.collection import vectors
from lrh_core.data.readers.table import Table
from lrh_core.data.source import File
from lrh_core.errors import LabError

_FEWEST_UNASKED = 4
_LONGEST_TAG = 20


def likely(table: Table) -> bool:
    """Whether it is mostly measurements, and has nothing to read."""
    if not possible(table) or table.survey:
        return False
    columns = [profile(table, name) for name in table.columns]
    measured = sum(column.numeric and not column.bookkeeping and column.distinct > 10 for column in columns)
    wordy = any(each.substance and (each.variety > 0.5 or each.length > _LONGEST_TAG) for each in columns)
    return measured >= _FEWEST_UNASKED and not wordy


def possible(table: Table) -> bool:
    return any(sum(map(is_number, row[:50])) >= _FEWEST_UNASKED for row in table.rows[:5])


def as_vectors(table: Table, wanted: Sequence[str] = (), label: Column = None, group: Column = None) -> File:
    """`wanted` are names, in which * stands for anything. By default, every column of numbers but the label's."""
    roles = {table.find(column) for column in (label, group) if column}
    if wanted:
        chosen = [name for pattern in wanted for name in _named(table, pattern) if name not in roles]
    else:
        columns = [profile(table, name) for name in table.columns if name not in roles]
        roles |= set() if label else _label(columns)
        chosen = [each.name for each in columns if each.numeric and not each.bookkeeping and each.name not in roles]
    chosen = list(dict.fromkeys(chosen))
    if len(chosen) < 2:
        raise LabError("A vector needs at least two columns of numbers, besides the label. Choose more.")
    if len(chosen) == len(table.columns):
        raise LabError("Every column is part of the vectors, so none is left for the labels. Choose one as the label.")
    matrix = np.empty((len(table.rows), len(chosen)))
    for at, name in enumerate(chosen):
        values = read_numbers(table.column(name), table.decimal).values
        matrix[:, at] = [values.get(cell, np.nan) for cell in table.column(name)]
    rest = {name: table.column(name) for name in table.columns if name not in (*chosen, labelling.NAMES)}
    notes = [*table.notes, f"Each row's vector is its {counted(len(chosen), 'number')} in {names(chosen, most=4)}."]
    notes += [f"Row {each.row} was left out. {each.reason}" for each in table.dropped[:20]]
    return labelling.with_table(rest, dict(vectors((f"row {row}" for row in table.row_numbers), matrix)), notes)


def _named(table: Table, pattern: str) -> list[str]:
    return [name for name in table.columns if fnmatchcase(fold(name), fold(pattern))] or [table.find(pattern)]


def _label(columns: Sequence[Profile]) -> set[str]:
    """It must not be among the numbers, where it would give itself away."""
    if named := {column.name for column in columns if column.label_rank > 1}:
        return named
    if any(could_be_label(column) and not column.numeric for column in columns):
        return set()
    return {min(reversed(columns), key=lambda column: (not column.label_rank, column.distinct > 20)).name}
