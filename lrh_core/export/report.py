"""One HTML file with everything inside it, the working slider included."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from datetime import date
from html import escape
from importlib import metadata
from string import Template

from lrh_core.export import tables, tokens
from lrh_core.export.pictures import to_svg
from lrh_core.paths import ASSETS
from lrh_core.views.blocks import (
    Block,
    Chart,
    Columns,
    Download,
    Heading,
    Note,
    Scatter,
    Slider,
    Table,
    Tokens,
    Verdict,
)
from lrh_core.views.sentences import shortened

_PACKAGES = ("linear-lab", "torch", "transformers", "scikit-learn", "numpy", "umap-learn", "concept-erasure")


def to_html(title: str, sections: Mapping[str, Sequence[Block]], settings: Mapping[str, str]) -> bytes:
    script = _asset("slider.js") + _asset("report.js")
    details = {**settings, "Versions": _versions(), "Made": date.today().isoformat()}
    page = Template(_asset("report.html")).substitute(
        title=escape(title),
        style="".join(map(_asset, ("page.css", "slider.css", "report.css"))),
        sections="\n".join(f"<h2>{escape(name)}</h2>{_html(list(blocks), title)}" for name, blocks in sections.items()),
        settings="".join(f"<dt>{escape(name)}</dt><dd>{escape(value)}</dd>" for name, value in details.items()),
        script=script,
        digest=_base64(hashlib.sha256(script.encode()).digest()),
    )
    return page.encode(errors="replace")


def _html(block: Block | list[Block], subject: str) -> str:
    match block:
        case list(blocks) | Columns(blocks):
            return "".join(_html(part, subject) for part in blocks)
        case Chart(name, figure):
            drawn = _base64(to_svg(figure, subject).encode())
            picture = f'<img alt="{escape(figure.title)}" src="data:image/svg+xml;base64,{drawn}">'
            numbers = _link(name, Table("Its numbers", figure.columns, figure.rows))
            return f"<figure>{picture}<figcaption>{numbers}</figcaption></figure>"
        case Scatter(name, data, still):
            assert still
            return _html([Note(data["caption"]), Chart(name, still())], subject)
        case Tokens():
            return tokens.to_html(block)
        case Table(title, columns, rows):
            return tables.to_html(columns, [list(map(shortened, row)) for row in rows], title)
        case Download(name, table):
            return f"<p>{_link(name, table)}</p>"
        case Heading(text, minor):
            return f"<h{3 + minor}>{escape(text)}</h{3 + minor}>"
        case Verdict(tone, headline, reason):
            said = f"<strong>{escape(headline)}</strong> {escape(reason)}"
            return f'<p class="lab-box lab-{tone}" data-testid="verdict">{said}</p>'
        case Note(text, warns):
            return f'<p class="lab-box lab-warning">{escape(text)}</p>' if warns else f"<p>{escape(text)}</p>"
        case Slider(steered, control, shows_control):
            texts = escape(json.dumps({"slider": steered, "control": control}))
            return (
                f'<div id="steering" data-texts="{texts}">{_asset("slider.html")}<p><label>'
                f'<input type="checkbox" id="control"{" checked" * shows_control}> '
                "Use a random direction instead (the control)</label></p></div>"
            )


def _link(name: str, table: Table) -> str:
    numbers = _base64(tables.to_csv(table.columns, table.rows))
    return f'<a download="{escape(name)}.csv" href="data:text/csv;base64,{numbers}">{escape(table.title)}</a>'


def _versions() -> str:
    versions = []
    for package in _PACKAGES:
        try:
            versions.append(f"{package} {metadata.version(package)}")
        except metadata.PackageNotFoundError:  # A checkout that was never installed.
            versions.append(f"{package} from source")
    return ", ".join(versions)


def _asset(name: str) -> str:
    return (ASSETS / "ui" / name).read_text(encoding="utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
