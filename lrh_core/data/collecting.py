"""Pictures, sounds and ready vectors from a path on this computer."""

import os
import zipfile
from pathlib import Path

from lrh_core.data.cells import quoted
from lrh_core.data.readers import archives
from lrh_core.data.readers.collection import Collection, read_collection
from lrh_core.errors import LabError

_BESIDE = ("{stem}.csv", "{stem}.tsv", "{stem}.xlsx", "labels.csv", "metadata.csv", "labels.npy", "y.npy")
"""Where a matrix's labels are looked for."""


def has_media(folder: Path) -> bool:
    """Such a folder keeps its name, even if a built-in concept has it too."""
    files = (name for _, _, names in os.walk(folder) for name in names) if os.path.isdir(folder) else ()  # noqa: PTH112
    return any(Path(name).suffix.lower() in archives.MEDIA_SUFFIXES for name in files)


def collect(path: Path, labels: Path | None) -> Collection | None:
    """None if it is some other file. `labels` is a table that takes the place of any inside."""
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        found = read_collection(archives.in_folder(path))
    elif not os.path.isfile(path):  # noqa: PTH113
        return None
    elif archives.holds_media(path):
        with zipfile.ZipFile(path) as archive:
            found = read_collection(archives.in_zip(archive))
    elif path.suffix.lower() == ".npy":
        found = read_collection([_entry(path)])
        labels = labels or next(filter(Path.is_file, (path.with_name(n.format(stem=path.stem)) for n in _BESIDE)), None)
        if labels is None:
            raise LabError(f"The vectors need labels. Put {quoted(path.stem + '.csv')} beside them, or use --labels.")
    elif path.suffix.lower() in archives.MEDIA_SUFFIXES:
        raise LabError("That is a single picture or sound. Give a folder or a ZIP, with a subfolder for each class.")
    else:
        return None
    if labels is None:
        return found
    if not labels.is_file() or not (tables := read_collection([_entry(labels)]).tables):
        raise LabError(f"{quoted(labels, 200)} is not a table. Give a CSV file or a spreadsheet of labels.")
    return Collection(found.files, tables, found.others)


def _entry(path: Path) -> archives.Entry:
    return archives.Entry(archives.tidy_path(path.name), path.stat().st_size, path.read_bytes)
