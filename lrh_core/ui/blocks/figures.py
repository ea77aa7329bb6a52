"""Blocks on the page, and charts with their downloads. What a page shows is noted, so that it can go into a report."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from lrh_core.export import pictures
from lrh_core.export.tables import to_csv
from lrh_core.ui.blocks import text
from lrh_core.ui.session import state
from lrh_core.views.blocks import Block, Chart, Columns, Figure, Note, Table, Verdict


def draw(blocks: Sequence[Block]) -> None:
    for block in blocks:
        match block:
            case Chart(name, figure):
                show(name, figure)
                continue
            case Columns(inner):
                for column, part in zip(st.columns(len(inner), gap="medium"), inner, strict=True):
                    with column:
                        draw([part])
                continue
            case Table(title, columns, rows):
                text.table(columns, rows, title)
            case Verdict(tone, headline, reason):
                text.box(tone, reason, headline, "verdict")
            case Note(sentence):
                text.small(sentence)
        shown().append(block)


def show(name: str, figure: Figure, lead: str = "", growing: bool = False, **options: Any) -> None:
    """`name` is the downloaded file's, and must be unique on the page. `lead` stands under the title.

    A chart that is still `growing` is not offered for download.
    """
    with st.container(key=f"figure-{name}"):
        st.html(f'<p class="lab-chart-title">{text.escape(figure.title)}</p>')
        if lead:
            text.small(lead)
        st.altair_chart(figure.chart, alt=f"Chart: {name.replace('-', ' ')}. Its numbers can be downloaded.", **options)
        if not growing:
            downloads(name, lambda: figure)
            shown().append(Chart(name, figure))


def downloads(name: str, figure: Callable[[], Figure]) -> None:
    """Nothing is drawn until it is asked for."""
    makers: dict[str, Callable[[], bytes | str]] = {
        "png": lambda: pictures.to_png(figure()),
        "svg": lambda: pictures.to_svg(figure()),
        "csv": lambda: to_csv(figure().columns, figure().rows),
    }
    with st.container(horizontal=True, horizontal_alignment="right", key=f"downloads-{name}"):
        for suffix, make in makers.items():
            text.file_button(suffix.upper(), f"{name}.{suffix}", make, type="tertiary")


def shown() -> list[Block]:
    """What this run of the page has shown so far."""
    return state.kept("shown", list)
