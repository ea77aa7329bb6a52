"""Check the lessons' recalled tables against public data, and print what disagrees.

It needs `../shared/data`, and Debian's dict-freedict-eng-deu, dict-freedict-deu-eng and wordnet-base.
"""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from benchmarks.measuring import markdown, rewrite
from lrh_core.lessons.shared import tables
from lrh_core.paths import APP_ROOT

Known = Mapping[str, set[str]]
_SHARED = APP_ROOT.parent / "shared" / "data"
_ASIDES = r"\(.*?\)|\[.*?\]|\b(?:etw|jdn|jdm|sth|sb)\.|\bsich\b|/"
_RELATIONS = {
    "capital": "country_capital_city",
    "language": "country_language",
    "opposite": "adj_antonym",
    "past tense": "verb_past_tense",
    "comparative": "adj_comparative",
    "sport": "person_plays_pro_sport",
}


def run(_: str) -> None:
    relations, cities = tables.grouped("relations"), tables.rows("cities")
    checks: dict[str, tuple[Sequence[tables.Row], str, Known]] = {
        f"`relations`: {name}": (relations[name], "Hernandez and others", _known(_samples(file)))
        for name, file in _RELATIONS.items()
    }
    plurals = (_SHARED / "word-pairs" / "[noun - plural].txt").read_text("utf-8").splitlines()
    checks |= {
        "`relations`: plural": (relations["plural"], "Park and others", _known(map(str.split, plurals))),
        "`relations`: country": (relations["country"], "GeoNames", _known(row[:2] for row in cities)),
        "`relations`: continent": (relations["continent"], "GeoNames", _known(row[1:3] for row in cities)),
        "`people`": (tables.rows("people"), "WordNet 3.0", _births()),
        "`translations`": (tables.rows("translations"), "FreeDict", _dictionary()),
    }
    rows = []
    for name, (pairs, source, known) in checks.items():
        listed = [(subject, answer) for subject, answer in pairs if subject.lower() in known]
        differing = [(subject, answer) for subject, answer in listed if answer.lower() not in known[subject.lower()]]
        for subject, answer in differing:
            print(name, subject, answer, sorted(known[subject.lower()])[:8])
        rows.append((name, source, *map(str, (len(pairs), len(listed), len(listed) - len(differing)))))
    rewrite("lessons.md", "facts", markdown(("Table", "Checked against", "Rows", "Listed there", "Agree"), rows))


def _known(pairs: Iterable[Iterable[str]]) -> Known:
    known = defaultdict(set)
    for subject, answer in pairs:
        known[subject.lower()].add(answer.lower())
    return known


def _samples(name: str) -> list[tuple[str, str]]:
    samples = json.loads((_SHARED / "relations" / f"{name}.json").read_text("utf-8"))["samples"]
    return [(sample["subject"], sample["object"]) for sample in samples]


def _births() -> Known:
    """A person's gloss ends in their years."""
    pairs = []
    for line in Path("/usr/share/wordnet/data.noun").read_text("utf-8").splitlines():
        if years := re.search(r"\((?:born in |circa )?(\d{4})\??(?:-[\d?]*)?\)", line):
            _, _, _, count, *words = line.split()
            pairs += [(word.replace("_", " "), years[1]) for word in words[: 2 * int(count, 16) : 2]]
    return _known(pairs)


def _dictionary() -> Known:
    """An entry is a line with its word and how that is spoken, and then a line of translations."""
    pairs = []
    for name, order in (("eng-deu", 1), ("deu-eng", -1)):
        text = gzip.decompress(Path(f"/usr/share/dictd/freedict-{name}.dict.dz").read_bytes()).decode()
        for word, meanings in re.findall(r"^(\S.*?) /.*\n(?=(.*))", text, re.MULTILINE):
            word, plain = (re.sub(_ASIDES, "", each) for each in (word, re.sub("<.*?>", ",", meanings)))
            pairs += [(word.strip(), meaning.strip())[::order] for meaning in plain.split(",")]
    return _known(pairs)
