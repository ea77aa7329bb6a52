"""Putting a website's files in a folder, or in a ZIP file."""

import io
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lrh_core.errors import LabError
from lrh_core.export.site import contents, pages
from lrh_core.runtime.steps import Steps

_LIST = ".linear-lab-files"
"""What the last build wrote. Nothing else in the folder is ever replaced or removed."""


def into_folder(request: contents.Request, folder: Path) -> Steps[dict[str, bytes]]:
    """An earlier build's pages go, so that a concept that was taken out is no longer published."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _require_ours(folder, {"index.html"})
        (folder / _LIST).touch()
    except OSError as error:
        raise _unwritable(folder, error) from error
    files = yield from pages.build(request)
    try:
        _require_ours(folder, set(files) - {".nojekyll"})
        for name in _ours(folder):
            (folder / name).unlink()
        for name, content in _listed(files).items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise _unwritable(folder, error) from error
    return files


def zipped(request: contents.Request) -> Steps[bytes]:
    files = yield from pages.build(request)
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _listed(files).items():
            archive.writestr(name, content)
    return output.getvalue()


def _listed(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {_LIST: "\n".join(files).encode(), **files}


def _ours(folder: Path) -> set[str]:
    with suppress(FileNotFoundError):
        return set((folder / _LIST).read_text("utf-8", "replace").split()) & {path.name for path in folder.iterdir()}
    return set()


def _require_ours(folder: Path, names: set[str]) -> None:
    if others := sorted(name for name in names - _ours(folder) if (folder / name).exists()):
        raise LabError(
            f"{folder / others[0]} is not from an earlier website, and would be lost. Choose an empty folder."
        )


def _unwritable(folder: Path, error: OSError) -> LabError:
    return LabError(f"The folder {folder} could not be written ({error.strerror}). Choose another.")
