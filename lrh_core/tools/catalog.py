"""Each kind of request, with the `run` that answers it and the `view` that shows the answer."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lrh_core.runtime.steps import Steps
from lrh_core.tools.check import run as check
from lrh_core.tools.check import view as check_view
from lrh_core.tools.compare import run as compare
from lrh_core.tools.compare import view as compare_view
from lrh_core.tools.erase import patching
from lrh_core.tools.erase import run as erase
from lrh_core.tools.erase import view as erase_view
from lrh_core.tools.features import run as features
from lrh_core.tools.features import view as features_view
from lrh_core.tools.probe import ranking, table_views
from lrh_core.tools.probe import run as probe
from lrh_core.tools.probe import view as probe_view
from lrh_core.tools.project import run as project
from lrh_core.tools.project import view as project_view
from lrh_core.tools.read import attribution, heat, scoring
from lrh_core.tools.read import run as read
from lrh_core.tools.read import view as read_view
from lrh_core.tools.steer import run as steer
from lrh_core.tools.steer import view as steer_view
from lrh_core.tools.steer.pictures import run as draw
from lrh_core.tools.steer.pictures import view as draw_view
from lrh_core.views.blocks import Block

Request = (
    probe.Request
    | ranking.Request
    | check.Request
    | features.Request
    | project.Request
    | steer.Request
    | draw.Request
    | read.Request
    | heat.Request
    | scoring.Request
    | attribution.Request
    | erase.Request
    | patching.Request
    | compare.Request
)


class Tool(NamedTuple):
    run: Callable[[Any], Steps[Any]]
    view: Callable[[Any, Any], list[Block]]


TOOLS: dict[type, Tool] = {
    probe.Request: Tool(probe.run, probe_view.view),
    ranking.Request: Tool(ranking.run, table_views.ranking_view),
    check.Request: Tool(check.run, check_view.view),
    features.Request: Tool(features.run, features_view.view),
    project.Request: Tool(project.run, project_view.view),
    steer.Request: Tool(steer.run_with_control, steer_view.view),
    draw.Request: Tool(draw.run, draw_view.view),
    read.Request: Tool(read.run, read_view.view),
    heat.Request: Tool(heat.run, read_view.heat_view),
    scoring.Request: Tool(scoring.run, read_view.scoring_view),
    attribution.Request: Tool(attribution.run, read_view.attribution_view),
    erase.Request: Tool(erase.run, erase_view.view),
    patching.Request: Tool(patching.run, erase_view.patching_view),
    compare.Request: Tool(compare.run, compare_view.view),
}
