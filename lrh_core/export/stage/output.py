"""The stage's right half: the slider, and under it the texts or the pictures."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import takewhile

import numpy as np

from lrh_core.export.stage import svg
from lrh_core.export.stage.picture import HEIGHT
from lrh_core.export.stage.rows import Rows
from lrh_core.views import palette
from lrh_core.views.grids import visible

_CARDS_TOP = 96
_STEERED_HEIGHT = 226
_GAP = 10
_PADDING = 14
_TITLE_HEIGHT = 32
_LEADING = 1.35
_NOTHING = " (The model wrote nothing.)"

Run = tuple[str, str]
"""Some words, and their colour."""


def draw(rows: Rows, position: int, width: float) -> str:
    cards = _pictures if rows.output == "picture" else _texts
    return "".join([*_slider(rows, position, width), *cards(rows, position, width)])


def _slider(rows: Rows, position: int, width: float) -> Iterator[str]:
    data = rows.data
    strength = data["strengths"][position]
    ends = ("random", "random") if rows.random else [visible(end, int(width / 22)) for end in data["ends"]]
    low, high = (palette.CONTROL,) * 2 if rows.random else data["colours"]
    least, *_, most = data["strengths"]

    def place(value: float) -> float:
        return float(np.interp(value, [least, most], [14, width - 14]))

    left, left_colour = (f"← {ends[0]}", low) if least < 0 else ("no push", palette.CONTROL)
    yield svg.words(left, 2, 18, 17, font_weight="bold", fill=svg.as_ink(left_colour))
    yield svg.words(f"{ends[1]} →", width - 2, 18, 17, font_weight="bold", fill=svg.as_ink(high), text_anchor="end")
    said = f"Strength {strength:+.2f}.".replace("-", "−") if strength else "Strength 0."
    if data["safe"]:
        start, end = map(place, data["safe"])
        yield svg.tag("rect", x=start - 8, y=32, width=end - start + 16, height=26, rx=13, fill="#cbebe3")
        said += f" In green, it tends to stay {'whole' if rows.output == 'picture' else 'fluent'}."
    colours = {0: low, 0.5: "#a3a5ad", 1: high} if least < 0 else {0: "#a3a5ad", 1: high}
    stops = "".join(svg.tag("stop", offset=offset, stop_color=colour) for offset, colour in colours.items())
    yield svg.tag("linearGradient", stops, id="track")
    yield svg.tag("rect", x=8, y=41, width=width - 16, height=8, rx=4, fill="url(#track)")
    yield svg.handle(np.array([place(strength), 45]), 10.6, rows.colour(position))
    yield svg.words(said, width / 2, 81, 14, fill=svg.MUTED, text_anchor="middle")


def _title(rows: Rows, position: int) -> str:
    strength = rows.data["strengths"][position]
    if not strength:
        return "Not steered yet" if position == rows.unsteered else "Steered, with the slider at zero"
    if rows.random:
        return "Steered in a random direction"
    return f"Steered towards {visible(rows.data['ends'][strength > 0], 24)}"


def _card(title: str, width: float, height: float, colour: str | None) -> str:
    """One with a colour is the steered one."""
    border = {"stroke": colour, "stroke_width": 2} if colour else {}
    box = svg.tag("rect", width=width, height=height, rx=13, fill=colour or svg.INK, fill_opacity=0.055, **border)
    return box + svg.words(title, _PADDING, 23, 13.5, font_weight="bold", fill=svg.MUTED)


def _texts(rows: Rows, position: int, width: float) -> Iterator[str]:
    """The words from which the steered text differs are coloured. Its size suits the longest, so it stays the same."""
    data = rows.data
    prompt = data["prompt"]
    texts = [text if text.strip() else _NOTHING for text in data["texts"]]
    plain = texts[rows.unsteered]
    steered = texts[position]
    shared = _shared_words(steered, plain)
    colour = rows.colour(position)
    changed = svg.INK if rows.random else svg.as_ink(colour)
    runs = [(prompt, svg.MUTED), (shared, svg.INK), (steered[len(shared) :], changed)]
    every = [prompt + text for text in (*rows.given["texts"], *rows.given.get("control", {}).get("texts", ()))]
    size = _fitting_size(every, width, _STEERED_HEIGHT, largest=22)
    card = _card(_title(rows, position), width, _STEERED_HEIGHT, colour)
    yield svg.tag("g", card + _paragraph(runs, width, _STEERED_HEIGHT, size), transform=f"translate(0 {_CARDS_TOP})")

    top = _CARDS_TOP + _STEERED_HEIGHT + _GAP
    size = _fitting_size([prompt + plain], width, HEIGHT - top, largest=17)
    written = _paragraph([(prompt, svg.MUTED), (plain, svg.INK)], width, HEIGHT - top, size)
    yield svg.tag("g", _card("Unsteered", width, HEIGHT - top, None) + written, transform=f"translate(0 {top})")


def _shared_words(text: str, other: str) -> str:
    """What the two have in common at their start."""
    if text == other:
        return text
    same = sum(1 for _ in takewhile(bool, map(str.__eq__, text, other)))
    return re.sub(r"\S*\Z", "", text[:same])


def _fitting_size(texts: Sequence[str], width: float, height: float, largest: int) -> int:
    """A text that is too long even at two thirds of the largest size is cut instead."""
    sizes = range(largest, round(2 * largest / 3), -1)
    longest = sorted(texts, key=len)[-3:]
    for size in sizes:
        if all(len(_lines([(text, "")], width, size)) <= _most_lines(height, size) for text in longest):
            return size
    return sizes[-1]


def _most_lines(height: float, size: float) -> int:
    return int((height - _TITLE_HEIGHT - 6) / (_LEADING * size))


def _paragraph(runs: Sequence[Run], width: float, height: float, size: float) -> str:
    lines = _lines(runs, width, size)
    most = _most_lines(height, size)
    if len(lines) > most:
        lines = [*lines[: most - 1], [*lines[most - 1][:-1], ("…", svg.MUTED)]]
    drawn = []
    for number, line in enumerate(lines):
        spans = "".join(svg.tag("tspan", escape(word), fill=colour) for word, colour in line)
        y = _TITLE_HEIGHT + size * (1 + _LEADING * number)
        drawn.append(svg.tag("text", spans, x=_PADDING, y=y, font_size=size))
    return "".join(drawn)


def _lines(runs: Sequence[Run], width: float, size: float) -> list[list[Run]]:
    """Each word carries the space before it. One that is longer than a line, as in Chinese, breaks anywhere."""
    room = width - 2 * _PADDING
    lines: list[list[Run]] = [[]]
    used = 0.0
    for text, colour in runs:
        for word in re.findall(r" ?\S+| ", re.sub(r"\s+", " ", text)):
            for piece in [word] if svg.width(word, size) <= room else word:
                used += svg.width(piece, size)
                if used > room:
                    lines.append([])
                    used = svg.width(piece.lstrip(), size)
                lines[-1].append((piece, colour))
    return lines


def _pictures(rows: Rows, position: int, width: float) -> Iterator[str]:
    """The steered picture stands large beside the unsteered one, over a film of every strength."""
    pictures = rows.data["pictures"]
    colour = rows.colour(position)
    large = min(0.64 * width, 290)
    small = min(width - large - _GAP, large)
    left = (width - small - _GAP - large) / 2
    top = _CARDS_TOP + 20

    def card(title: str, row: int, x: float, side: float, border: str | None) -> str:
        inner = side - 16
        picture = svg.tag("image", href=pictures[row], x=8, y=_TITLE_HEIGHT, width=inner, height=inner)
        framed = _card(visible(title, int(side / 7.2)), side, inner + _TITLE_HEIGHT + 8, border)
        return svg.tag("g", framed + picture, transform=f"translate({x} {top})")

    yield card("Unsteered", rows.unsteered, left, small, None)
    yield card(_title(rows, position), position, left + small + _GAP, large, colour)
    step = min(width / len(pictures), 48)
    for at, address in enumerate(pictures):
        x = width / 2 + (at - len(pictures) / 2) * step + 1.5
        cell = {"x": x, "y": top + large + 44, "width": step - 3, "height": step - 3}
        yield svg.tag("image", href=address, **cell)
        if at == position:
            yield svg.tag("rect", fill="none", stroke=colour, stroke_width=3, rx=2, **cell)
