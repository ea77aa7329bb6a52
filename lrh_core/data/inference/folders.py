"""What the paths of files say about their classes."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from lrh_core.data.limits import MAX_CLASSES
from lrh_core.data.readers.collection import ROW_MARK

LABEL = "label"
_SPLITS = {"train", "training", "test", "testing", "dev", "val", "valid", "validation"}
_NAME_PART = re.compile(r"[^\W\d_]+|\d+")
_MOST_PARTS = 4


def by_folder(names: Sequence[str]) -> dict[str, list[str]]:
    """Columns from the folders, if those give two classes. Any that all share, or that name a split, are no class."""
    paths = [list(PurePosixPath(name).parts[:-1]) for name in names]
    splits = [next((part for part in path if part.lower() in _SPLITS), "") for path in paths]
    if all(splits) and any(len(path) > 1 for path in paths):  # Alone, "train" may stand beside "bus".
        for path, split in zip(paths, splits, strict=True):
            path.remove(split)
    else:
        splits = []
    levels = zip(*filter(None, paths), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    paths = [[*path[shared:], "", ""] for path in paths]
    columns = {LABEL: [path[0] for path in paths], "subfolder": [path[1] for path in paths], "split": splits}
    return {name: cells for name, cells in columns.items() if len(set(cells)) > 1} if _tells(columns[LABEL]) else {}


def by_name(names: Sequence[str]) -> dict[str, list[str]]:
    """Columns from names such as cat_01.jpg or 7_anna_2.wav, if their first parts repeat as classes do."""
    stems = [PurePosixPath(name.partition(ROW_MARK)[0]).stem for name in names]
    parts = [[*_NAME_PART.findall(stem), *[""] * _MOST_PARTS] for stem in stems]
    first, *rest = ([each[at] for each in parts] for at in range(_MOST_PARTS))
    if not _tells(first) or len(set(first)) > min(MAX_CLASSES, len(names) / 2):
        return {}
    further = {f"name part {at}": cells for at, cells in enumerate(rest, start=2)}
    return {LABEL: first} | {name: cells for name, cells in further.items() if 1 < len(set(cells)) <= len(names) / 2}


def _tells(labels: Sequence[str]) -> bool:
    return len(set(labels) - {""}) > 1
