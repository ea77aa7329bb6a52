"""Cases laid out in batches: where each one's tokens lie, which are read, and which are edited."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from lrh_core.errors import LabError
from lrh_core.methods.edits import Edit
from lrh_core.models.text.batches import Batch
from lrh_core.models.text.runner import Runner
from lrh_core.models.text.tensor_edits import TensorEdit
from lrh_core.models.values import Case

_HISTORY_STRIDE = 2**24
"""Larger than any vocabulary, so that one integer can hold both a token and the number of its history of edits."""


@dataclass(frozen=True, eq=False)
class CaseBatch:
    """The part of a run that one forward pass takes."""

    batch: Batch
    places: Tensor
    """Where the positions that are read lie in the flattened batch."""
    rows: np.ndarray
    """For each of them, its number among the places of the whole run."""
    edits: "PlacedEdits"

    def head_columns(self) -> tuple[Tensor, Tensor]:
        """The columns that need logits, and each place's row in those logits once they are flattened."""
        length = self.batch.tokens.shape[1]
        columns, column_of_place = (self.places % length).unique(return_inverse=True)
        return columns, self.places // length * len(columns) + column_of_place


def case_batches(
    runner: Runner, cases: Sequence[Case], budget: int, tensors: dict[Edit, TensorEdit] | None = None
) -> Iterator[CaseBatch]:
    """Batches of about `budget` tokens. `tensors` holds the edits whose tensors the caller has made itself."""
    longest = max((len(case.tokens) for case in cases), default=0)
    if longest > runner.info.context:
        raise LabError(f"This text takes {longest:,} tokens, and the model holds {runner.info.context:,}. Shorten it.")
    runner.require_fitting(dict.fromkeys(edit for case in cases for edit in case.edits))
    positions = [case.positions for case in cases]
    first_rows = np.cumsum([0, *map(len, positions)])
    for batch in runner.batches(_with_histories(cases), budget):
        places = [path[positions[text]] for text, path in zip(batch.texts, batch.places, strict=True)]
        rows = [np.arange(first_rows[text], first_rows[text + 1]) for text in batch.texts]
        edits = PlacedEdits([cases[text] for text in batch.texts], batch.places, tensors or {})
        yield CaseBatch(
            batch=replace(batch, tokens=batch.tokens % _HISTORY_STRIDE),
            places=torch.from_numpy(np.concatenate(places)).to(runner.network.device),
            rows=np.concatenate(rows),
            edits=edits,
        )


def targets(cases: Sequence[Case]) -> np.ndarray:
    """The token that follows each place."""
    return np.concatenate([np.asarray(case.tokens, dtype=np.int64)[case.positions + 1] for case in cases])


def _with_histories(cases: Sequence[Case]) -> list[list[int]]:
    """The tokens, each marked with the edits begun so far. Texts then share an opening only while their edits agree."""
    histories: dict[tuple[object, ...], int] = {(): 0}
    texts = []
    for case in cases:
        spans = [(edit, *edit.span(len(case.tokens))) for edit in case.edits]
        marks = np.zeros(len(case.tokens), dtype=np.int64)
        for position in sorted({start for _, start, _ in spans}):
            begun = tuple((edit, start, stop) for edit, start, stop in spans if start <= position)
            marks[position:] = histories.setdefault(begun, len(histories))
        texts.append((marks * _HISTORY_STRIDE + np.asarray(case.tokens)).tolist())
    return texts


class PlacedEdits:
    """The edits of several texts that may lie in one row. A token that they share is edited once.

    At one layer, a case's edits act in the order given.
    """

    def __init__(self, cases: Sequence[Case], paths: Sequence[np.ndarray], tensors: dict[Edit, TensorEdit]) -> None:
        self._tensors = tensors
        self.layers: dict[int, dict[tuple[int, Edit], set[int]]] = defaultdict(lambda: defaultdict(set))
        """By layer: the places of each edit, by how many other edits a place has had before it."""
        for case, path in zip(cases, paths, strict=True):
            earlier: dict[tuple[int, int], int] = defaultdict(int)
            for edit in case.edits:
                for place in path[slice(*edit.span(len(path)))].tolist():
                    self.layers[edit.layer][earlier[edit.layer, place], edit].add(place)
                    earlier[edit.layer, place] += 1

    def apply(self, positions: Tensor, layer: int, state: Tensor) -> Tensor:
        if layer not in self.layers:
            return state
        flat = state.flatten(0, 1)
        for (_, edit), places in sorted(self.layers[layer].items(), key=lambda item: item[0][0]):
            rows = torch.tensor(sorted(places), device=state.device)
            tensors = self._tensors.get(edit) or TensorEdit.of(edit, state.device)
            flat = flat.index_copy(0, rows, tensors.applied(flat.index_select(0, rows)))
        return flat.view_as(state)
