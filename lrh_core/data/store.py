"""Datasets saved under a name, one versioned JSON file each."""

import json
import math
import threading
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from lrh_core import paths
from lrh_core.data.cells import fold, quoted
from lrh_core.data.concepts import CONCEPTS
from lrh_core.data.dataset import Card, Dataset, Dropped
from lrh_core.data.names import clean_name, is_taken, stored_names, stored_path
from lrh_core.errors import LabError

FORMAT = "linear-lab-dataset"
VERSION = 1
_SAVING = threading.Lock()


def save_dataset(dataset: Dataset, name: str, *, overwrite: bool = False) -> Dataset:
    """Store `dataset` under `name`, and return it as it will load."""
    name = clean_name(name)
    if fold(name) in map(fold, CONCEPTS):
        raise LabError(f"{quoted(name)} is the name of a built-in concept. Choose another name.")
    title = name if dataset.card.title in ("", dataset.name) else dataset.card.title
    saved = replace(dataset, name=name, card=replace(dataset.card, title=title))
    content = json.dumps({"format": FORMAT, "version": VERSION, **asdict(saved)})
    try:
        with _SAVING:
            if is_taken(_path(name)) and not overwrite:
                raise LabError(f"A dataset called {quoted(name)} exists. Choose another name, or replace it.")
            with paths.atomic_path(_path(name)) as partial:
                partial.write_text(content, encoding="utf-8")
    except OSError as error:
        raise LabError(
            f"{quoted(name)} could not be saved ({error.strerror}). "
            "Check that the disk has free space and that Linear Lab's folder can be written to."
        ) from error
    return saved


def saved_datasets() -> list[str]:
    return stored_names(_folder())


def saved_at(name: str) -> int:
    """A number that changes whenever the dataset is saved again."""
    return _path(name).stat().st_mtime_ns


def load_saved_dataset(name: str) -> Dataset:
    try:
        stored = json.loads(_path(name).read_bytes())
        if stored["format"] == FORMAT and stored["version"] > VERSION:
            raise LabError(f"{quoted(name)} was saved by a newer Linear Lab. Update to open it.")
        return _dataset(stored)
    except FileNotFoundError:
        raise LabError(f"There is no saved dataset called {quoted(name)}. Check the name.") from None
    except OSError as error:
        raise LabError(f"{quoted(name)} could not be read ({error.strerror}). Check its file.") from error
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        raise LabError(
            f"The saved dataset {quoted(name)} is damaged. Delete it, and save it again from your own file."
        ) from error


def delete_dataset(name: str) -> None:
    try:
        _path(name).unlink()
    except FileNotFoundError:
        raise LabError(f"There is no saved dataset called {quoted(name)}. Check the name.") from None
    except OSError as error:
        raise LabError(f"{quoted(name)} could not be deleted ({error.strerror}). Check its file.") from error


def _folder() -> Path:
    return paths.home() / "datasets"


def _path(name: str) -> Path:
    return stored_path(_folder(), name)


def _items(values: Any, kind: Any) -> tuple[Any, ...]:
    if not isinstance(values, list) or not all(isinstance(value, kind) for value in values):
        raise TypeError(f"not a list of {kind}")
    return tuple(values)


def _dataset(stored: dict[str, Any]) -> Dataset:
    classes = _items(stored["classes"], str)
    card = {key: value if isinstance(value, str) else _items(value, str) for key, value in stored["card"].items()}
    labels = _items(stored["labels"], str if classes else int | float)
    if (stored["format"], stored["version"]) != (FORMAT, VERSION) or not (classes or all(map(math.isfinite, labels))):
        raise ValueError("not a dataset")
    try:
        return Dataset(
            name=clean_name(stored["name"]),
            texts=_items(stored["texts"], str),
            labels=labels,
            classes=classes,
            groups=_items(stored["groups"], int),
            card=Card(**card),  # type: ignore[arg-type]
            dropped=tuple(Dropped(**row) for row in stored["dropped"]),
            notes=_items(stored["notes"], str),
        )
    except LabError as error:
        raise ValueError("inconsistent dataset") from error
