"""The library: styles and subjects that come with examples, and with a direction for the default model.

`assets/library/styles.toml` and `subjects.toml` have a table for each, headed by its title:

- `synonyms`: other names that a user may type for it.
- `examples`: one on each line. A style's say the same things as the plain ones in `everyday.toml`, line by line.
- `confused_with`: for a style, a subject that a judge might take for it.

`benchmarks/library.py` trains and tests them all, and lists those that do not steer in `left_out.txt`.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from lrh_core.data.cells import fold
from lrh_core.data.dataset import OTHERS, Card, Dataset
from lrh_core.paths import ASSETS

FOLDER = ASSETS / "library"
LEFT_OUT = FOLDER / "left_out.txt"
_ARTICLE = re.compile(r"^(?:an?|the) ")


@dataclass(frozen=True)
class Entry:
    title: str
    is_style: bool
    synonyms: tuple[str, ...]
    examples: tuple[str, ...]
    confused_with: str

    @property
    def kind(self) -> str:
        return "style" if self.is_style else "subject"

    @property
    def heading(self) -> str:
        return self.title[0].upper() + self.title[1:]

    @property
    def slug(self) -> str:
        """For file names."""
        return re.sub(r"\W+", "-", fold(self.title).replace("'", ""))

    @property
    def works(self) -> bool:
        return self.title not in _left_out()

    def dataset(self, name: str, notes: tuple[str, ...] = ()) -> Dataset:
        """A subject also has its title as its `words`, by which it is taught and judged, like any typed word."""
        everyday = tuple(_read("everyday")[f"{self.kind}s"].splitlines())
        description = (
            "The same everyday events, told plainly and in this style."
            if self.is_style
            else "Stories and facts about this subject, and about other things."
        )
        return Dataset(
            name,
            texts=(*everyday, *self.examples),
            labels=(OTHERS,) * len(everyday) + (self.title,) * len(self.examples),
            classes=(OTHERS, self.title),
            groups=(*range(len(everyday)), *range(len(self.examples))) if self.is_style else (),
            card=Card(self.heading, description, source="Written by a language model", labelling="model-labelled"),
            notes=notes,
            words=() if self.is_style else (self.title,),
        )


@cache
def candidates() -> tuple[Entry, ...]:
    """Those that work, and those that were left out."""
    return tuple(
        Entry(
            title=title,
            is_style=file == "styles",
            synonyms=tuple(fields["synonyms"]),
            examples=tuple(fields["examples"].splitlines()),
            confused_with=fields.get("confused_with", ""),
        )
        for file in ("styles", "subjects")
        for title, fields in _read(file).items()
    )


def entries() -> list[Entry]:
    return [entry for entry in candidates() if entry.works]


def find(phrase: str) -> Entry | None:
    """The candidate of this title or synonym."""
    return _by_name().get(plain_name(phrase))


def entry_of(dataset: Dataset) -> Entry | None:
    """None if it is not from the library, or has been changed since."""
    if not (dataset.size and dataset.classes[:1] == (OTHERS,)):
        return None
    entry = find(dataset.classes[-1])
    return entry if entry and entry.dataset(dataset.name).fingerprint == dataset.fingerprint else None


def plain_name(phrase: str) -> str:
    """Equal for names that differ only in case, hyphens or an article."""
    return _ARTICLE.sub("", fold(phrase.replace("-", " ")))


@cache
def _by_name() -> dict[str, Entry]:
    return {plain_name(name): entry for entry in candidates() for name in (entry.title, *entry.synonyms)}


@cache
def _left_out() -> list[str]:
    return LEFT_OUT.read_text(encoding="utf-8").splitlines()


@cache
def _read(file: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{file}.toml").read_text(encoding="utf-8"))
