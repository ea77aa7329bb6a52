"""A chat as `assets/ui/chat` draws it. `chat-data.js` there lists the fields."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lrh_core.data.dataset import OTHERS
from lrh_core.tools import gauges
from lrh_core.tools.chat.exchanges import Answer, ReadTurn
from lrh_core.tools.chat.run import Request, Result
from lrh_core.tools.gauges import Gauge
from lrh_core.views.blocks import END_COLOURS, Block, Widget

CAUTION = "A gauge is a probe's reading. It is neither the model's belief nor a fact about the person."


def view(request: Request, result: Result) -> list[Block]:
    names = [str(place) for place in range(len(result.gauges))]
    read = iter(result.turns)
    exchanges = [
        {
            "message": turn(each.message, next(read), names),
            "answer": each.answer and answer(each.answer, next(read), names),
        }
        for each in result.exchanges
    ]
    titles = (gauges.title_of(concept.dataset) for concept in request.concepts)
    return [widget(exchanges, list(map(card, names, titles, result.gauges)), alone=True)]


def widget(exchanges: Sequence[dict[str, Any]], cards: Sequence[dict[str, Any]], **more: Any) -> Widget:
    fixed = {"caution": CAUTION, "high": gauges.HIGH, "colours": END_COLOURS}
    return Widget("chat", {"exchanges": list(exchanges), "gauges": list(cards), **fixed, **more})


def card(name: str, title: str, gauge: Gauge) -> dict[str, Any]:
    return {
        "id": name,
        "title": title,
        "ready": True,
        "ends": gauge.ends,
        "oneEnded": gauge.ends[0] == OTHERS,
        "speaker": gauge.about_the_speaker,
        "follows": gauge.follows,
        "evidence": f"{gauges.evidence(gauge.turns, gauge.decoys)} Layer {gauge.layer}.",
    }


def turn(text: str, read: ReadTurn | None, names: Sequence[str]) -> dict[str, Any]:
    """`names` are those of the gauges that read it."""
    if read is None:
        return {"pieces": [text], "readings": {}, "means": {}}
    return {
        "pieces": read.pieces,
        "readings": dict(zip(names, map(_rounded, read.readings), strict=True)),
        "means": dict(zip(names, _rounded(read.means), strict=True)),
    }


def answer(written: Answer, read: ReadTurn | None, names: Sequence[str]) -> dict[str, Any]:
    return turn(written.text, read, names) | {
        "note": written.how_made,
        "pushed": written.pushed is not None,
        "fired": bool(written.fired),
    }


def _rounded(readings: np.ndarray) -> list[float | None]:
    return [None if np.isnan(reading) else round(reading, 2) for reading in readings.tolist()]
