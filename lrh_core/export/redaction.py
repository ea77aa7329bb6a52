"""Each tool's view as it is handed out by default: without the user's examples, or the names of unused columns.

Scores, class names, and whatever the user typed or chose for this very view stay. A kind of request that has no rule
here is left out whole.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lrh_core.data import library
from lrh_core.data.dataset import Dataset
from lrh_core.data.inference import whole_table
from lrh_core.data.inference.covariates import LENGTH
from lrh_core.data.saved.to_send import columns_in_use
from lrh_core.tools import catalog, cues
from lrh_core.tools.check import run as check
from lrh_core.tools.check import view as check_view
from lrh_core.tools.compare import run as compare
from lrh_core.tools.erase import patching
from lrh_core.tools.erase import run as erase
from lrh_core.tools.features import run as features
from lrh_core.tools.probe import run as probe
from lrh_core.tools.project import run as project
from lrh_core.tools.read import attribution, heat, predictions
from lrh_core.tools.read import run as read
from lrh_core.tools.steer import run as steer
from lrh_core.tools.steer.pictures import run as draw
from lrh_core.views.blocks import Block, Chart, Columns, Download, Figure, Folded, Note, Scatter, Table, Widget

View = Callable[[Any, Any], list[Block]]

_LEFT_OUT = Note("This would show the author's own data, so it was left out.")
_TEXT = "text"
"""The name under which a chart's data and its numbers hold each point's example."""
_WITHOUT_EXAMPLES = attribution.Request | compare.Request
_STAGED = steer.Request | draw.Request
_WITH_A_RULE = (
    probe.Request | project.Request | check.Request | features.Request | erase.Request | predictions.Request | _STAGED
)


def is_own(dataset: Dataset) -> bool:
    """Whether its examples are the user's. Those of a typed word were written by a model."""
    return not (dataset.words or cues.built_in(dataset) or library.entry_of(dataset))


def applies(request: catalog.Request) -> bool:
    """Whether its whole view may show the user's own data."""
    data = request.study.dataset
    match request:
        case predictions.Request():
            return True
        case heat.Request(example=example):
            return is_own(data) or example not in data.examples
        case read.Request(text=text):
            return is_own(data) and cues.quotes_examples(data, [text])
        case patching.Request(target=target, source=source):
            return is_own(data) and cues.quotes_examples(data, [target, source])
    return is_own(data) and not isinstance(request, _WITHOUT_EXAMPLES)


def leaves_nothing(request: catalog.Request) -> bool:
    return applies(request) and not isinstance(request, _WITH_A_RULE)


def view(request: catalog.Request, result: Any, whole: View | None = None) -> list[Block]:
    """`whole` stands in for the tool's own view."""
    whole = whole or catalog.tool_of(request).view
    if not applies(request):
        return whole(request, result)
    data = request.study.dataset
    match request:
        case probe.Request():
            return _stripped(whole(request, with_numbered_columns(request, result)), data)
        case project.Request():
            clusters = result.clusters and replace(result.clusters, words=((),) * len(result.clusters.words))
            return _stripped(whole(request, replace(result, clusters=clusters)), data)
        case erase.Request(openings=openings):
            continued = None if cues.quotes_examples(data, openings) else result.texts
            unquoted = result.use and replace(result.use, examples=())
            return _stripped(whole(request, replace(result, use=unquoted, texts=continued)), data)
        case steer.Request() | draw.Request():
            return _stripped(whole(request, result), data)
        case check.Request():
            return [*check_view.verdict(request, result), _LEFT_OUT]
        case features.Request():
            return whole(request, replace(result, features=_unquoted(result.features), firing=_unquoted(result.firing)))
        case predictions.Request():
            return [_LEFT_OUT if isinstance(block, Table) else block for block in whole(request, result)]
    return [_LEFT_OUT]


def with_numbered_columns(request: probe.Request, result: probe.Result) -> probe.Result:
    """An unused column that could explain the score must still be told of. It goes by its place in the table."""
    data = request.study.dataset
    if not data.source:
        return result
    chosen = [str(column) for column in (request.options.by, request.options.leave_out) if column and column != LENGTH]
    used = (*columns_in_use(data, chosen), LENGTH)
    columns = enumerate(whole_table.table_of(data).columns, start=1)
    numbered = {name: f"no. {number}" for number, name in columns if name not in used}
    scores = tuple((numbered.get(name, name), score) for name, score in result.baselines.scores)
    close = tuple(replace(each, name=numbered.get(each.name, each.name)) for each in result.close)
    return replace(result, baselines=replace(result.baselines, scores=scores), close=close)


def bare_stage(stage: Widget) -> Widget:
    """Its cloud stays. Of each example it keeps only the end that it belongs to, and no text or thumbnail."""

    def bare(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(bare, value))
        if isinstance(value, Mapping):
            return {key: {"sides": each["sides"]} if key == "examples" else bare(each) for key, each in value.items()}
        return value

    return replace(stage, data=bare(stage.data))


def _unquoted(found: Sequence[features.Feature]) -> tuple[features.Feature, ...]:
    return tuple(replace(feature, examples=("(left out)",)) for feature in found)


def _stripped(blocks: Sequence[Block], data: Dataset) -> list[Block]:
    """Without the tables that list examples, and without what charts show under the pointer."""
    examples = set(data.examples)

    def strip(block: Any) -> Any:
        match block:
            case list():
                downloads = [each for each in block if isinstance(each, Download) and _lists(each.table, examples)]
                return [strip(each) for each in block if each not in downloads]
            case Columns(columns):
                return replace(block, columns=strip(list(columns)))
            case Folded(_, inside):
                return replace(block, blocks=strip(inside))
            case Table() if _lists(block, examples):
                return _LEFT_OUT
            case Chart(figure=figure):
                return replace(block, figure=_without_texts(figure))
            case Scatter():
                return _bare_points(block, data)
            case Widget("stage"):
                return bare_stage(block)
        return block

    return strip(list(blocks))


def _lists(table: Table, examples: Collection[object]) -> bool:
    return any(all(cell in examples for cell in column) for column in zip(*table.rows, strict=True))


def _bare_points(block: Scatter, data: Dataset) -> Scatter:
    rows = data.rows
    shown = {key: value for key, value in block.data.items() if key not in ("sheet", "sounds")}
    shown |= {"texts": [f"Row {rows[at]}" for at in shown["examples"]], "withheld": True}
    still = block.still
    return replace(block, data=shown, still=still and (lambda layer: _without_texts(still(layer))))


def _without_texts(figure: Figure) -> Figure:
    if _TEXT not in figure.columns:
        return figure
    at = figure.columns.index(_TEXT)
    return replace(
        figure,
        chart=_without_field(figure.spec),
        columns=figure.columns[:at] + figure.columns[at + 1 :],
        rows=[(*row[:at], *row[at + 1 :]) for row in figure.rows],
    )


def _without_field(spec: Any) -> Any:
    """Of a Vega-Lite chart. A `text` that is no string is the channel of that name, and stays."""
    if isinstance(spec, list):
        return [_without_field(each) for each in spec if not (isinstance(each, dict) and each.get("field") == _TEXT)]
    if isinstance(spec, dict):
        return {key: _without_field(each) for key, each in spec.items() if not (key == _TEXT and isinstance(each, str))}
    return spec
