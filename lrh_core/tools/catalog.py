"""Every tool: its request, the `run` that answers it, and the ways in which the answer is shown."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lrh_core.data.dataset import Dataset
from lrh_core.data.kinds import TEXT
from lrh_core.models import language_fit
from lrh_core.models.hub.catalog import DEFAULTS, DRAWING_MODEL
from lrh_core.runtime.steps import Steps
from lrh_core.tools.chat import people, people_view
from lrh_core.tools.chat import run as chat
from lrh_core.tools.chat import summary as chat_summary
from lrh_core.tools.chat import view as chat_view
from lrh_core.tools.check import run as check
from lrh_core.tools.check import summary as check_summary
from lrh_core.tools.check import view as check_view
from lrh_core.tools.compare import run as compare
from lrh_core.tools.compare import summary as compare_summary
from lrh_core.tools.compare import view as compare_view
from lrh_core.tools.erase import patching
from lrh_core.tools.erase import run as erase
from lrh_core.tools.erase import summary as erase_summary
from lrh_core.tools.erase import view as erase_view
from lrh_core.tools.features import run as features
from lrh_core.tools.features import summary as features_summary
from lrh_core.tools.features import view as features_view
from lrh_core.tools.options import Options
from lrh_core.tools.probe import label_ranks, table_views
from lrh_core.tools.probe import run as probe
from lrh_core.tools.probe import summary as probe_summary
from lrh_core.tools.probe import view as probe_view
from lrh_core.tools.project import run as project
from lrh_core.tools.project import summary as project_summary
from lrh_core.tools.project import view as project_view
from lrh_core.tools.read import attribution, heat, predictions
from lrh_core.tools.read import run as read
from lrh_core.tools.read import summary as read_summary
from lrh_core.tools.read import view as read_view
from lrh_core.tools.request import ToolRequest
from lrh_core.tools.steer import run as steer
from lrh_core.tools.steer import summary as steer_summary
from lrh_core.tools.steer import view as steer_view
from lrh_core.tools.steer.pictures import run as draw
from lrh_core.tools.steer.pictures import summary as draw_summary
from lrh_core.tools.steer.pictures import view as draw_view
from lrh_core.tools.summary import Summary
from lrh_core.views.blocks import Block

Request = ToolRequest[Any]
"""Of any tool."""


def _whole(request: Any, result: Any) -> Any:
    return result


def _writer(data: Dataset) -> str:
    """Whatever needs a next word takes the model that writes, in whatever language the examples are."""
    return DEFAULTS[TEXT.name]


@dataclass(frozen=True, kw_only=True)
class Tool:
    request: type[Request]
    run: Callable[[Any], Steps[Any]]
    """From the request to the result."""
    view: Callable[[Any, Any], list[Block]]
    """From the request and the result to what a page or a report shows."""
    summary: Callable[[Any, Any], Summary] = _whole
    """From the request and the result to what the public function returns."""
    lines: Callable[[Any, Any, Dataset], list[str]]
    """From the summary, the options and the dataset to what the command prints."""
    printing: Callable[[Any], list[str]]
    """From the options to the last lines of *Show the code*, which print the summary, called `result`."""
    takes: Callable[[Dataset], bool] = lambda data: True
    """Where tools share a command or a function, whether this is the one for these examples."""
    default_model: Callable[..., str] = language_fit.default_model
    """From the datasets to the name of the model that is used where none is named."""
    needs_examples: bool = True
    """Whether a typed concept must first have its examples written."""

    @property
    def options(self) -> type[Options]:
        return self.request.options_type()


_DECLARED = (
    Tool(
        request=probe.Request,
        run=probe.run,
        view=probe_view.view,
        lines=probe_summary.lines,
        printing=probe_summary.printing,
    ),
    Tool(
        request=label_ranks.Request,
        run=label_ranks.run,
        view=table_views.ranking_view,
        lines=probe_summary.ranking_lines,
        printing=probe_summary.ranking_printing,
    ),
    Tool(
        request=check.Request,
        run=check.run,
        view=check_view.view,
        lines=check_summary.lines,
        printing=check_summary.printing,
    ),
    Tool(
        request=project.Request,
        run=project.run,
        view=project_view.view,
        summary=project_summary.summary,
        lines=project_summary.lines,
        printing=project_summary.printing,
    ),
    Tool(
        request=steer.Request,
        run=steer.run,
        view=steer_view.view,
        summary=steer_summary.summary,
        lines=steer_summary.lines,
        printing=steer_summary.printing,
        takes=lambda data: data.kind.can_be_written,
        default_model=_writer,
        needs_examples=False,
    ),
    Tool(
        request=draw.Request,
        run=draw.run,
        view=draw_view.view,
        summary=draw_summary.summary,
        lines=draw_summary.lines,
        printing=draw_summary.printing,
        takes=lambda data: data.kind.can_be_drawn,
        default_model=lambda data: DRAWING_MODEL,
        needs_examples=False,
    ),
    Tool(
        request=chat.Request,
        run=chat.run,
        view=chat_view.view,
        summary=chat_summary.summary,
        lines=chat_summary.lines,
        printing=chat_summary.printing,
        default_model=_writer,
        needs_examples=False,
    ),
    Tool(
        request=people.Request,
        run=people.run,
        view=people_view.view,
        lines=chat_summary.people_lines,
        printing=chat_summary.people_printing,
        default_model=_writer,
        needs_examples=False,
    ),
    Tool(
        request=read.Request,
        run=read.run,
        view=read_view.view,
        summary=read_summary.summary,
        lines=read_summary.lines,
        printing=read_summary.printing,
        takes=lambda data: data.kind.has_tokens,
    ),
    Tool(
        request=heat.Request,
        run=heat.run,
        view=read_view.heat_view,
        summary=read_summary.heat_summary,
        lines=read_summary.heat_lines,
        printing=read_summary.printing,
        takes=lambda data: not data.kind.has_tokens,
    ),
    Tool(
        request=predictions.Request,
        run=predictions.run,
        view=read_view.scoring_view,
        summary=read_summary.scoring_summary,
        lines=read_summary.scoring_lines,
        printing=read_summary.scoring_printing,
    ),
    Tool(
        request=attribution.Request,
        run=attribution.run,
        view=read_view.attribution_view,
        summary=read_summary.anatomy_summary,
        lines=read_summary.anatomy_lines,
        printing=read_summary.anatomy_printing,
        default_model=_writer,
    ),
    Tool(
        request=features.Request,
        run=features.run,
        view=features_view.view,
        lines=features_summary.lines,
        printing=features_summary.printing,
        default_model=_writer,
    ),
    Tool(
        request=erase.Request,
        run=erase.run,
        view=erase_view.view,
        summary=erase_summary.summary,
        lines=erase_summary.lines,
        printing=erase_summary.printing,
    ),
    Tool(
        request=patching.Request,
        run=patching.run,
        view=erase_view.patching_view,
        summary=erase_summary.patch_summary,
        lines=erase_summary.patch_lines,
        printing=erase_summary.patch_printing,
        default_model=_writer,
    ),
    Tool(
        request=compare.Request,
        run=compare.run,
        view=compare_view.view,
        summary=compare_summary.summary,
        lines=compare_summary.lines,
        printing=compare_summary.printing,
    ),
)
TOOLS: dict[type, Tool] = {tool.request: tool for tool in _DECLARED}


def tool_of(request: Request) -> Tool:
    return TOOLS[type(request)]


def of_command(command: str) -> list[Tool]:
    return [tool for tool in _DECLARED if tool.options.command == command]
