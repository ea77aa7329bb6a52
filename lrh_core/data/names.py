"""Names that users give to what they save, and the file names that stand for them."""

import hashlib
import json
import re
import time
import unicodedata
from pathlib import Path

from lrh_core.data.cells import clean_cell
from lrh_core.errors import LabError

MAX_NAME_LENGTH = 200
_DAMAGED = " (damaged)"
_NAME = re.compile(rb'"name":\s*("(?:[^"\\]|\\.)*")')


def clean_name(name: str) -> str:
    """The name as it is stored and shown: on one line, without invisible characters."""
    cleaned = " ".join(clean_cell(name).split())
    if not cleaned:
        raise LabError("The name is empty. Type a name to save it under.")
    if len(cleaned) > MAX_NAME_LENGTH:
        raise LabError(f"The name is too long. Keep it to {MAX_NAME_LENGTH} characters.")
    return cleaned


def file_stem(name: str) -> str:
    """A file name that is safe on every system: a readable part, and a hash that keeps names apart."""
    name = clean_name(name)
    letters = unicodedata.normalize("NFKD", name).encode("ascii", errors="ignore").decode().lower()
    readable = "-".join(re.findall(r"[a-z0-9]+", letters))[:40].strip("-") or "saved"
    return f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def stored_names(folder: Path) -> list[str]:
    """In alphabetical order. A file that has lost its name is listed by its own, so that it can be deleted."""
    found = [_stored_name(path) or f"{path.stem}{_DAMAGED}" for path in folder.glob("*.json")]
    return sorted(found, key=lambda name: (name.casefold(), name))


def stored_path(folder: Path, name: str) -> Path:
    if name.endswith(_DAMAGED):
        for path in folder.glob("*.json"):
            if f"{path.stem}{_DAMAGED}" == name and not _stored_name(path):
                return path
    return folder / f"{file_stem(name)}.json"


def is_taken(path: Path) -> bool:
    """Whether something is saved there. A file that has lost its name is moved aside, and stays in the list."""
    if path.exists() and not _stored_name(path):
        path.rename(path.with_stem(f"{path.stem}-{time.time_ns()}"))
    return path.exists()


def _stored_name(path: Path) -> str | None:
    """Only the start of the file is read, so this is quick."""
    try:
        with path.open("rb") as file:
            match = _NAME.search(file.read(4096))
        return name if match and file_stem(name := json.loads(match[1])) == path.stem else None
    except (OSError, ValueError, LabError):
        return None
