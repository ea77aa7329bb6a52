"""Label cells that hold several codes or tags, such as `3,12` or `joy; anger`."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from lrh_core.data.cells import fold, names, quoted
from lrh_core.data.labels import label_key, merge_spellings
from lrh_core.data.numbers import ERRORS, is_number, mostly_numbers
from lrh_core.data.readers.stored import Listed, Stored
from lrh_core.data.vocabulary import CODES, QUANTITY, words_of
from lrh_core.errors import LabError

_SAMPLE = 5000
_LONGEST_CELL = 1000
_SPACED_NUMBERS = re.compile(r"[0-9]+(?: +[0-9]+)+")


def split_codes(cells: Sequence[str]) -> list[tuple[str, ...]]:
    """Each cell's codes. A column has one separator: where that is a semicolon, a code may hold a comma."""
    marks = [mark for mark in "|;" if any(mark in cell for cell in cells)]
    return [_split(cell, marks[0] if marks else ",") for cell in cells]


def _split(cell: str, mark: str) -> tuple[str, ...]:
    if isinstance(cell, Listed):
        return cell.items
    if isinstance(cell, Stored) or len(cell) > _LONGEST_CELL:
        return (cell,)
    bracketed = cell.startswith("[") and cell.endswith("]")
    inner = cell[1:-1].strip() if bracketed else cell
    parts = inner.split() if _SPACED_NUMBERS.fullmatch(inner) else inner.split(mark)
    return tuple(filter(None, (part.strip().strip("'\"" if bracketed else "") for part in parts)))


def holds_codes(cells: Sequence[str], heading: str = "", decimal: str = "") -> Literal["yes", "no", "unsure"]:
    """Whether some cells list several codes. The sign is that what follows a separator also stands first."""
    if any(isinstance(cell, Listed) and len(cell.items) > 1 for cell in cells):
        return "yes"
    cells = [cell for cell in cells[:: len(cells) // _SAMPLE + 1] if cell]
    rows = split_codes(cells)
    several = [(cell, codes) for cell, codes in zip(cells, rows, strict=True) if len(codes) > 1]
    firsts = {label_key(codes[0]) for codes in rows if codes}
    later = [code for _, codes in several for code in codes[1:]]
    recurring = sum(label_key(code) in firsts for code in later) / max(1, len(later))
    if not several or (not all(is_number(cell) for cell, _ in several) and not mostly_numbers(cells)):
        return "yes" if recurring >= 0.6 or (several and all(cell.startswith("[") for cell in cells)) else "no"

    # Each of these cells could be one number with a decimal comma or a thousands mark.
    parts = [code for _, codes in several for code in codes]
    padded = any(code.startswith("0") and len(code) > 1 for code in parts)
    twice = sum(len(set(codes)) < len(codes) for _, codes in several) > 0.02 * len(several)
    if padded or twice or not all(code.isdecimal() for code in parts):
        return "no"
    if not all(is_number(cell) for cell, _ in several):
        return "yes"
    words = set(words_of(heading))
    halves = set(later) <= {"0", "5", "25", "75"} and ("5" in later or len(set(later)) > 1)
    if words & QUANTITY or recurring < 0.6:
        return "unsure" if words & CODES - {"y", "target"} and not halves and 2 * len(several) < len(cells) else "no"
    if halves:
        return "no"
    return "yes" if words & CODES or (decimal != "," and 2 * len(several) < len(cells)) else "unsure"


def count_codes(cells: Sequence[str], several: bool = True) -> dict[str, int]:
    """How many cells hold each code, the commonest first."""
    rows = split_codes(cells) if several else [(cell,) for cell in cells if cell]
    spelling = merge_spellings(code for codes in rows for code in codes)[0]
    return dict(
        Counter(code for codes in rows for code in dict.fromkeys(spelling[code] for code in codes)).most_common()
    )


def combinations(cells: Sequence[str]) -> list[str]:
    """Each cell as one class, whatever the order of its codes. `3, 12` cannot pass for a number."""
    spelt: dict[frozenset[str], str] = {}
    return [spelt.setdefault(frozenset(codes), ", ".join(codes)) for codes in split_codes(cells)]


def one_against_rest(cells: Sequence[str], code: str, several: bool) -> tuple[list[str], tuple[str, str]]:
    """Each cell's class, and the two classes. An empty cell stays empty, and an empty list is among the rest."""
    wanted = label_key(str(code))
    whole = not several and wanted in map(label_key, set(cells))
    rows = [(cell,) for cell in cells] if whole else split_codes(cells)
    spellings = [
        spelling for spelling in Counter(code for codes in rows for code in codes) if label_key(spelling) == wanted
    ]
    if not spellings:
        raise LabError(
            f"No row has the label {quoted(code)}. The commonest are {names([*count_codes(cells)], most=30)}."
        )
    rest = f"not {spellings[0]}"
    chosen = str(spellings[0])
    labels = [
        ""
        if fold(cell[:20]) in {"", *ERRORS} and not isinstance(cell, Listed)
        else chosen
        if {*codes} & {*spellings}
        else rest
        for cell, codes in zip(cells, rows, strict=True)
    ]
    return labels, (rest, chosen)
