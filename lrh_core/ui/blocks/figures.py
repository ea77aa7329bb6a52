"""Blocks on the page, and charts with their downloads."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from lrh_core.export import pictures, tokens
from lrh_core.export.tables import to_csv
from lrh_core.ui.blocks import components, text
from lrh_core.ui.session import state
from lrh_core.views.blocks import (
    Block,
    Chart,
    Columns,
    Download,
    Figure,
    Heading,
    Note,
    Scatter,
    Table,
    Tokens,
    Verdict,
)

_FORMATS = {"png": "Picture (PNG)", "svg": "Drawing (SVG)", "csv": "Numbers (CSV)"}


def draw(blocks: Sequence[Block]) -> None:
    for block in blocks:
        match block:
            case Chart(name, figure, None):
                show(name, figure)
            case Chart(name, figure, str(picker)):
                picked = partial(_pick_layer, name, picker)
                show(name, figure, "Click a layer to look at it.", key=name, on_select=picked, selection_mode=picker)
            case Scatter(name, data, still):
                _scatter(data)
                if still:
                    downloads(name, still)
            case Tokens():
                st.html(tokens.to_html(block))
            case Columns(parts, widths):
                for column, part in zip(st.columns(widths or len(parts), gap="medium"), parts, strict=True):
                    with column:
                        draw(part if isinstance(part, list) else [part])
            case Table(title, columns, rows):
                text.table(columns, rows, title)
            case Download(name, table):
                text.download(table.title, name, table.columns, table.rows)
            case Heading(words, minor):
                (text.minor_heading if minor else text.heading)(words)
            case Verdict(tone, headline, reason):
                text.box(tone, reason, headline, "verdict")
            case Note(sentence, True):
                text.box("warning", sentence)
            case Note(sentence):
                text.small(sentence)


def show(name: str, figure: Figure, lead: str = "", growing: bool = False, **options: Any) -> None:
    """`name` is the downloaded file's, and must be unique on the page. `lead` stands under the title.

    A chart that is still `growing` is not offered for download.
    """
    with st.container(key=f"figure-{name}"):
        text.minor_heading(figure.title)
        if lead:
            text.small(lead)
        described = f"Chart: {name.replace('-', ' ')}. Its numbers can be downloaded."
        st.vega_lite_chart(spec=figure.spec, alt=described, **options)
        if not growing:
            downloads(name, lambda: figure)


def downloads(name: str, figure: Callable[[], Figure], further: Sequence[Download] = ()) -> None:
    """One menu. Nothing is drawn until it is asked for."""
    subject = st.session_state["subject"]
    makers: dict[str, Callable[[], bytes | str]] = {
        "png": lambda: pictures.to_png(figure(), subject),
        "svg": lambda: pictures.to_svg(figure(), subject),
        "csv": lambda: to_csv(figure().columns, figure().rows),
    }
    with (
        st.container(horizontal=True, horizontal_alignment="right", key=f"downloads-{name}"),
        st.popover("Download", icon=":material/download:", type="tertiary"),
    ):
        for suffix, make in makers.items():
            text.file_button(_FORMATS[suffix], f"{name}.{suffix}", make, type="tertiary")
        for table in further:
            text.download(table.table.title, table.name, table.table.columns, table.table.rows, type="tertiary")


def picked() -> dict[str, Any]:
    """What the visitor last picked in a scatter plot: a `point`, or some `examples`."""
    return state.lasting("picked", dict)


def _scatter(data: Mapping[str, Any]) -> None:
    match components.mount("scatter", dict(data), "said"):
        case {"layer": int(layer)} if 0 <= layer < data["layers"]:
            state.choose(layer=layer)
        case {"point": int()} | {"examples": list()} as said:
            picked().clear()
            picked().update(said)
        case _:
            return
    st.rerun()


def _pick_layer(chart: str, picker: str) -> None:
    for point in st.session_state[chart].selection.get(picker) or ():
        state.choose(layer=int(point["layer"]))
