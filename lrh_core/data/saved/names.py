"""Names that users give to what they save, and the file names that stand for them."""

import hashlib
import re
import unicodedata

from lrh_core.data.cells import clean_cell
from lrh_core.errors import LabError

MAX_NAME_LENGTH = 200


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
