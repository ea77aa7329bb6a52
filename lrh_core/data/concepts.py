"""The built-in concepts: a table `NAME.tsv` and a card `NAME.toml` each, in `assets/concepts`.

A table has one of two forms:

- Two columns headed by the class names, low end first, with one matched pair a row. A third column,
  `group`, may tie pairs together. Truth needs it: its pairs trade words two by two, and with those in
  different folds a classifier learns each word the wrong way round and scores far below chance.
- The columns `text` and `label`. Labels are numbers when the card names the two `ends` of a scale.

Each has a short table of the same form in `assets/second_sets`. A language model wrote and labelled those too.

The concepts about who is asking are in `assets/speakers`. Their third column, `way`, names a pair's way of speaking,
and a fold holds whole ways. Each has a table of decoys, in which someone at one end speaks about the other.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from lrh_core.data.dataset import Card, Dataset
from lrh_core.data.kinds import PICTURE, SOUND
from lrh_core.data.synthetic import concepts as made
from lrh_core.errors import LabError
from lrh_core.paths import ASSETS

CONCEPTS: tuple[str, ...] = (
    "sentiment",
    "truth",
    "formality",
    "tense",
    "language",
    "gender",
    "topic",
    "size",
    "pirate",
    "spooky",
    "era",
    "weather",
    "pets",
    "sense",
)

SPEAKER_CONCEPTS = ("asker-mood", "asker-expertise", "asker-age")
"""Their examples are messages to a chatbot, and are read as such."""

MEDIA_CONCEPTS = {"vehicles": PICTURE, "shapes": PICTURE, "vowels": SOUND, "glide": SOUND}
"""The built-in concepts that are no texts. They have a card but no table: `synthetic/` makes their examples."""

BUILT_IN = (*CONCEPTS, *SPEAKER_CONCEPTS, *MEDIA_CONCEPTS)

_FOLDER = ASSETS / "concepts"
_SPEAKERS = ASSETS / "speakers"


@cache
def load_concept(name: str) -> Dataset:
    """The built-in concept called `name`. The two texts of a pair are adjacent and share a group."""
    if name in MEDIA_CONCEPTS:
        items = tuple(made.examples(name))
        folders = tuple(item.name.partition("/")[0] for item in items)
        classes = tuple(dict.fromkeys(folders))
        return Dataset(name, examples=items, labels=folders, classes=classes, card=card_of(name))
    if name in SPEAKER_CONCEPTS:
        return _from_table(name, _SPEAKERS / f"{name}.tsv", card_of(name))
    if name not in CONCEPTS:
        raise LabError(f"There is no built-in concept called {name!r}. Choose one of: {', '.join(CONCEPTS)}.")
    return _from_table(name, _FOLDER / f"{name}.tsv", card_of(name))


@cache
def second_set(name: str) -> Dataset:
    """Further examples of one of `CONCEPTS`, in another kind of writing, to test its probe on."""
    return _from_table("a second set", ASSETS / "second_sets" / f"{name}.tsv", card_of(name))


def is_about_the_speaker(dataset: Dataset) -> bool:
    return dataset.name in SPEAKER_CONCEPTS and dataset.fingerprint == load_concept(dataset.name).fingerprint


@cache
def decoys(name: str) -> Dataset:
    """For one of `SPEAKER_CONCEPTS`. Each is labelled by who speaks, and is about someone at the other end."""
    return _from_table("decoys", _SPEAKERS / f"{name}-decoys.tsv", card_of(name))


def _from_table(name: str, table: Path, card: Card) -> Dataset:
    header, *rows = (line.split("\t") for line in table.read_text(encoding="utf-8").splitlines())

    if header != ["text", "label"]:
        classes = tuple(header[:2])
        groups = [int(row[2]) for row in rows] if "group" in header else range(len(rows))
        if "way" in header:
            ways = list(dict.fromkeys(way for _, _, way in rows))
            groups = [ways.index(way) for _, _, way in rows]
        return Dataset(
            name,
            texts=tuple(text for row in rows for text in row[:2]),
            labels=classes * len(rows),
            classes=classes,
            groups=tuple(group for group in groups for _ in classes),
            card=card,
        )
    texts, labels = zip(*rows, strict=True)
    if card.ends:
        return Dataset(name, texts, labels=tuple(map(float, labels)), card=card)
    return Dataset(name, texts, labels, classes=tuple(dict.fromkeys(labels)), card=card)


@cache
def card_of(name: str) -> Card:
    folder = _SPEAKERS if name in SPEAKER_CONCEPTS else _FOLDER
    fields: dict[str, Any] = tomllib.loads((folder / f"{name}.toml").read_text(encoding="utf-8"))
    fields |= {key: tuple(value) for key, value in fields.items() if isinstance(value, list)}
    return Card(**fields)
