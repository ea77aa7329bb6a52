"""A few lines of Python that give a request's result through the public functions."""

import json
from collections.abc import Sequence
from typing import Any

from lrh_core.data import library
from lrh_core.data.cells import fold
from lrh_core.data.dataset import Dataset
from lrh_core.data.media.examples import Medium
from lrh_core.data.saved.datasets import DATASETS, to_saved_file
from lrh_core.data.saved.to_send import copy_to_send
from lrh_core.data.typed import PREFIX
from lrh_core.export.direction_files import to_safetensors
from lrh_core.models.hub import precision
from lrh_core.models.hub.catalog import title
from lrh_core.models.hub.files import is_folder
from lrh_core.tools import catalog, cues
from lrh_core.tools.options import Loaded, Option, OwnTexts
from lrh_core.tools.steer import feature
from lrh_core.tools.steer import run as steer
from lrh_core.tools.steer.named_direction import NamedDirection

_LONGEST_CALL = 72
"""Longer arguments get a line each, so that the code fits its panel."""


class _Name(str):
    """Stands in the code without quotation marks."""

    __repr__ = str.__str__


class Snippet:
    """The `code`, and the `files` that it reads: whatever examples are not built in.

    Neither holds a path of this computer. Of a user's table they hold only the columns in use, unless it is asked for
    `whole`.
    """

    def __init__(self, request: catalog.Request, whole: bool = False) -> None:
        self.files: dict[str, bytes] = {}
        self._whole = whole
        self._folders: dict[str, str] = {}
        self._lines: list[str] = []
        self._reads_json = False
        self._examples = request.dataset.examples
        self._write(request)
        self.code = "\n".join([*self._opening(request.model.precision), *self._lines])

    def _opening(self, held_as: str) -> list[str]:
        """The imports, and what must be set or filled in before the call."""
        lines = []
        if held_as != "float32":
            lines += ["import os", "", f'os.environ["{precision.VARIABLE}"] = "{held_as}"', ""]
        if self._reads_json:
            lines += ["import json", "from pathlib import Path", ""]
        lines += ["import lrh_core as lab", ""]
        return lines + [f"# In place of {name!r}, give the path of that folder." for name in self._folders.values()]

    def _write(self, request: catalog.Request) -> None:
        """The call names the data, the model, and each option that differs from its default."""
        stands_alone = isinstance(request, steer.Request) and not request.can_be_judged
        data = [] if stands_alone else [repr(self._dataset(request.dataset, request.further_columns))]
        named = {"model": self._pathless(request.model.name)}
        for option in request.options.arguments():
            value = self._argument(option, request.value(option))
            if value != option.default and (value or not option.loaded_field):
                named[option.name] = value
        parts = [*data, *(f"{name}={value!r}" for name, value in named.items())]
        inside = ", ".join(parts)
        if len(inside) >= _LONGEST_CALL:
            inside = "".join(f"\n    {part}," for part in parts) + "\n"
        self._lines.append(f"result = lab.{request.options.function}({inside})")
        self._lines += catalog.tool_of(request).printing(request.options)

    def _argument(self, option: Option, value: Any) -> Any:
        """What stands in the code for an option's value, or for the thing that it names."""
        if option.marker(OwnTexts) and isinstance(value, tuple) and len(value) > 1:
            return self._file(option.name, value, "{}")
        if isinstance(value, tuple):
            return tuple(self._argument(option, item) for item in value)
        if isinstance(value, Dataset):
            return self._dataset(value)
        if isinstance(value, Medium):
            return self._medium(value)
        if isinstance(value, NamedDirection):
            return self._direction(value)
        if option.marker(Loaded) and hasattr(value, "name"):
            return self._pathless(value.name)
        return value

    def _direction(self, direction: NamedDirection) -> str:
        """A feature goes by its number, and any other as a file, since a saved one is only on this computer."""
        if direction.feature:
            number, autoencoder = direction.feature
            return feature.name_of(number, self._pathless(autoencoder))
        self.files["direction.safetensors"] = to_safetensors(direction)
        return "direction.safetensors"

    def _pathless(self, name: str) -> str:
        """A folder goes by its last part. Without the dot in front, that would be looked for on the Hub."""
        if not (name and is_folder(name)):
            return name
        short = f"./{title(name)}"
        if name not in self._folders:  # Checkpoints of different runs often share a last part.
            taken = short in self._folders.values()
            self._folders[name] = f"{short}-{len(self._folders) + 1}" if taken else short
        return self._folders[name]

    def _dataset(self, data: Dataset, further_columns: Sequence[str] = ()) -> str:
        """A typed or built-in concept goes by its name, unless a saved dataset has taken that. Others go as files."""
        typed = data.unwritten or (data.name.startswith(PREFIX) and library.entry_of(data))
        if typed or (cues.built_in(data) and fold(data.name) not in map(fold, DATASETS.names())):
            return data.name
        if data.source or data.media:
            name = f"examples{len(self.files) + 1}"
            self.files[f"{name}.json"] = to_saved_file(data if self._whole else copy_to_send(data, further_columns))
            held = "your whole table" if self._whole else "only the columns in use"
            self._lines.append(f"{name} = lab.load_dataset('{name}.json')  # It holds {held}.")
            return _Name(name)
        fields = {name: getattr(data, name) for name in ("name", "texts", "labels", "classes", "groups")}
        return self._file(f"examples{len(self.files) + 1}", fields, "lab.Dataset(**{})")

    def _medium(self, example: Medium) -> str:
        """One of the dataset's own goes by its name, and any other as a file."""
        if example in self._examples:
            return example.name
        name = f"new-{example.kind.name}"
        self.files[name] = example.content
        return name

    def _file(self, name: str, content: object, form: str) -> _Name:
        """Put the content into a file, and read it into a variable. `form` is the expression around the reading."""
        self._reads_json = True
        self.files[f"{name}.json"] = json.dumps(content).encode()
        self._lines.append(f"{name} = " + form.format(f"json.loads(Path('{name}.json').read_text())"))
        return _Name(name)
