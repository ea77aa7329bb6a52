"""fastText's format: a text on each line, with its labels among the words as `__label__x`."""

import re

from lrh_core.data.readers.grid import Grid
from lrh_core.data.readers.stored import listing

_LABEL = re.compile(r"(?<!\S)__label__(\S+)(?:[ \t]+,(?!\S))?[ \t]*")


def looks_like_fasttext(text: str) -> bool:
    lines = [line for line in text[:100_000].split("\n")[:200] if line.strip()]
    labels = filter(None, map(_LABEL.search, lines))
    # In a CSV, such a label is a cell like any other: `__label__x,the text`.
    apart = [label for label in labels if not re.search("[,;].", label[1])]
    return len(apart) >= 0.8 * len(lines) and "__label__" in lines[0]


def read_fasttext(text: str) -> Grid:
    grid = Grid(names=["text", "label"])
    for number, line in enumerate(text.split("\n"), start=1):
        if line:
            labels = listing(label.rstrip(",") for label in _LABEL.findall(line))
            grid.add(number, [_LABEL.sub("", line), labels or ""])
    return grid
