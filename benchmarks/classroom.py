"""Thirty visitors at once, on loopback, from an empty cache.

Thirty browsers would measure this computer rather than the server. So each visitor speaks Streamlit's own protocol
over a WebSocket, and polls exactly as its page tells it to.
"""

import asyncio
import json
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.measuring import peak_memory, row, spread, table
from lrh_core import api
from lrh_core.data.concepts import load_concept
from tests.real.judging import PROMPTS
from tests.server import running

VISITORS = 30


class Visitor:
    def __init__(self, prompt: str | None) -> None:
        self.prompt = prompt
        self.waits: dict[str, float] = {}
        self.errors: list[str] = []
        self.shown: dict[str, Any] = {}
        self._page_hash = ""
        self._polls: dict[str, asyncio.Task[None]] = {}

    async def tour(self, port: int) -> None:
        stages: dict[str, dict[str, Callable[[], object]]] = {
            "probe": {"Probe: the verdict": lambda: self.shown.get("verdict")},
            "project": {"Project: the picture": lambda: self.shown.get("lab_scatter")},
            "steer": {
                "Steer: the first word": lambda: self.shown.get("lab_slider", {}).get("texts"),
                "Steer: all 21 texts": lambda: not self.shown["lab_slider"]["writing"],
                "Steer: the fluent range": lambda: self.shown["lab_slider"]["safe"],
            },
        }
        async with connect(f"ws://127.0.0.1:{port}/_stcore/stream", max_size=None, proxy=None) as socket:
            for page, milestones in stages.items():
                start = time.perf_counter()
                await self._ask(socket, page)
                for milestone, reached in milestones.items():
                    while not reached() and not self.errors:
                        self._take(socket, page, ForwardMsg.FromString(await socket.recv(decode=False)))
                    self.waits[milestone] = time.perf_counter() - start
            self._stop_polling()

    async def _ask(self, socket: ClientConnection, page: str, fragment: str = "") -> None:
        message = BackMsg()
        message.rerun_script.page_name = page
        message.rerun_script.page_script_hash = self._page_hash if fragment else ""
        message.rerun_script.query_string = urlencode({"prompt": self.prompt, "v": 2} if self.prompt else {})
        message.rerun_script.fragment_id = fragment
        message.rerun_script.is_auto_rerun = bool(fragment)
        if not fragment:
            self._stop_polling()
        await socket.send(message.SerializeToString())

    def _take(self, socket: ClientConnection, page: str, message: ForwardMsg) -> None:
        async def poll(fragment: str, interval: float) -> None:
            while True:
                await asyncio.sleep(interval)
                await self._ask(socket, page, fragment)

        element = message.delta.new_element
        timer = message.auto_rerun
        if message.HasField("navigation"):  # The whole page is being drawn again.
            self._page_hash = message.navigation.page_script_hash
            self._stop_polling()
        elif timer.fragment_id and timer.fragment_id not in self._polls:
            self._polls[timer.fragment_id] = asyncio.create_task(poll(timer.fragment_id, timer.interval))
        elif element.HasField("exception") or 'data-testid="problem"' in element.html.body:
            self.errors.append(str(element))
        elif 'data-testid="verdict"' in element.html.body:
            self.shown.setdefault("verdict", element.html.body)
        elif element.bidi_component.json:
            self.shown[element.bidi_component.component_name] = json.loads(element.bidi_component.json)

    def _stop_polling(self) -> None:
        while self._polls:
            self._polls.popitem()[1].cancel()


def run(name: str) -> None:
    visitors = [Visitor(PROMPTS[at] if at % 3 == 0 else None) for at in range(VISITORS)]

    async def everyone(port: int) -> None:
        await asyncio.wait_for(asyncio.gather(*(visitor.tour(port) for visitor in visitors)), 900)

    with tempfile.TemporaryDirectory() as home, running(home, "--classroom", "--model", name) as server:
        with peak_memory(server.process) as peak:
            asyncio.run(everyone(server.port))
        errors = sum(len(visitor.errors) for visitor in visitors) + server.log.read_text().count("Traceback")

    table(f"{VISITORS} visitors at once")
    waits = defaultdict(list)
    for visitor in visitors:
        for milestone, wait in visitor.waits.items():
            waits[milestone].append(wait)
    for milestone, times in waits.items():
        row(milestone, spread(times))
    row("Errors", str(errors), "none", not errors)
    wrong = _mixed_up(name, visitors)
    row("Visitors whose 21 texts differ from a run alone", str(wrong), "none", not wrong)
    row("Peak memory", f"{peak():.2f} GB", "under 4 GB", peak() < 4)


def _mixed_up(name: str, visitors: list[Visitor]) -> int:
    usual = load_concept("sentiment").card.prompts[0]
    with tempfile.TemporaryDirectory() as os.environ["LRH_HOME"]:
        alone = [
            api.steer("sentiment", visitor.prompt or usual, steer_method="auto", model=name).runs
            for visitor in visitors
        ]
    return sum(
        visitor.shown["lab_slider"]["texts"] != [own.text for own in runs]
        for visitor, runs in zip(visitors, alone, strict=True)
    )
