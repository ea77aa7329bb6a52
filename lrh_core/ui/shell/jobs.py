"""Asking the computing process for results, and what the page shows until they come."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NoReturn, TypeVar, cast

import streamlit as st

from lrh_core.errors import LabError
from lrh_core.models.hub import downloads
from lrh_core.models.hub.files import locate
from lrh_core.runtime import extras, keys
from lrh_core.runtime.consent import Offer
from lrh_core.runtime.local.client import Job
from lrh_core.runtime.local.queue import Urgency
from lrh_core.runtime.steps import Steps
from lrh_core.server import policy, progress_socket
from lrh_core.server.engine import engine
from lrh_core.server.streamlit_internals import session_id
from lrh_core.ui.blocks import components, text
from lrh_core.ui.session import allowance, state
from lrh_core.ui.session.slots import Slots
from lrh_core.ui.shell import permission

T = TypeVar("T")

_GRACE_SECONDS = 0.25
"""A result that comes this soon is waited for, so that no progress bar flashes by."""
_REDRAW_SECONDS = 0.4
"""The shortest time between two drawings of a partial result."""
_SLOW_REDRAW_SECONDS = 1.0
"""The same for one that is costly to draw, or that nobody is waiting for."""


class Pending(BaseException):
    """Ends a page early, since what follows needs something that is not there yet."""

    def __init__(self, partial: Any = None) -> None:
        self.partial = partial
        """What a job had come to when it failed or was stopped."""


def request(
    function: Callable[..., Steps[T]], *arguments: Any, patient: bool = False, slot: str | None = None
) -> Job[T]:
    """Start `function(*arguments)` in place of the job that this call started in the last run.

    Shows why, if it has failed or was stopped. A fragment, which runs without the rest of its page, passes a `slot`
    that it was given by `reserve`.
    """
    slot = slot or _slots().take(function, Urgency.PATIENT if patient else Urgency.NOW)
    _slots().taken[slot] = None
    if _was_stopped(slot, function, arguments):
        text.box("note", "Stopped. Anything that was finished is kept.")
        st.button("Start again", key=f"resume-{slot}", on_click=_stopped().clear)
        raise Pending(_stopped()[slot].progress.partial)
    try:
        job = _submit(slot, function, arguments, patient)
    except LabError as refusal:
        _offer_retry(slot, str(refusal))
    if job.lacks:
        _offer_extra(slot, job.lacks)
    if job.offers:
        _offer_download(slot, job.offers)
    if job.error:
        _offer_retry(slot, job.error, job.progress.partial)
    return job


def start(slot: str, function: Callable[..., Steps[T]], *arguments: Any, patient: bool = False) -> Job[T] | None:
    """As `request`, but it draws nothing. None if the job was stopped or refused, which `request` can then show."""
    if _was_stopped(slot, function, arguments):
        return None
    try:
        return _submit(slot, function, arguments, patient)
    except LabError:
        return None


def in_background(
    function: Callable[..., Steps[T]], *arguments: Any, patient: bool = False
) -> tuple[Job[T] | None, str]:
    """For a widget that shows its own progress and problems: the job, and why it has failed or was refused.

    The page must `listen` afterwards.
    """
    slot = _slots().take(function, Urgency.PATIENT if patient else Urgency.NOW)
    try:
        job = _submit(slot, function, arguments, patient)
    except LabError as refusal:
        return None, str(refusal)
    if job.lacks or job.offers:
        return job, "This needs something that is not on this computer yet. Open the Probe page, which offers it."
    if not job.ended.is_set():
        _slots().awaited.append(job)
    return job, job.error or ""


def listen(streams: Mapping[Job[Any], progress_socket.Stream]) -> None:
    """Run the page again whenever a job that is `in_background` ends. Its widget hears how each stands meanwhile."""
    with st.container(key="unseen-progress"):
        for job in dict.fromkeys(_slots().awaited):
            slot = _slots().holding(job)
            feed = state.session().memo.call(
                progress_socket.ProgressFeed, engine(), job, None, streams.get(job), key=job, place=slot
            )
            feed.note_drawn(None)
            _mount_progress(slot, feed)


def _was_stopped(slot: str, function: Callable[..., Steps[Any]], arguments: tuple[Any, ...]) -> bool:
    """Only the very job that the visitor stopped stays so. Another request in its slot starts."""
    return slot in _stopped() and _stopped()[slot].key == engine().key(function, *arguments)


def _submit(slot: str, function: Callable[..., Steps[T]], arguments: tuple[Any, ...], patient: bool) -> Job[T]:
    urgency = Urgency.PATIENT if patient else Urgency.NOW
    _stopped().pop(slot, None)
    job = engine().request(session_id(), slot, function, *arguments, urgency=urgency, charge=allowance.charge_job)
    _slots().taken[slot] = job
    job.wait_until_showable(0 if patient else _GRACE_SECONDS)
    return job


def _offer_retry(slot: str, problem: str, partial: Any = None) -> NoReturn:
    text.problem(problem)
    st.button("Try again", key=f"retry-{slot}", on_click=engine().release, args=(session_id(), slot))
    raise Pending(partial)


def _offer_download(slot: str, offers: tuple[Offer, ...]) -> NoReturn:
    """Ask, download, and start the slot's job again."""
    fetching = f"{slot}:download"
    if all(offer.provisional and locate(offer.name) for offer in offers):  # Another part of the page has fetched it.
        _start_again(slot, fetching, offers)
    if fetching in _stopped():
        permission.withdraw(offers)
    if not permission.granted(offers):
        if policy.current().classroom:
            permission.tell_visitor([offer.title for offer in offers])
            st.button("Try again", key=f"retry-{slot}", on_click=engine().release, args=(session_id(), slot))
        else:
            permission.ask(offers, key=f"agree-{slot}", then=partial(_stopped().pop, fetching, None))
        raise Pending
    wait(downloads.fetch_agreed, offers, slot=fetching)
    _start_again(slot, fetching, offers)


