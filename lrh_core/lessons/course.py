"""The lessons in order, and the glossary. Reading them loads none of their code."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from lrh_core.errors import require_one_of
from lrh_core.lessons.lesson import Caption, Check, Control, Lesson, Question, Source, Tool

PATH = {
    "Directions": ("directions", "sentiment", "truth"),
    "Shapes": ("space-time", "circles", "inner-product"),
    "Maps between spaces": ("relations", "shortcuts", "alignment"),
    "Limits": ("erasure", "conversation", "one-or-many", "cylinder"),
    "Pictures and sound": ("composition", "diffusion", "dissection", "sounds", "fakes", "lidar"),
    "Small networks, trained here": ("othello", "origins"),
    "When directions form, and when they do not": ("truth-toy", "frequency", "onion"),
}
SLUGS = tuple(slug for slugs in PATH.values() for slug in slugs)
CORE = ("directions", "sentiment", "circles", "erasure", "othello", "origins")
"""For a newcomer. None needs more than the default model."""
_LISTS = {"controls": Control, "captions": Caption, "rule": Check, "quiz": Question, "sources": Source}


@cache
def lesson(slug: str) -> Lesson:
    require_one_of("lesson", slug, SLUGS)
    fields = _read(f"{slug.replace('-', '_')}/lesson")
    fields |= {name: [_made(kind, item) for item in fields.get(name, ())] for name, kind in _LISTS.items()}
    if "test" in fields["prediction"]:
        fields["prediction"]["test"] = Check(**fields["prediction"]["test"])
    fields |= {"prediction": _made(Question, fields["prediction"]), "tool": Tool(**fields["tool"])}
    return _made(Lesson, fields | {"slug": slug})


def picture_file(slug: str) -> Path:
    """The lesson's picture on the Course page."""
    return Path(__file__).parent / slug.replace("-", "_") / "picture.webp"


@cache
def glossary() -> dict[str, str]:
    return _read("glossary")


def _made(kind: Any, fields: dict[str, Any]) -> Any:
    return kind(**{name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()})


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text(encoding="utf-8"))
