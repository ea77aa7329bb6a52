"""Datasets saved under a name."""

import base64
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from pydantic import BaseModel, Field, FiniteFloat

from lrh_core.data.cells import fold, quoted
from lrh_core.data.concepts import BUILT_IN
from lrh_core.data.dataset import Card, Dataset, Dropped
from lrh_core.data.kinds import PICTURE, SOUND, VECTOR
from lrh_core.data.media import pictures, sounds
from lrh_core.data.media.examples import Media, Medium, ReadyVector, Unreadable
from lrh_core.data.saved.files import SavedFiles
from lrh_core.data.saved.names import clean_name
from lrh_core.data.source import SourceTable
from lrh_core.errors import LabError

DATASETS = SavedFiles("dataset", version=4)
OPENING = b'{"format": "linear-lab-dataset"'
"""How every saved dataset's file begins."""
_RESTORERS: dict[str, Callable[[str, bytes, float], Medium]] = {
    PICTURE.name: pictures.restored,
    SOUND.name: sounds.restored,
    VECTOR.name: ReadyVector.restored,
}


class _StoredMedia(BaseModel):
    kind: str
    items: tuple[tuple[str, str, FiniteFloat], ...] = Field(min_length=1)
    """Each one's name, its content in Base64, and its size."""
    column: str
    faults: tuple[tuple[str, str], ...]
    notes: tuple[str, ...]

    def restored(self) -> Media:
        items = tuple(self._item(*stored) for stored in self.items)
        if self.kind == VECTOR.name and len({len(item.content) for item in items}) > 1:
            raise ValueError("vectors of several widths")
        return Media(items, column=self.column, faults=self.faults, notes=self.notes)

    def _item(self, name: str, content: str, size: float) -> Medium:
        try:
            return _RESTORERS[self.kind](name, base64.b64decode(content, validate=True), size)
        except Unreadable as error:
            raise LabError(
                f"The {self.kind} {quoted(name)} in this saved dataset is damaged. "
                "Add your own files again and save them anew, or ask for another copy."
            ) from error


class _StoredDataset(BaseModel):
    name: str
    texts: tuple[str, ...]
    """For pictures, sounds and vectors, their names in `media`."""
    labels: tuple[str, ...] | tuple[FiniteFloat, ...]
    classes: tuple[str, ...]
    groups: tuple[int, ...]
    card: Card
    dropped: tuple[Dropped, ...]
    notes: tuple[str, ...]
    source: SourceTable | None = None
    """Files of version 1 have no source. The table's content is stored in Base64."""
    media: _StoredMedia | None = None
    """Files have had media since version 3."""


def save_dataset(dataset: Dataset, name: str, *, overwrite: bool = False) -> Dataset:
    """Store `dataset` under `name`, and return it as it will load."""
    name = clean_name(name)
    # One that was saved before a built-in concept took its name keeps the name, and can be saved again.
    if fold(name) in BUILT_IN and name not in DATASETS.names():
        raise LabError(f"{quoted(name)} is the name of a built-in concept. Choose another name.")
    title = name if dataset.card.title in ("", dataset.name) else dataset.card.title
    saved = replace(dataset, name=name, card=replace(dataset.card, title=title), words=())
    DATASETS.save(_stored(saved), overwrite)
    return saved


def load_saved_dataset(name: str) -> Dataset:
    return DATASETS.load(name, _restore)


def to_saved_file(dataset: Dataset) -> bytes:
    return DATASETS.encode(_stored(dataset))


def from_saved_file(content: bytes, name: str) -> Dataset | None:
    """The dataset that these bytes hold. None if they are no saved dataset."""
    return DATASETS.decode(content, name, _restore) if content.startswith(OPENING) else None


def _stored(dataset: Dataset) -> dict[str, Any]:
    """The fields of `_StoredDataset`. The name comes first, since the list of saved datasets reads no further."""
    return {
        "name": dataset.name,
        "texts": dataset.names,
        "labels": dataset.labels,
        "classes": dataset.classes,
        "groups": dataset.groups,
        "card": asdict(dataset.card),
        "dropped": list(map(asdict, dataset.dropped)),
        "notes": dataset.notes,
        "source": _stored_source(dataset.source) if dataset.source else None,
        "media": _stored_media(dataset.media) if dataset.media else None,
    }


def _stored_source(source: SourceTable) -> dict[str, Any]:
    """The file's media are the dataset's too, and are stored once."""
    stored = asdict(replace(source, file=replace(source.file, media=None)))
    del stored["file"]["media"]
    stored["file"]["content"] = base64.b64encode(source.file.content).decode()
    return stored


def _stored_media(media: Media) -> dict[str, Any]:
    return {
        "items": [(item.name, base64.b64encode(item.content).decode(), item.size) for item in media.items],
        "column": media.column,
        "faults": media.faults,
        "notes": media.notes,
        "kind": media.kind.name,
    }


def _restore(stored: Any) -> Dataset:
    if source := stored.get("source"):
        source["file"]["content"] = base64.b64decode(source["file"]["content"], validate=True)
        if len(source["rows"]) != len(stored["texts"]):
            raise ValueError("inconsistent table")
    checked = _StoredDataset.model_validate(stored)
    media = checked.media.restored() if checked.media else None
    table = checked.source and replace(checked.source, file=replace(checked.source.file, media=media))
    fields: dict[str, Any] = dict(checked, media=media, source=table)
    try:
        return Dataset(**fields)
    except LabError as error:
        raise ValueError("inconsistent dataset") from error
