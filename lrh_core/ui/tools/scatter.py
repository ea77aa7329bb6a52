"""The Project page's picture. Every layer goes to the browser at once, so scrubbing needs no server."""

from typing import Any

import streamlit as st

from lrh_core.methods.probing.probes import ProbeReport
from lrh_core.methods.projections import Projection
from lrh_core.tools.project.run import place, project
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import components, controls, figures, text
from lrh_core.ui.session import state
from lrh_core.ui.shell import frame as shell
from lrh_core.ui.shell import jobs, selection
from lrh_core.views import palette, points, sentences, space

_LONGEST_TEXT = 300


def choose_view(many_classes: bool) -> str:
    return selection.choice("Picture", "view", points.TITLES | ({"direction": "LDA plane"} if many_classes else {}))


def show(study: Study, report: ProbeReport, view: str) -> None:
    method = "direction" if view == "histogram" else view
    job = jobs.request("projection", project, study, method)
    picture = st.container()
    below = st.container()
    with below:
        typed = _typed_point(study, method)
    layer = selection.layer(report.best_layer)

    def draw() -> None:
        projection = job.result or job.progress.partial
        if projection:
            data = _data(study, report, projection, view, typed) | {"layer": layer}
            if (scrubbed := components.mount("scatter", data, "layer")) in range(len(report.layers)):
                state.settings().layer = int(scrubbed)
                st.rerun()
        if not job.done:
            jobs.progress("projection", job)

    with picture:
        jobs.follow(job, draw, every=0.5)
    if drawn := job.result:
        figures.downloads(
            f"{view}-layer-{layer}", lambda: points.projection(drawn.frames[layer], study.dataset, drawn.rows, view)
        )


def _typed_point(study: Study, method: str) -> Any:
    controls.text_input(
        "Type a sentence to see where it lands", placeholder="Then press Enter", **state.bound("sentence")
    )
    if sentence := state.settings().sentence.strip():
        with shell.section():
            return jobs.wait("typed", place, study, method, sentence)
    return None


def _data(study: Study, report: ProbeReport, projection: Projection, view: str, typed: Any) -> dict[str, Any]:
    dataset = study.dataset
    rows = projection.rows
    return {
        "view": view,
        "layers": len(report.layers),
        "frames": [
            space.drawing(frame, dataset, rows, view, None if typed is None else typed[frame.layer])
            for frame in projection.frames
        ],
        "scores": [sentences.figure(row.score, report) for row in report.layers],
        "texts": [text.shortened(dataset.texts[row], _LONGEST_TEXT) for row in rows],
        "labels": [text.shortened(dataset.labels[row]) for row in rows],
        "sentence": text.shortened(state.settings().sentence, 60),
        **palette.marks(dataset, rows),
        **space.captions(dataset, view, len(rows)),
    }
