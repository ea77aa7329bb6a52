"""Charts as PNG and SVG files, drawn on white with no browser and no network."""

import re
from typing import Any

from lrh_core.views.blocks import Figure
from lrh_core.views.grids import visible

_WIDTH = 720
_FONTS = "Helvetica, Arial, Liberation Sans, sans-serif"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_svg(figure: Figure, subject: str = "") -> str:
    """`subject` names the concept and the model, under the title."""
    import vl_convert

    return vl_convert.vegalite_to_svg(_as_xml_allows(_spec(figure, subject)), allowed_base_urls=[])


def to_png(figure: Figure, subject: str = "") -> bytes:
    import vl_convert

    return vl_convert.svg_to_png(to_svg(figure, subject), scale=2)


def _as_xml_allows(value: Any) -> Any:
    """vl-convert ends the whole process when it measures a label with a control character."""
    if isinstance(value, dict):
        return {key: _as_xml_allows(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_as_xml_allows, value))
    return _NOT_XML.sub(" ", value) if isinstance(value, str) else value


def _spec(figure: Figure, subject: str) -> dict[str, Any]:
    spec = figure.spec
    sizes = {"labelFontSize": 12, "titleFontSize": 13, "titleFontWeight": "normal"}
    config = {"font": _FONTS, "axis": sizes | {"gridColor": "#e8e8ec"}, "legend": sizes, "view": {"stroke": None}}
    subtitle = {"subtitle": f"{visible(subject, 80)} · {figure.where}", "subtitleFontSize": 12} if subject else {}
    return spec | {
        "title": {"text": visible(figure.title, 80), "anchor": "start", "fontSize": 16, "offset": 14} | subtitle,
        "width": _WIDTH,
        "padding": 16,
        "background": "white",
        "autosize": {"type": "fit-x"},
        "config": spec.get("config", {}) | config,
    }
