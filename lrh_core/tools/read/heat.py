"""Reading a picture patch by patch, or a sound moment by moment, along the probe's direction."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from lrh_core.data.contrasts import contrast
from lrh_core.data.media.examples import Medium
from lrh_core.errors import LabError
from lrh_core.methods.probing.probes import Reliability
from lrh_core.models.encoder import encoder
from lrh_core.runtime.steps import Steps
from lrh_core.runtime.tasks import task
from lrh_core.tools.read.options import HeatOptions
from lrh_core.tools.request import ToolRequest
from lrh_core.tools.scaled_probes import scaled_probes


@dataclass(frozen=True)
class Request(ToolRequest[HeatOptions]):
    options: HeatOptions
    example: Medium


@dataclass(frozen=True, eq=False)
class Result:
    probe: Reliability
    ends: tuple[str, str]
    readings: tuple[Float[np.ndarray, "_row _column"], ...]
    """For each layer. Their mean is the whole example's reading."""
    pixels: np.ndarray | None


@task("read.heat.run", version=1)
def run(request: Request) -> Steps[Result]:
    study = request.study
    model = encoder(study.model)
    if request.example.kind != model.reads:
        raise LabError(f"That is a {request.example.kind.name}, and this concept needs a {model.reads.name}.")
    ends = contrast(study.dataset, request.options.towards).ends
    real, control = yield from scaled_probes(study, request.options.towards)
    probe = control if request.options.shuffled else real
    [seen] = yield from model.run_with_cache([request.example], range(len(probe.axes)))
    along = zip(seen.layers, probe.axes, probe.offsets, strict=True)
    readings = tuple(states @ axis[: states.shape[2]] - offset for states, axis, offset in along)
    return Result(
        probe=(yield from study.reliability(request.options.layer)), ends=ends, readings=readings, pixels=seen.pixels
    )
