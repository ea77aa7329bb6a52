"""The live slider. The texts for all its positions stream to the browser, so dragging needs no server."""

from collections.abc import Sequence

import streamlit as st

from lrh_core.export.tokens import depth
from lrh_core.models.values import Prompt, Written
from lrh_core.runtime.local.client import Job
from lrh_core.tools.read.run import Turn, read_written
from lrh_core.tools.steer import charts
from lrh_core.tools.steer.run import Request
from lrh_core.tools.steer.steering import Steering
from lrh_core.tools.study import Study
from lrh_core.ui.blocks import components, figures, text
from lrh_core.ui.session import state
from lrh_core.ui.shell import jobs, selection

Writing = Job[tuple[Written, ...]]


def strength() -> float:
    """Where the handle is, even if news of that has come together with the click that is being handled."""
    moved = components.heard("slider", "strength")
    if isinstance(moved, int | float):
        state.choose(strength=moved)
    return state.choices().steering.strength


def readings(study: Study, prompt: Prompt, rows: Sequence[Written]) -> tuple[Turn, ...]:
    towards = selection.towards(study.dataset)
    written = tuple(row.tokens for row in rows)
    return jobs.wait("colours", read_written, study, towards, selection.layer(), prompt, written)


def show(
    job: Writing, steering: Steering, request: Request, safe_range: tuple[float, float] | None, read: Sequence[Turn]
) -> None:
    def draw() -> None:
        rows: Sequence[Written] = job.result or job.progress.partial or ()
        data = charts.slider_data(steering, request.prompt, rows, safe_range, request.random)
        data |= {"strength": strength(), "writing": not job.done}
        data |= {
            "tints": [list(zip(turn.pieces, map(depth, turn.readings[0].tolist()), strict=True)) for turn in read]
            or None
        }
        components.mount("slider", data, "strength")
        if job.done:
            _downloads(steering, rows)
        else:
            jobs.progress("sweep", job)

    jobs.follow(job, draw, every=0.15)


def _downloads(steering: Steering, rows: Sequence[Written]) -> None:
    at = steering.position(state.choices().steering.strength)
    with st.container(horizontal=True, vertical_alignment="center"):
        texts = zip(steering.strengths, (row.text for row in rows), strict=False)
        text.download("All the texts", "steered-texts", ("strength", "text"), texts, type="tertiary")
        figures.downloads("first-words", lambda: charts.first_words(rows[at], steering.strengths[at]))
