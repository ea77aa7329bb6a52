"""Datasets saved under a name."""

from dataclasses import asdict, replace
from typing import Any

from pydantic import BaseModel, FiniteFloat

from lrh_core.data.cells import fold, quoted
from lrh_core.data.concepts import RESERVED
from lrh_core.data.dataset import Card, Dataset, Dropped
from lrh_core.data.names import clean_name
from lrh_core.data.saved_files import SavedFiles
from lrh_core.errors import LabError

DATASETS = SavedFiles("dataset", version=1)


class _StoredDataset(BaseModel):
    name: str
    texts: tuple[str, ...]
    labels: tuple[str, ...] | tuple[FiniteFloat, ...]
    classes: tuple[str, ...]
    groups: tuple[int, ...]
    card: Card
    dropped: tuple[Dropped, ...]
    notes: tuple[str, ...]


def save_dataset(dataset: Dataset, name: str, *, overwrite: bool = False) -> Dataset:
    """Store `dataset` under `name`, and return it as it will load."""
    name = clean_name(name)
    if fold(name) in map(fold, RESERVED):
        raise LabError(f"{quoted(name)} is the name of a built-in concept. Choose another name.")
    title = name if dataset.card.title in ("", dataset.name) else dataset.card.title
    saved = replace(dataset, name=name, card=replace(dataset.card, title=title), words=())
    DATASETS.save({field: value for field, value in asdict(saved).items() if field != "words"}, overwrite)
    return saved


def load_saved_dataset(name: str) -> Dataset:
    return DATASETS.load(name, _restore)


def _restore(stored: Any) -> Dataset:
    try:
        return Dataset(**dict(_StoredDataset.model_validate(stored)))
    except LabError as error:
        raise ValueError("inconsistent dataset") from error
