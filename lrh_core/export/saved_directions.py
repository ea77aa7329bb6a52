"""Steering directions saved under a name, one versioned JSON file each."""

import contextlib
import json
import threading
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lrh_core import paths
from lrh_core.data.cells import quoted
from lrh_core.data.names import clean_name, is_taken, stored_names, stored_path
from lrh_core.errors import LabError
from lrh_core.methods.directions import Direction
from lrh_core.models.hub.catalog import title
from lrh_core.models.hub.files import ModelFiles
from lrh_core.tools.steer.steering import Steering

FORMAT = "linear-lab-direction"
VERSION = 1
_SAVING = threading.Lock()


@dataclass(frozen=True, eq=False)
class SavedDirection:
    name: str
    concept: str
    revision: str
    steering: Steering
    safe_range: tuple[float, float] | None
    """Another program's direction has none, and no concept or revision."""

    @property
    def model(self) -> str:
        return self.steering.directions[0].model

    def require_model(self, files: ModelFiles) -> None:
        if files.name != self.model and files.revision != self.revision:
            raise LabError(
                f"{quoted(self.name)} was made in {title(self.model)}, and means nothing in {title(files.name)}. "
                f"Choose the model {title(self.model)}."
            )
        width = files.shape[1]
        blocks = files.blocks
        for one in self.steering.directions:
            if len(one.vector) != (width or len(one.vector)) or not 0 <= one.layer <= (blocks or one.layer):
                raise LabError(
                    f"{quoted(self.name)} has {len(one.vector)} numbers at layer {one.layer}, which does not fit "
                    f"{title(files.name)}. Choose the model that it was made in."
                )


def describe(saved: SavedDirection) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "name": saved.name,
        "concept": saved.concept,
        "revision": saved.revision,
        "limit": saved.steering.limit,
        "safe_range": saved.safe_range,
        "directions": [asdict(one) | {"vector": one.vector.tolist()} for one in saved.steering.directions],
    }


def restore(stored: dict[str, Any], name: str) -> SavedDirection:
    """The opposite of `describe`. Damage raises ValueError, TypeError or KeyError."""
    if stored["version"] > VERSION:
        raise LabError(f"{quoted(name)} was saved by a newer Linear Lab. Update to open it.")
    steering = Steering(tuple(map(_direction, stored["directions"])), float(stored["limit"]))
    low, high = map(float, (0, 0) if stored["safe_range"] is None else stored["safe_range"])
    if stored["format"] != FORMAT or not steering.directions or not -100 <= low <= high <= steering.limit <= 100:
        raise ValueError("not a direction")
    if steering.limit <= 0:
        raise ValueError("no room to steer")
    safe_range = None if stored["safe_range"] is None else (low, high)
    return SavedDirection(str(stored["name"]), str(stored["concept"]), str(stored["revision"]), steering, safe_range)


def save_direction(saved: SavedDirection, *, overwrite: bool = False) -> None:
    name = clean_name(saved.name)
    content = describe(saved) | {"name": name}
    try:
        with _SAVING:
            if is_taken(_path(name)) and not overwrite:
                raise LabError(f"A direction called {quoted(name)} exists. Choose another name, or replace it.")
            with paths.atomic_path(_path(name)) as partial:
                partial.write_text(json.dumps(content), encoding="utf-8")
    except OSError as error:
        raise LabError(f"{quoted(name)} could not be saved ({error.strerror}). Check the free disk space.") from error


def saved_directions() -> list[str]:
    return stored_names(paths.home() / "directions")


def load_direction(name: str) -> SavedDirection:
    try:
        return restore(json.loads(_path(name).read_bytes()), name)
    except FileNotFoundError:
        raise LabError(f"There is no saved direction called {quoted(name)}. Choose another.") from None
    except (OSError, ValueError, TypeError, KeyError, RecursionError) as error:
        raise LabError(f"The saved direction {quoted(name)} is damaged. Delete it, and save it again.") from error


def delete_direction(name: str) -> None:
    try:
        with contextlib.suppress(FileNotFoundError):
            _path(name).unlink()
    except OSError as error:
        raise LabError(f"{quoted(name)} could not be deleted ({error.strerror}). Check its file.") from error


def _direction(stored: dict[str, Any]) -> Direction:
    vector = np.array(stored["vector"], dtype=np.float32)
    low, high = map(str, stored["ends"])
    numbers = float(stored["offset"]), float(stored["scale"]), int(stored["layer"])
    if vector.ndim != 1 or not np.isfinite([*vector, *numbers]).all():
        raise ValueError("not a vector")
    return Direction(vector, *numbers, str(stored["model"]), str(stored["method"]), (low, high))


def _path(name: str) -> Path:
    return stored_path(paths.home() / "directions", name)
