"""The controls that say which of a file's columns is what."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from lrh_core.data.inference.codes import count_codes, holds_codes
from lrh_core.data.inference.layout import guess_layout
from lrh_core.data.readers.table import Table
from lrh_core.data.source import Layout
from lrh_core.ui.blocks import controls
from lrh_core.ui.session import state

_CLASSES, _NUMBERS, _PAIRS = _KINDS = ("Classes", "Numbers", "Contrasting texts")
_MOST_CODES = 1000


def columns(table: Table, layout: Layout, choose: Callable[[Layout], None]) -> None:
    second = layout.pair or layout.label
    kind = _PAIRS if layout.pair else _NUMBERS if layout.numeric else _CLASSES

    def change(**changes: Any) -> None:
        new = replace(layout, **changes)
        choose(replace(new, prompts=tuple(name for name in new.prompts if name not in (new.text, new.label, new.pair))))

    def relabel(column: str | None, kind: str, numeric: bool | None) -> None:
        if column is None or kind == _PAIRS or column == layout.text:
            label, pair = (None, column) if kind == _PAIRS else (column, None)
            change(label=label, pair=pair, numeric=kind == _NUMBERS, ends=(), one_vs_rest=None)
        else:
            guess = guess_layout(table, text=layout.text, label=column, numeric=numeric).layout
            change(label=column, pair=None, numeric=guess.numeric, ends=(), one_vs_rest=guess.one_vs_rest)

    def select(label: str, key: str, choices: Any, value: object, changed: Callable[[Any], None], **more: Any) -> None:
        controls.selectbox(label, choices, **state.widget(key, value, changed), **more)

    select("Texts", "text-column", table.columns, layout.text, lambda new: change(text=new, ends=()))
    title = "Contrasted with" if layout.pair else "Labels"
    select(title, "label-column", table.columns, second, lambda new: relabel(new, kind, None))
    select("The labels are", "label-kind", _KINDS, kind, lambda new: relabel(second, new, new == _NUMBERS))
    if kind == _CLASSES and layout.label and (counts := _codes(table, layout.label)):
        select(
            "Look for",
            "one-vs-rest",
            list(dict.fromkeys(["", layout.one_vs_rest or "", *counts])),
            layout.one_vs_rest or "",
            lambda new: change(one_vs_rest=new or None),
            format_func=lambda code: f"{code} ({counts.get(code, 0):,} rows)" if code else "Every class",
            help="Tell the rows that have one label from all the others (one against the rest).",
        )
    select(
        "Groups",
        "group-column",
        ("", *table.columns),
        layout.group or "",
        lambda new: change(group=new or None),
        format_func=lambda column: column or "(none)",
        help="Rows with the same value here belong together, and are never used to test each other.",
    )


def prompts(table: Table, layout: Layout, choose: Callable[[Layout], None]) -> None:
    def change(new: list[str]) -> None:
        choose(replace(layout, prompts=tuple(new)))

    if others := [name for name in table.columns if name not in (layout.text, layout.label, layout.pair)]:
        controls.multiselect(
            "Put before each text",
            others,
            placeholder="Nothing",
            width=320,
            help="A question or prompt that the text answers. The model reads the two together.",
            **state.widget("prompt-columns", list(layout.prompts), change),
        )


def _codes(table: Table, label: str) -> dict[str, int]:
    """The labels that could be told from the rest. Where there are only two classes, there is nothing to choose."""

    def count() -> dict[str, int]:
        cells = table.column(label)
        several = holds_codes(cells, label, table.decimal) != "no"
        counts = count_codes(cells, several)
        return dict(list(counts.items())[:_MOST_CODES]) if several or len(counts) > 2 else {}

    return state.remember("codes", (table, label), count)