def _start_again(slot: str, fetching: str, offers: tuple[Offer, ...]) -> NoReturn:
    """Once the offered files are here."""
    engine().release(session_id(), slot)
    # If the files are deleted later, they need another yes and another download.
    permission.withdraw(offers)
    engine().release(session_id(), fetching)
    engine().forget(downloads.fetch_agreed, offers)
    st.rerun()


def _offer_extra(slot: str, name: str) -> NoReturn:
    """Ask, install, and start the slot's job again."""
    agreed = _slots().installing
    if policy.current().classroom:
        text.box("note", f"{extras.offer(name)} Only the host can install it, with: python run.py install {name}")
    elif slot in agreed:
        wait(extras.install_steps, name)
        agreed.remove(slot)
        engine().release(session_id(), slot)
        st.rerun()
    else:
        text.box("note", extras.offer(name))
        st.button("Install it", type="primary", key=f"agree-{slot}", on_click=agreed.add, args=(slot,))
    raise Pending


def wait(
    function: Callable[..., Steps[T]],
    *arguments: Any,
    patient: bool = False,
    preview: Callable[[Any], object] | None = None,
    slowly: bool = False,
    slot: str | None = None,
) -> T:
    """The result. Until it is there, the page ends in a progress bar, with any partial result beneath.

    `preview` draws that, and it stays after Stop. One that is costly to draw should be refreshed `slowly`. A `patient`
    job gives way to those that someone is waiting for.
    """
    try:
        job = request(function, *arguments, patient=patient, slot=slot)
    except Pending as pending:
        if preview and pending.partial is not None:
            preview(pending.partial)
        raise
    if job.done:
        return cast(T, job.result)

    def draw(partial: Any) -> None:
        if preview and partial is not None and not job.done:
            preview(partial)

    every = _SLOW_REDRAW_SECONDS if patient or slowly else _REDRAW_SECONDS
    follow(job, draw, every if preview else None, bar_first=True)
    raise Pending


def unfold(function: Callable[[Any], Steps[T]], argument: Any, draw: Callable[[T], object]) -> T:
    """As `wait`, for a result that grows in a few large parts. It is drawn with the whole page, once for each."""
    above = st.container()
    try:
        job = request(function, argument)
    except Pending as pending:
        if pending.partial is not None:
            with above:
                draw(pending.partial)
        raise
    done = job.done
    result = cast(T, job.result if done else job.progress.partial)
    if result is not None:
        with above:
            draw(result)
    if done:
        return result

    def redraw(partial: Any) -> None:
        # Every report brings a new copy, so that identity alone would run the page again without end.
        if partial is not result and keys.key(partial) != keys.key(result):
            st.rerun()

    follow(job, redraw, _REDRAW_SECONDS, bar_first=True)
    raise Pending


def ahead(function: Callable[..., Steps[T]], *arguments: Any) -> Job[T]:
    """Start on something that the visitor is likely to want next. It waits for all other work."""
    slot = _slots().take(function, Urgency.IDLE)
    return engine().request(session_id(), slot, function, *arguments, urgency=Urgency.IDLE)


def follow(
    job: Job[Any],
    draw: Callable[[Any], object],
    every: float | None = None,
    stream: progress_socket.Stream | None = None,
    bar_first: bool = False,
) -> None:
    """`draw` the result so far, with a progress bar, and again at most `every` so often as it changes.

    When the job ends, the whole page runs again.
    """
    slot = _slots().holding(job)
    first = True

    @st.fragment
    def refresh(running: bool) -> None:
        nonlocal first
        if running and job.ended.is_set() and not first:
            st.rerun()
        first = False
        shown = job.result if job.done else job.progress.partial
        if running:
            feed = state.session().memo.call(
                progress_socket.ProgressFeed, engine(), job, every, stream, key=job, place=slot
            )
            feed.note_drawn(shown)
        if running and bar_first:
            _bar(slot, feed)
        with text.guarded():
            draw(shown)
        if running and not bar_first:
            _bar(slot, feed)

    refresh(bar_first or not job.done)


def _bar(slot: str, feed: progress_socket.ProgressFeed) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        _mount_progress(slot, feed)
        if st.button("Stop", key=f"stop-{slot}"):
            _stopped()[slot] = feed.job
            engine().release(session_id(), slot)
            st.rerun()


def _mount_progress(slot: str, feed: progress_socket.ProgressFeed) -> None:
    data = feed.status() | {"address": policy.current().base_path + feed.path, "job": feed.job.number}
    components.mount("progress", data, "again", f"progress-{slot}")


def reserve(function: Callable[..., Steps[Any]]) -> str:
    """A slot for a job that is asked for more than once in a run, or by a fragment in runs of its own."""
    return _slots().take(function)


def end_run() -> None:
    """Let go of whatever this run of the page no longer asked for."""
    for visitor, slot in engine().slots():
        if visitor == session_id() and slot not in _slots().taken:
            engine().release(visitor, slot)


def stopped(function: Callable[..., Steps[Any]]) -> bool:
    """Whether the visitor has stopped a job of this task."""
    return bool(_slots().stopped_of(function))


def stopped_anything() -> bool:
    return bool(_stopped())


def _slots() -> Slots:
    return state.session().slots


def _stopped() -> dict[str, Job[Any]]:
    return _slots().stopped
