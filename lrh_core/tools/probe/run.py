"""A probe at every layer, with its controls."""

from dataclasses import dataclass, field

from lrh_core.methods.probing.probes import ProbeReport
from lrh_core.runtime.steps import Steps
from lrh_core.tools.study import Study


@dataclass(frozen=True)
class Request:
    study: Study
    layer: int | None = field(default=None, compare=False)


def run(request: Request) -> Steps[ProbeReport]:
    return request.study.probe()
